"""Writing HDF5 without the library ever seeing a write fail, which makes it crash the process."""

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py


class _Forgiving(io.FileIO):
    """Keeps the first error to itself, and writes nothing after it."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            while rest and self.error is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return 0


@contextmanager
def create_hdf5(path: Path, *, update: bool = False) -> Iterator[h5py.File]:
    """A new file in the layout of HDF5 1.8, the oldest whose structure has checksums.

    With ``update``, an existing one. A full disk raises ``OSError`` when the block ends.
    """
    with _Forgiving(path, "r+" if update else "w+") as stream, _uninterrupted():
        try:
            with h5py.File(stream, "r+" if update else "w", libver=("v108", "v108")) as file:
                yield file
        finally:
            if stream.error is not None:
                raise OSError(stream.error.errno, stream.error.strerror, str(path))


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends, as it would be raised within a write."""
    handler, caught = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or handler is None:
        yield
        return
    signal.signal(signal.SIGINT, lambda *_: caught.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            signal.raise_signal(signal.SIGINT)
