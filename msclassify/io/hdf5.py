"""Opening HDF5 files that may come from anywhere, and naming the format of our own."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.version import __version__


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Refuses a file that points into other files, and names a damaged one."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        with h5py.File(path, "r", locking=False) as file:
            _refuse_outside_data(file, path)
            yield file
    except InputError:
        raise
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, AttributeError) as error:
        raise InputError(
            f"{path} is damaged or is not the expected HDF5 file ({error}); copy or make it again"
        ) from error


def _refuse_outside_data(file: h5py.File, path: Path) -> None:
    def outside(name: str, link: object) -> str | None:
        if not isinstance(link, h5py.HardLink):
            return name
        node = file[name]
        borrowed = isinstance(node, h5py.Dataset) and (node.is_virtual or node.external)
        return name if borrowed else None

    if name := file.visititems_links(outside):
        raise InputError(f"{path}: {name} is a link, which is not followed; store the data itself")


def read_whole(dataset: h5py.Dataset) -> Any:
    """All of a dataset, text as ``str``. A small file can declare any size, so that is checked."""
    source = f"{dataset.file.filename} ({dataset.name})"
    limits.check_unpacked((dataset.size or 0) * max(dataset.dtype.itemsize, 8), source)
    return dataset.asstr("utf-8")[()] if h5py.check_string_dtype(dataset.dtype) else dataset[()]


def stamp(node: h5py.Group, name: str, version: int) -> None:
    """Name the format, its version and the writer."""
    node.attrs.update(format=name, format_version=version, msclassify_version=__version__)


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
