"""MicrobeMS peak lists (.pkf): a MATLAB file with the structure array ``C``, a list an element."""

import io
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Array
from msclassify.errors import InputError
from msclassify.io.spectra.scan import Scan, damaged
from msclassify.io.stream import read_bytes

_NOTES = {"gen": "genus", "spe": "species", "str": "strain"}


def scans(path: Path) -> Iterator[Scan]:
    """Every list, by its name."""
    for number, entry in enumerate(_entries(path), 1):
        known = {"name": _text(entry, "nam"), "id": str(number), "centroided": True}
        yield Scan(path, partial(_peaks, entry["pik"], path), known)


def sheet(path: Path) -> pd.DataFrame | None:
    """Each list's genus, species and strain."""
    rows = [{name: _text(e, field) for field, name in _NOTES.items()} for e in _entries(path)]
    notes = pd.DataFrame(rows, dtype=object)
    return notes.loc[:, notes.any()] if notes.any(axis=None) else None


def _entries(path: Path) -> list[Any]:
    from scipy.io import loadmat

    data = read_bytes(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            found = loadmat(io.BytesIO(data), variable_names=["C"]).get("C")
    except NotImplementedError:
        raise InputError(
            f"{path} is a MATLAB file of version 7.3, which is not read",
            "in MATLAB, save MicrobeMS peak lists with the option -v7, and a table with writetable",
            file=path,
        ) from None
    except Exception as error:  # scipy passes on whatever its parser raises.
        raise damaged(path, error) from error
    if not isinstance(found, np.ndarray) or "pik" not in (found.dtype.names or ()):
        raise InputError(
            f"{path} is a MATLAB file without MicrobeMS peak lists, which msclassify does not read",
            "in MATLAB, save the table or the spectra as CSV with writetable",
            file=path,
        )
    return list(found.ravel())


def _text(entry: Any, field: str) -> str:
    value = entry[field] if field in entry.dtype.names else np.empty(0)
    return " ".join(map(str, np.ravel(value))).strip()


def _peaks(table: Array, path: Path) -> tuple[Array, Array]:
    """The first row has the m/z, and the second the intensities."""
    if not table.size:
        return np.empty(0), np.empty(0)
    if table.ndim != 2 or len(table) < 2 or table.dtype.kind not in "iuf":
        raise damaged(path, "a table of peaks lacks its rows of m/z and intensity")
    return table[0], table[1]
