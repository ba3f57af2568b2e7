"""Files appear under their final names whole, or not at all. They keep their permissions."""

import os
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden name to write to, and rename it to ``path`` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        if path.is_file():
            partial.touch(0o600)  # What replaces a private file is private from its first byte.
        yield partial
        move_durably(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def move_durably(partial: Path, path: Path) -> None:
    """``move``, once all of the file is on the disk."""
    with partial.open("rb+") as stream:
        os.fsync(stream.fileno())
    move(partial, path)


def move(new: Path, path: Path) -> None:
    """Rename a file. If it replaces another, it takes that one's permissions."""
    # Windows has no modes to keep, but for a read-only mark, which forbids replacing.
    if sys.platform != "win32" and path.is_file():
        old, written = path.stat(), new.stat()
        # Anyone may give a file to a group of their own, but only root to another owner.
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
        with suppress(PermissionError):  # Some shares and memory sticks have no modes.
            shutil.copystat(path, new)  # with the access control list, on Linux
            if new.stat().st_gid != old.st_gid:
                new.chmod(stat.S_IMODE(old.st_mode) & ~stat.S_IRWXG)
            os.utime(new, ns=(written.st_atime_ns, written.st_mtime_ns))
    new.replace(path)
