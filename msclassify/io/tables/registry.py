"""The table formats, and which one a file is in."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from msclassify.errors import InputError
from msclassify.io import long_table, other_formats
from msclassify.io.h5ad import read_h5ad
from msclassify.io.rows import WORKBOOKS, Row, read_rows, split_rows, table_delimiter
from msclassify.io.spectra.mass_lists import peak_list_titles
from msclassify.io.tables.arff import read_arff
from msclassify.io.tables.consensus import read_consensus
from msclassify.io.tables.gct import read_gct
from msclassify.io.tables.geo import read_series_matrix, read_soft
from msclassify.io.tables.grid import tab_rows
from msclassify.io.tables.hints import Hints
from msclassify.io.tables.long import widened
from msclassify.io.tables.orange import read_orange
from msclassify.io.tables.plain import read_plain
from msclassify.io.tables.res import read_res
from msclassify.io.tables.software.reading import read_section
from msclassify.io.tables.software.recognition import ROWS_TO_JUDGE, recognized
from msclassify.io.text import read_text, suffix
from msclassify.table import FeatureTable


class Format(NamedTuple):
    """A text format with a fixed layout, known by how it begins, or else by its suffix."""

    suffix: str
    beginning: str
    read: Callable[[str, Path], FeatureTable]


FORMATS = (
    Format(".gct", r"#1\.[23]\s", read_gct),
    Format(".res", r"Description\tAccession\t[^\t]+\t\t", read_res),
    Format(".arff", r"(%.*\s+)*@relation\s", read_arff),
    Format(".soft", r"\^(DATABASE|DATASET|SERIES) ", read_soft),
    Format(".consensusxml", r"(<[?!][^>]*>\s*)*<consensusXML\s", read_consensus),
    Format(".series_matrix", r'"?!(Series|Sample)_', read_series_matrix),
)


def read_file(path: Path, hints: Hints) -> FeatureTable:
    """The table as the file has it: names may repeat or be empty."""
    other_formats.refuse(path)
    kind = suffix(path)
    if kind == ".h5ad":
        return read_h5ad(path)
    if kind in WORKBOOKS:
        if len(lists := peak_list_titles(path)) > 1:
            raise InputError(
                f"{path} holds {len(lists):,} peak lists, one a worksheet, and no table of "
                "features",
                "give it as INPUT or to read_spectra",
                file=path,
            )
        return _read_rows(lambda: read_rows(path), path, hints, semicolons=False)
    text = read_text(path)
    start, delimiter = text[:20_000].lstrip(), table_delimiter(text)
    if format := next((each for each in FORMATS if re.match(each.beginning, start, re.I)), None):
        return format.read(text, path)
    # These programs leave quotes unbalanced, and write longer cells than the csv module takes.
    if delimiter == "\t" and (table := _of_software(text, path, hints)):
        return table
    if format := next((each for each in FORMATS if each.suffix == kind), None):
        return format.read(text, path)
    return _read_rows(lambda: split_rows(text, path), path, hints, delimiter == ";", text)


def _of_software(text: str, path: Path, hints: Hints) -> FeatureTable | None:
    filled = (row for row in tab_rows(text) if any(map(str.strip, row[1])))
    cut = recognized(list(islice(filled, ROWS_TO_JUDGE)), path)
    return None if cut is None else read_section(cut(filled), path, hints, semicolons=False)


def _read_rows(
    read: Callable[[], Iterator[Row]], path: Path, hints: Hints, semicolons: bool, text: str = ""
) -> FeatureTable:
    """The layouts that any delimited file or workbook may have."""
    rows = read()
    head = list(islice(rows, ROWS_TO_JUDGE))
    if cut := recognized(head, path):
        return read_section(cut(rows), path, hints, semicolons)
    if (table := read_orange(head, rows, path, semicolons)) is not None:
        return table
    is_long = hints.orientation is None and long_table.has_header(cells for _, cells in head)
    if is_long and (long := long_table.read_long(read(), path, semicolons)):
        return widened(long, hints)
    return read_plain(chain(head, rows), path, hints, semicolons, text)
