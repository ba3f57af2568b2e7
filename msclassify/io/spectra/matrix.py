"""A matrix with a whole spectrum for each sample, which is laid out as a table of features is.

Two clues must agree. Its features are named by the evenly spaced m/z of a profile, and neighbouring
values go together, as they do where a peak spans several points. Bins that each hold a peak have
only the first.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.mz_axis import LEAST_POINTS, is_axis
from msclassify.io.numerals import SEPARATOR, parse_row, thousands_mark
from msclassify.io.rows import split_line
from msclassify.io.sheet import as_text
from msclassify.io.spectra.markup import beginning
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import MZ_HEADER
from msclassify.table import FeatureTable

if TYPE_CHECKING:
    from msclassify.io.tables import Orientation

NAME = "matrix"
# R's read.csv writes X before a number. The points of a SELDI export begin below zero.
_POINT = re.compile(
    r"(?i)(?:(?:m[/_.]?z|mass|x|m)[\s_:=]*)?([-−]?\d[\d.,' e+-]*?)\s*(?:da)?(#\d+)?"
)
_LEAST_CORRELATION = 0.3
"""Of neighbouring values, in the median row. Public spectra give over 0.9, and noise 0."""
_ROWS_TO_JUDGE = 50
_TITLE_LINES = 20


@dataclass(frozen=True, eq=False)
class Matrix:
    """``X`` has a row for each spectrum and ``notes`` too, by its name. NaN is no point."""

    mz: Floats
    X: Floats
    notes: pd.DataFrame
    path: Path
    findings: list[Finding]

    def scans(self) -> Iterator[Scan]:
        """One for each row."""
        samples = self.notes.get("sample", [""] * len(self.X))
        for row, (name, sample) in enumerate(zip(self.notes.index, samples, strict=True)):
            known = {"name": name, "sample": sample, "format": NAME}
            yield Scan(self.path, partial(self._points, row), known)

    def _points(self, row: int) -> tuple[Floats, Floats]:
        if (present := ~np.isnan(self.X[row])).all():
            return self.mz, self.X[row]
        return self.mz[present], self.X[row, present]


def matrix_in(table: FeatureTable, path: Path, mz: Floats | None = None) -> Matrix | None:
    """None for a table of features. Without ``mz``, the features' names must give it."""
    stated = mz is not None
    if mz is None:
        mz = _positions(table.features.index)
        if np.isnan(mz).all() and "mz" in table.features:
            mz = _positions(table.features["mz"])
    points = ~np.isnan(mz)
    if not stated and not (points.mean() > 0.9 and is_axis(mz[points])):
        return None
    X = table.X if points.all() else table.X[:, points]
    if not stated and not _neighbours_agree(X):
        return None
    others = pd.DataFrame(table.X[:, ~points], table.samples.index, table.features.index[~points])
    return Matrix(
        mz[points],
        X,
        as_text(pd.concat([table.samples, others], axis=1)),
        path,
        list(table.findings),
    )


def split_axis(value: Any) -> tuple[Floats, Any] | None:
    """The m/z and the rest, a spectrum a row, where they come as a pair or in one block."""
    if isinstance(value, tuple) and len(value) == 2 and np.ndim(value[1]) == 2:
        return _of_pair(*value)
    if isinstance(value, pd.DataFrame):
        headed = [name for name in value if MZ_HEADER.fullmatch(str(name))]
        frame = value.set_index(headed[0]) if len(headed) == 1 else value
        numeric = len(frame) >= LEAST_POINTS and all(kind.kind in "iuf" for kind in frame.dtypes)
        if numeric and is_axis(mz := _positions(frame.index)):
            rows = frame.T.set_axis(range(len(mz)), axis=1)
            return (mz, rows) if len(rows) and _neighbours_agree(rows.to_numpy(float)) else None
    elif isinstance(value, np.ndarray) and value.ndim == 2 and value.dtype.kind in "iuf":
        for block in (value, value.T):
            if len(block) > 1 and is_axis(block[0]) and _neighbours_agree(block[1:]):
                return block[0].astype(float), block[1:]
    return None


def _of_pair(given: Any, rows: Any) -> tuple[Floats, Any]:
    mz, shape = pd.to_numeric(np.ravel(given), errors="coerce").astype(float), np.shape(rows)
    if np.ndim(given) != 1 or not np.isfinite(mz).all() or shape.count(len(mz)) != 1:
        raise InputError(
            f"the pair has m/z of the shape {np.shape(given)} and intensities of the shape {shape}",
            "give a vector of numbers, and a matrix with exactly one side of that length",
        )
    rows = rows if isinstance(rows, pd.DataFrame) else np.asarray(rows)
    rows = rows if shape[1] == len(mz) else rows.T
    return mz, rows.set_axis(range(len(mz)), axis=1) if isinstance(rows, pd.DataFrame) else rows


def begins(text: str) -> bool:
    """Whether one of a text file's first lines lists the m/z of a profile."""
    for line in text.splitlines()[:_TITLE_LINES]:
        for delimiter in "\t;,| " if len(line) > 3 * LEAST_POINTS else "":
            # The line may be cut short, and within quotes.
            mz = _positions(split_line(line.rpartition(delimiter)[0], delimiter))
            if is_axis(mz[~np.isnan(mz)]):
                return True
    return False


def scans(path: Path) -> Iterator[Scan]:
    """The spectra in a text file's rows."""
    return _read(path).scans()


def sheet(path: Path) -> pd.DataFrame | None:
    """What the file says beside each spectrum, such as its class."""
    notes = _read(path).notes.drop(columns="file", errors="ignore")
    return notes if len(notes.columns) else None


def in_file(path: Path) -> Matrix | None:
    """That of a file which may hold anything."""
    try:
        return _read(path)
    except InputError:
        return None


def _read(path: Path) -> Matrix:
    from msclassify.io.tables import read_table  # Its registry imports readers of spectra.

    if (
        matrix := matrix_in(read_table(path, path, orientation=orientation_of(path)), path)
    ) is None:
        raise InputError(
            f"{path} is a table of features, and holds no spectra",
            "give it alone as INPUT, or to read_table",
            file=path,
        )
    return matrix


def orientation_of(path: Path) -> "Orientation | None":
    """That of a table's file, if the m/z of a profile head its columns."""
    return "samples-in-rows" if begins(beginning(path)) else None


def _positions(names: Any) -> Floats:
    """The m/z that each name gives, or NaN."""
    found = [_POINT.fullmatch(str(name)) for name in names]
    joined = SEPARATOR.join(match[1] if match else "" for match in found)
    mark = thousands_mark([joined], semicolons=False) or ""
    return np.array(parse_row(joined.replace(mark, ""))[0][: len(found)])


def _neighbours_agree(X: Floats) -> bool:
    rows = np.nan_to_num(X[:: -(-len(X) // _ROWS_TO_JUDGE)].astype(float), posinf=0, neginf=0)
    if len(np.unique(rows[:, :: -(-rows.shape[1] // 2000)])) <= 2:  # Presence and absence.
        return False
    rows /= np.abs(rows).max()
    rows -= rows.mean(axis=1, keepdims=True)
    together, spread = (rows[:, 1:] * rows[:, :-1]).sum(axis=1), (rows**2).sum(axis=1)
    varied = spread > 0
    return bool(varied.any() and np.median(together[varied] / spread[varied]) > _LEAST_CORRELATION)
