"""Temporary folders. They may hold patients' spectra, so those of killed runs are cleared."""

import os
import platform
import shutil
import stat
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock

_PREFIX, _LOCK = "msclassify-", ".in-use"
# Computers that share a folder need not share its locks, so each judges only its own runs.
_MARK = f".locked-on-{platform.node()}"


class Scratch(TemporaryDirectory[str]):
    """A private folder, ``under`` another or in the system's temporary folder.

    It holds a lock of the operating system's, which ends with the process, however that ends.
    """

    def __init__(self, under: Path | None = None) -> None:
        _clear_abandoned(Path(gettempdir()))
        super().__init__(prefix=_PREFIX, dir=under, ignore_cleanup_errors=True)
        self._lock = _lock_of(Path(self.name))
        with suppress(OSError, NotImplementedError):  # Without a lock, it is never taken for dead.
            self._lock.acquire()
            Path(self.name, _MARK).touch()

    def cleanup(self) -> None:
        self._lock.release()
        super().cleanup()


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / _LOCK, timeout=0, thread_local=False)


@cache
def _clear_abandoned(parent: Path) -> None:
    """A folder is marked once it is locked. So if the lock is free, its run has ended."""
    for folder in parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, NotImplementedError):  # A lock's Timeout is an OSError.
            if _is_own(folder) and (folder / _MARK).is_file():
                _lock_of(folder).acquire().lock.release()
                shutil.rmtree(folder)


def _is_own(folder: Path) -> bool:
    """This user's, and no link. On Windows each user has a temporary folder to themselves."""
    facts = folder.lstat()
    return stat.S_ISDIR(facts.st_mode) and (os.name == "nt" or facts.st_uid == os.getuid())
