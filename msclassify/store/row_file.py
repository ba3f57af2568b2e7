"""The intensities of a spectra.h5, written as they come to their places in that file."""

import io
import os
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from msclassify.arrays import Floats
from msclassify.io.hdf5_writing import CHECKED_BY, LAYOUT

_FLUSH_BYTES = 2**24


@dataclass(frozen=True)
class Places:
    """Where each row lies in the file, for any process of this computer to write it there."""

    path: Path
    header_bytes: int
    width: int

    def of(self, row: int) -> int:
        """In bytes."""
        return self.header_bytes + 4 * self.width * int(row)

    def write(self, rows: Mapping[int, Floats]) -> None:
        """Intensities, by row."""
        with self.path.open("r+b") as stream:
            for row, intensity in rows.items():
                stream.seek(self.of(row))
                stream.write(np.ascontiguousarray(intensity, "<f4").data)


class RowFile:
    """Plain rows, which a crash cannot spoil, after room for an HDF5 header. Close it after use.

    What the file holds from an earlier attempt stays, for the caller to check and use.
    """

    def __init__(self, path: Path, shape: tuple[int, int]) -> None:
        path.touch()
        self.path, (self._count, self._width) = path, shape
        self._header, self._stream = _header(shape), path.open("r+b")
        self.places = Places(path, len(self._header), self._width)
        self._flusher, self._unflushed_bytes = ThreadPoolExecutor(1), 0
        self._flush: Future[None] | None = None

    def read(self, row: int) -> Floats:
        """Where nothing was written, anything may come back."""
        self._stream.seek(self.places.of(row))
        return np.frombuffer(self._stream.read(4 * self._width).ljust(4 * self._width), "<f4")

    def keep_up(self) -> None:
        """After each row. The disk keeps up meanwhile, so that the last flush is short."""
        self._unflushed_bytes += 4 * self._width
        if self._unflushed_bytes > _FLUSH_BYTES and (not self._flush or self._flush.done()):
            self._wait()
            self._flush = self._flusher.submit(os.fsync, self._stream.fileno())
            self._unflushed_bytes = 0

    def close_as_hdf5(self) -> None:
        """Make it a file with the dataset ``intensity`` alone, whatever it was before."""
        self._wait()
        self._stream.seek(0)
        self._stream.write(self._header)
        self._stream.truncate(self.places.of(self._count))
        self.close()

    def close(self) -> None:
        self._flusher.shutdown()
        self._stream.close()

    def _wait(self) -> None:
        if self._flush is not None:
            self._flush.result()  # The system reports a failure only once.


def _header(shape: tuple[int, int]) -> bytes:
    """All that precedes the values in such a file."""
    memory, settings = io.BytesIO(), h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    settings.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    with h5py.File(memory, "w", libver=LAYOUT) as file:
        values = file.create_dataset("intensity", shape, "<f4", dcpl=settings, fill_time="never")
        values.attrs[CHECKED_BY] = np.bytes_("crc32")
        offset = values.id.get_offset()
    assert len(memory.getvalue()) <= offset
    return memory.getvalue().ljust(offset, b"\0")
