"""One run to a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from msclassify.errors import InputError

_LOCK = ".msclassify.lock"


@contextmanager
def sole_use(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and refuse at once if another run has it.

    The lock is the operating system's, so it ends with the process, however that ends. A folder
    that was made here goes again if it is left empty.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file", "the output must be a folder", file=folder)
    made, path = not folder.exists(), folder / _LOCK
    folder.mkdir(parents=True, exist_ok=True)
    busy = InputError(
        f"another run is writing to {folder}", "wait for it to end, or choose another output folder"
    )
    lock = FileLock(path, mode=0o666)  # A colleague must be able to follow a killed run.
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise busy from None
    try:
        if not path.exists():  # Its last holder removed it between our opening and locking it.
            raise busy
        try:
            yield
        finally:
            with suppress(OSError):  # On Windows it is the release that removes it.
                path.unlink()
    finally:
        lock.release()
        if made:
            with suppress(OSError):
                folder.rmdir()
