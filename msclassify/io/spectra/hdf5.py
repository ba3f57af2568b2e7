"""Spectra in plain HDF5 from another tool: a vector ``mz`` and a matrix ``intensity``."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.hdf5 import open_hdf5, read_whole
from msclassify.io.sheet import as_text
from msclassify.io.spectra.scan import Scan

SUFFIXES = (".h5", ".hdf5", ".hdf")
_MZ = ("mz", "m_z", "mass", "masses")
_INTENSITY = ("intensity", "intensities")
_NAMES = ("spectrum", "spectra", "name", "names", "sample", "samples")
_BLOCK_BYTES = 2**26


def holds_spectra(path: Path) -> bool:
    """Whether a file has both datasets, and is not one of msclassify's own."""
    with open_hdf5(path) as file:
        return not str(file.attrs.get("format")).startswith("msclassify") and bool(_pairs(file))


def scans(path: Path) -> Iterator[Scan]:
    """One for each row of the matrix or, as R writes it, for each column."""
    with open_hdf5(path) as file:
        mz, intensity, axis = _layout(file, path)
        positions, count = read_whole(mz).ravel(), _count(intensity, axis)
        names, name = _names(_annotations(mz, count)), intensity.name
    step = max(_BLOCK_BYTES // (8 * max(len(positions), 1)), 1)
    held: dict[int, Array] = {}

    def arrays(number: int) -> tuple[Array, Array]:
        if (start := number - number % step) not in held:
            held.clear()
            held[start] = _block(path, name, axis, slice(start, start + step))
        return positions, held[start][number - start].copy()

    for number in range(count):
        yield Scan(path, partial(arrays, number), {"name": names[number], "id": str(number + 1)})


def sheet(path: Path) -> pd.DataFrame | None:
    """The vectors beside the matrix that have a value for each spectrum, such as ``class``."""
    with open_hdf5(path) as file:
        mz, intensity, axis = _layout(file, path)
        notes = _annotations(mz, _count(intensity, axis))
    notes = notes.drop(columns=[c for c in notes if c.lower() in (*_NAMES[:4], "file")])
    return notes.rename(columns={"samples": "sample"}) if len(notes.columns) else None


def _pairs(file: h5py.File) -> list[tuple[h5py.Dataset, h5py.Dataset]]:
    groups = [file]
    for group in groups:
        groups += [member for member in group.values() if isinstance(member, h5py.Group)]
    found = [(_member(group, _MZ), _member(group, _INTENSITY)) for group in groups]
    return [(mz, values) for mz, values in found if mz is not None and values is not None]


def _member(group: h5py.Group, names: tuple[str, ...]) -> h5py.Dataset | None:
    named = (member for name, member in group.items() if name.lower() in names)
    return next((member for member in named if isinstance(member, h5py.Dataset)), None)


def _layout(file: h5py.File, path: Path) -> tuple[h5py.Dataset, h5py.Dataset, int]:
    """Both datasets, and the axis of ``intensity`` that runs along m/z."""
    if len(pairs := _pairs(file)) != 1:
        raise InputError(
            f"{path} must hold one vector 'mz' with one matrix 'intensity' beside it, and has "
            f"{len(pairs)} such pairs",
            "save the spectra so, or as mzML",
            file=path,
        )
    mz, intensity = pairs[0]
    if mz.dtype.kind not in "iuf" or intensity.dtype.kind not in "iuf":
        raise InputError("'mz' and 'intensity' must hold numbers", file=path)
    limits.check_points(mz.size or 0, path)
    axes = [axis for axis, size in enumerate(intensity.shape or ()) if size == mz.size]
    if not axes or intensity.ndim > 2 or max(mz.shape, default=0) != mz.size:
        raise InputError(
            f"'intensity' has the shape {intensity.shape} and 'mz' {mz.shape}",
            "give a vector of m/z, and a matrix with one side of that length",
            file=path,
        )
    if len(axes) > 1:
        raise InputError(
            "'intensity' is square, so nothing tells whether its rows or its columns are the "
            "spectra",
            "split them between two files",
            file=path,
        )
    limits.check_table(_count(intensity, axes[0]), 1, path)
    return mz, intensity, axes[0]


def _count(intensity: h5py.Dataset, axis: int) -> int:
    return 1 if intensity.ndim == 1 else int(intensity.shape[1 - axis])


def _block(path: Path, name: str, axis: int, spectra: slice) -> Array:
    with open_hdf5(path) as file:
        intensity = file[name]
        if intensity.ndim == 1:
            return np.asarray(intensity[()][None])
        return np.asarray(intensity[spectra] if axis else intensity[:, spectra].T)


def _annotations(mz: h5py.Dataset, count: int) -> pd.DataFrame:
    vectors = {
        name: read_whole(member)
        for name, member in mz.parent.items()
        if isinstance(member, h5py.Dataset)
        and member.shape == (count,)
        and member.dtype.kind in "biufSO"
        and name.lower() not in (*_MZ, *_INTENSITY)
    }
    return as_text(pd.DataFrame(vectors, index=range(count)))


def _names(notes: pd.DataFrame) -> list[str]:
    headers = {header.lower(): header for header in notes}
    header = next((headers[name] for name in _NAMES if name in headers), None)
    return [""] * len(notes) if header is None else list(notes[header])
