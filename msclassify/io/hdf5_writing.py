"""Writing HDF5 without the library ever seeing a write fail, which makes it crash the process."""

import io
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py

from msclassify.errors import InputError
from msclassify.io.seal import Stretches, check_seal, write_seal

#: The attribute of a dataset at the root that is too large to check on opening, and is left out of
#: the seal. It names the checksums that its reader verifies instead.
CHECKED_BY = "checked_by"
LAYOUT = ("v108", "v108")


class _Forgiving(io.FileIO):
    """Keeps the first error to itself, and writes nothing after it."""

    def __init__(self, path: Path, mode: str) -> None:
        super().__init__(path, mode)
        self.error: OSError | None = None
        self._first_size, self._overwritten = path.stat().st_size, list[tuple[int, bytes]]()

    def write(self, data: Any) -> int:
        rest = memoryview(data).cast("B")
        size = len(rest)
        try:
            self._remember(self.tell(), self.tell() + size)
            while rest and self.error is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error
        return size

    def truncate(self, size: int | None = None) -> int:
        try:
            self._remember(self.tell() if size is None else size, self._first_size)
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return 0

    def undo(self) -> None:
        """Put the file back as it was, which takes no more space than it had."""
        super().truncate(self._first_size)
        for start, content in reversed(self._overwritten):
            self.seek(start)
            super().write(content)

    def _remember(self, start: int, stop: int) -> None:
        if start < (stop := min(stop, self._first_size)):
            here = self.tell()
            self.seek(start)
            self._overwritten.append((start, self.read(stop - start)))
            self.seek(here)


@contextmanager
def create_hdf5(path: Path, *, update: bool = False) -> Iterator[h5py.File]:
    """A new file in the layout of HDF5 1.8, with a checksum that ``open_hdf5`` verifies.

    With ``update``, an existing one, which a failure leaves as it was. A full disk raises
    ``OSError`` when the block ends.
    """
    with _Forgiving(path, "r+" if update else "w+") as stream, _uninterrupted():
        try:
            check_seal(stream)  # A new seal must not vouch for old damage.
        except ValueError as error:
            raise InputError(
                f"{path} is damaged ({error})", "copy or make it again", file=path
            ) from error
        try:
            try:
                with h5py.File(stream, "r+" if update else "w", libver=LAYOUT) as file:
                    yield file
                    skipped = _checked_apart(file)
                write_seal(stream, skipped)
            finally:
                if stream.error is not None:
                    raise OSError(stream.error.errno, stream.error.strerror, str(path))
        except BaseException:
            with suppress(OSError):
                stream.undo()
            raise


def _checked_apart(file: h5py.File) -> Stretches:
    nodes = [file[name] for name in file if isinstance(file.get(name, getlink=True), h5py.HardLink)]
    stored = [node.id for node in nodes if CHECKED_BY in node.attrs]
    return [(data.get_offset(), data.get_storage_size()) for data in stored if data.get_offset()]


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
