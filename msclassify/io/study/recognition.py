"""Telling raw spectra from a finished table."""

import re
from itertools import islice
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io import archive
from msclassify.io.long_table import columns_of
from msclassify.io.numerals import is_numeric
from msclassify.io.rows import WORKBOOKS, read_rows
from msclassify.io.sheet import most_known, sheet_of
from msclassify.io.spectra.columns import StatedColumns, UnclearColumns
from msclassify.io.spectra.folder import every_file
from msclassify.io.spectra.long import long_table_in
from msclassify.io.spectra.markup import beginning, root_tag
from msclassify.io.spectra.mass_lists import peak_list_titles
from msclassify.io.spectra.registry import MATRIX, SUFFIXES, TEXT, WORKBOOK, format_of
from msclassify.io.spectra.text import NoPeaks, without_points
from msclassify.io.spectra.text_layout import find_layout, first_lines
from msclassify.io.study.file_index import FileIndex
from msclassify.io.tables.software.recognition import is_of_software
from msclassify.io.text import suffix

_FILE_HEADER = re.compile(
    r"""(?im)(^|[,;\t|])[ "]*file(?P<more>[ _.-]?(name|id))?[ "]*($|[,;\t|])"""
)
_TITLE_ROWS = 20
_MOST_NUMBERS = 20  # in a sheet's row: an age, a dose and the like


def holds_spectra(
    input: Path, samples: Path | None = None, columns: StatedColumns | None = None
) -> bool:
    """Whether ``input`` is for the readers of spectra, and not for those of tables.

    What those read may yet turn out to be a matrix of spectra.
    """
    if input.is_dir() or archive.is_archive(input) or lists_files(input):
        return True
    if not input.is_file() or (format := format_of(input)) is MATRIX:
        return False
    if columns is not None and format in (TEXT, None):
        return True
    if format not in (TEXT, WORKBOOK):
        return format is not None or (suffix(input) in SUFFIXES and not _is_consensus(input))
    if is_of_software(input):
        return False
    try:
        if format is TEXT:
            return _text_holds_spectra(input, samples)
        lists = len(peak_list_titles(input))
        return long.feature is None if lists < 2 and (long := long_table_in(input)) else lists > 0
    except InputError:
        return False


def _is_consensus(input: Path) -> bool:
    return root_tag(beginning(input)) == "consensusXML"


def _text_holds_spectra(input: Path, samples: Path | None) -> bool:
    lines = first_lines(input)
    if long := long_table_in(input, lines):
        return long.feature is None
    if (layout := find_layout(lines)) is None:
        return isinstance(without_points(input, lines), NoPeaks)
    try:
        mz, intensities = layout.columns(input)
    except UnclearColumns:
        return layout.is_one_list  # Its reader then asks for the columns.
    if len(intensities) == 1:
        # One array's values by integer probe id have two columns too.
        whole = all(row[mz].isdecimal() for row in layout.rows)
        return layout.names_mz or not layout.header or not whole
    if samples is not None and lists_files(samples) and _mentions(samples, input.name):
        return True
    return layout.is_profile(mz) and not layout.annotated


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
    if layout is not None and _FILE_HEADER.search("\t".join(layout.header)) is None:
        return False
    return any(not each["more"] for each in _FILE_HEADER.finditer(header)) or _leads_to_files(path)


def _leads_to_files(path: Path) -> bool:
    """Tables and exports say "File name" too, of files that are elsewhere or already measured."""
    try:
        sheet = sheet_of(islice(read_rows(path, most_known), 2 * _TITLE_ROWS), path)
        if "file" not in sheet or is_of_software(path):
            return False
        if sum(is_numeric(sheet[name]) for name in sheet) > _MOST_NUMBERS:
            return False
        around = FileIndex(file for file in every_file(path.parent) if file != path.name)
    except InputError:
        return False
    return any(map(around.find, sheet["file"]))


def _mentions(samples: Path, name: str) -> bool:
    return any(cell.strip().endswith(name) for _, cells in read_rows(samples) for cell in cells)
