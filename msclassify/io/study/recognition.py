"""Telling raw spectra from a finished table."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from msclassify.errors import InputError
from msclassify.io import archive
from msclassify.io.long_table import columns_of
from msclassify.io.rows import WORKBOOKS, read_rows
from msclassify.io.spectra.long import long_table_in
from msclassify.io.spectra.mass_lists import peak_list_titles
from msclassify.io.spectra.registry import SUFFIXES, TEXT, WORKBOOK, format_of
from msclassify.io.spectra.text_layout import find_layout, first_lines
from msclassify.io.tables.software.recognition import is_of_software
from msclassify.io.text import suffix

_FILE_HEADER = re.compile(r"""(?im)(^|[,;\t|])[ "]*file[ "]*($|[,;\t|])""")
_TITLE_ROWS = 20


def holds_spectra(input: Path, samples: Path | None = None) -> bool:
    """Whether ``input`` is raw spectra, or a sheet of them, and not a table of features."""
    if input.is_dir() or archive.is_archive(input) or lists_files(input):
        return True
    if not input.is_file():
        return False
    if (format := format_of(input)) not in (TEXT, WORKBOOK):
        return input.name == "fid" or suffix(input) in SUFFIXES
    if is_of_software(input):
        return False
    try:
        lists = len(peak_list_titles(input)) if format is WORKBOOK else 0
        if lists < 2 and (long := long_table_in(input)):
            return long.feature is None
        if format is WORKBOOK:
            return lists > 0
        layout = find_layout(first_lines(input))
        if layout is None:
            return False
        mz, intensities = layout.columns(input)
    except InputError:
        return False
    positions = [row[mz] for row in layout.rows]
    if len(intensities) == 1:
        # One array's values by integer probe id have two columns too.
        return layout.names_mz or not layout.header or not all(map(str.isdecimal, positions))
    if samples is not None and lists_files(samples) and _mentions(samples, input.name):
        return True
    return _evenly_spaced(positions) and (layout.names_mz or _like_mz(positions))


def lists_files(path: Path) -> bool:
    """Whether ``path`` is a sample sheet with a ``file`` column."""
    if not path.is_file():
        return False
    try:
        if suffix(path) in WORKBOOKS:
            lines = ["\t".join(cells) for _, cells in islice(read_rows(path), _TITLE_ROWS)]
        else:
            lines = first_lines(path) if suffix(path) in TEXT.suffixes else []
    except InputError:
        return False
    # A table may have a `file` column too, and an instrument's export a "File" line on top.
    header = next((line for line in lines[:_TITLE_ROWS] if _FILE_HEADER.search(line)), None)
    if header is None or len(re.findall(r"[,;\t][ \"]*(?:mz_|X)?\d+[.,]?\d*", header)) >= 5:
        return False
    if columns_of(re.split("[\t;,|]", header)):
        return False
    layout = find_layout(lines)
    return layout is None or _FILE_HEADER.search("\t".join(layout.header)) is not None


def _mentions(samples: Path, name: str) -> bool:
    return any(cell.strip().endswith(name) for _, cells in read_rows(samples) for cell in cells)


def _as_numbers(positions: list[str]) -> list[float]:
    return [float(re.sub(r"[^\d.]|\.(?=.*\.)", "", p.replace(",", ".")) or 0) for p in positions]


def _evenly_spaced(positions: list[str]) -> bool:
    """A profile's points are; the peaks of a feature table with its peaks in rows are not."""
    gaps = np.abs(np.diff(_as_numbers(positions)))
    typical = np.median(gaps) if len(gaps) else 0
    return bool(typical > 0 and np.mean(np.abs(gaps - typical) <= 0.35 * typical) > 0.7)


def _like_mz(positions: list[str]) -> bool:
    """Probes and samples are numbered with integers, or with small numbers such as 1.1."""
    return not all(map(str.isdecimal, positions)) and max(_as_numbers(positions)) > 50
