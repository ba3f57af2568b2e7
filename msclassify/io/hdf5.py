"""Opening HDF5 files that may come from anywhere, and naming the format of our own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import h5py

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.hdf5_checks import check_heaps, check_structure
from msclassify.version import __version__

_DAMAGE = (OSError, LookupError, ValueError, TypeError, RuntimeError, AttributeError, OverflowError)
_CLOCK_TICK_NS = 10**8
# Checking reads the whole file, and validation opens one store many times.
_checked: set[tuple[Path, int, int, int]] = set()


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Refuses a file that points into other files, and names a damaged one."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        status, now_ns = path.stat(), time.time_ns()
        identity = (path, status.st_ino, status.st_size, status.st_mtime_ns)
        with h5py.File(path, "r", locking=False) as file:
            if identity not in _checked:
                check_heaps(path)
                check_structure(file, path)
                if now_ns - status.st_mtime_ns > _CLOCK_TICK_NS:  # or a rewrite could look alike
                    _checked.add(identity)
            yield file
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged or is not the expected HDF5 file ({error}); copy or make it again"
        ) from error


def read_whole(dataset: h5py.Dataset) -> Any:
    """All of a dataset, text as ``str``. A small file can declare any size, so that is checked."""
    source = f"{dataset.file.filename} ({dataset.name})"
    count = max(dataset.size or 0, prod(dataset.chunks or ()))
    limits.check_unpacked(count * max(dataset.dtype.itemsize, 8), source)
    return dataset.asstr("utf-8")[()] if h5py.check_string_dtype(dataset.dtype) else dataset[()]


def stamp(node: h5py.Group, name: str, version: int) -> None:
    """Name the format, its version and the writer."""
    node.attrs.update(format=name, format_version=version, msclassify_version=__version__)


def format_of(path: Path) -> str:
    """The format that a file is stamped with, or ""."""
    with open_hdf5(path) as file:
        return str(file.attrs.get("format", ""))


def check_stamp(node: h5py.Group, name: str, newest: int) -> int:
    """The version of a file that must be of the format ``name``."""
    path = node.file.filename
    if (found := node.attrs.get("format")) != name:
        raise InputError(
            f"{path} is not a file of the format {name} (it holds {found or 'other data'})"
        )
    if (version := int(node.attrs["format_version"])) > newest:
        raise InputError(
            f"{path} has format version {version}, and this msclassify reads up to {newest}; "
            "upgrade msclassify"
        )
    return version
