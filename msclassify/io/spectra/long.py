"""Spectra or peak lists in a long table, with one row for each spectrum and point."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.io import long_table
from msclassify.io.long_table import LongTable
from msclassify.io.rows import WORKBOOKS, read_rows, split_rows, table_delimiter
from msclassify.io.sheet import as_text
from msclassify.io.spectra.scan import Scan
from msclassify.io.spectra.text_layout import first_lines
from msclassify.io.text import read_text, suffix

_NAMES_SPECTRA = re.compile("spectrum|file|sample|patient|subject|isolate|strain|specimen", re.I)
_TITLE_LINES = 20


def long_table_in(path: Path, lines: list[str] | None = None) -> LongTable | None:
    """The long table that a text file or workbook holds, if any. ``lines`` are its first."""
    if lines is None and suffix(path) in WORKBOOKS:
        return long_table.read_long(read_rows(path), path)
    top = islice(filter(None, first_lines(path) if lines is None else lines), _TITLE_LINES)
    named = [line for line in top if _NAMES_SPECTRA.search(line)]
    if not long_table.has_header(re.split(d, line) for line in named for d in ("[\t;,|]", " +")):
        return None
    text = read_text(path)
    return long_table.read_long(split_rows(text, path), path, table_delimiter(text) == ";")


def long_scans(table: LongTable) -> Iterator[Scan]:
    """The spectra, in order of first appearance."""
    if (mz := table.mz) is None:
        raise InputError(f"{table.path} has no column of m/z", "it is a table of features")
    present = np.flatnonzero(~np.isnan(table.values))
    rows = pd.Series(present).groupby(table.spectrum[present]).indices

    def points(chosen: Ints) -> tuple[Floats, Floats]:
        return mz[present[chosen]], table.values[present[chosen]]

    for number, name in enumerate(table.samples().index):
        chosen = rows.get(number, np.empty(0, np.intp))
        yield Scan(table.path, partial(points, chosen), {"name": name})


def sheet(path: Path) -> pd.DataFrame | None:
    """The columns of a long table that describe its spectra, such as ``class``."""
    try:
        table = long_table_in(path)
    except InputError:  # The fault is reported with the file's spectra.
        return None
    if table is None or table.mz is None:
        return None
    notes = as_text(table.samples()).drop(columns=["file", "spectrum"], errors="ignore")
    return notes if len(notes.columns) else None
