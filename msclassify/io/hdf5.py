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
from msclassify.io.hdf5_checks import check_compression, check_heaps, check_structure
from msclassify.io.seal import check_seal, tail_of
from msclassify.version import __version__

_DAMAGE = (OSError, LookupError, ValueError, TypeError, RuntimeError, AttributeError, OverflowError)
_CLOCK_TICK_NS = 10**8
# Validation opens one store many times.
_checked: set[tuple[Path, int, int, int, int]] = set()
# Files too new for their times to show a rewrite. Their seals do, and are verified every time.
_walked: set[tuple[object, bytes]] = set()


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    """Open for reading. Refuses a file that points into other files, and names a damaged one."""
    if not path.is_file():
        raise InputError("no such file", file=path)
    try:
        with _opened(path) as file:
            status, now_ns = path.stat(), time.time_ns()
            identity = (path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if identity not in _checked:
                _check(file, path, identity)
                if now_ns - max(identity[-2:]) > _CLOCK_TICK_NS:  # or a rewrite could look alike
                    _checked.add(identity)
            try:
                yield file
            except OSError:
                check_compression(file, path)
                raise
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"{path} may not be read", "check its permissions", file=path) from error
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path} holds text that is not UTF-8",
            "save it as UTF-8, or copy the file again",
            file=path,
        ) from error
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged or is not the expected HDF5 file ({error})",
            "copy or make it again",
            file=path,
        ) from error


def _opened(path: Path) -> h5py.File:
    """Many network drives have no locks. But a file that is open already must be opened alike."""
    for locking in (False, None, True, "best-effort"):
        try:
            file = h5py.File(path, "r", locking=locking)
        except OSError as error:
            if "already open for write" in str(error):
                raise InputError(f"another program is writing {path}", "close it there") from error
            if "locking" not in str(error) or locking == "best-effort":
                raise
        else:
            break
    if file.mode == "r+":  # The caller is editing it, and the checks read what is on disk.
        file.flush()
    return file


def _check(file: h5py.File, path: Path, identity: object) -> None:
    with path.open("rb") as stream:
        sealed, tail = check_seal(stream), tail_of(stream)[1]
    if not sealed:
        if tail and "msclassify_version" in file.attrs:
            raise ValueError("its checksum is unreadable")
        check_heaps(path)
    if not sealed or (identity, tail) not in _walked:
        check_structure(file, path)
        _walked.add((identity, tail))


def read_whole(dataset: h5py.Dataset) -> Any:
    """All of a dataset, text as ``str``. A small file can declare any size, so that is checked."""
    source = f"{dataset.file.filename} ({dataset.name})"
    count = max(dataset.size or 0, prod(dataset.chunks or ()))
    limits.check_unpacked(count * max(dataset.dtype.itemsize, 8), source)
    if dataset.dtype.kind == "O" and h5py.check_vlen_dtype(dataset.dtype) == "u1":
        raise ValueError("it holds bytes of varying length")  # as one wrong bit makes of text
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
            f"{path} is not a file of the format {name} (it holds {found or 'other data'})",
            file=path,
        )
    if (version := int(node.attrs["format_version"])) > newest:
        raise InputError(
            f"{path} has format version {version}, and this msclassify reads up to {newest}",
            "upgrade msclassify",
            file=path,
        )
    return version
