"""An Excel workbook's cells as the text that the spreadsheet shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from msclassify.errors import InputError
from msclassify.io import limits, other_formats
from msclassify.io.stream import read_bytes

Merit: TypeAlias = Callable[[list[list[str]]], int]
"""How much like the wanted worksheet some first rows are."""

Merged: TypeAlias = list[tuple[int, int, int]]
"""Each merged range's column, from 0, and its first and last rows, from 1."""

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_ROWS_TO_JUDGE = 30
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')


class Worksheet(NamedTuple):
    """``rows`` reads it from the top. ``merged`` gives the cells that are merged downwards."""

    title: str
    rows: Callable[[], Iterator[list[str]]]
    merged: Callable[[], Merged]


def workbook_rows(path: Path, merit: Merit) -> Iterator[list[str]]:
    """Every row of the visible worksheet of most ``merit``, the first among equals."""
    with worksheets(path) as sheets:
        sheet = max(sheets, key=lambda sheet: merit(list(islice(sheet.rows(), _ROWS_TO_JUDGE))))
        yield from _fill_merged(sheet.rows(), sheet.merged())


def every_worksheet(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each visible worksheet, by its title."""
    with worksheets(path) as sheets:
        return {sheet.title: list(_fill_merged(sheet.rows(), sheet.merged())) for sheet in sheets}


@contextmanager
def worksheets(path: Path) -> Iterator[list[Worksheet]]:
    """The visible worksheets. A fault that shows while they are read becomes ``InputError``."""
    other_formats.refuse(path)
    data = read_bytes(path)
    with reading(path):
        yield _xls(data) if data.startswith(_OLD_OFFICE) else _xlsx(data, path)


@contextmanager
def reading(path: Path | str) -> Iterator[None]:
    """Name the workbook for a fault in it."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # The libraries pass on whatever their zip and XML parsers raise.
        raise InputError(
            f"{path} is damaged, has a password or is not a workbook ({error})",
            "open it and save it again as .xlsx",
            file=path,
        ) from error


def _xlsx(data: bytes, path: Path) -> list[Worksheet]:
    from openpyxl import load_workbook
    from openpyxl.utils import column_index_from_string

    archive = zipfile.ZipFile(io.BytesIO(data))
    limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path)
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)

    def merged(sheet: Any) -> Merged:
        # Only openpyxl's slow mode lists merged cells, and it builds every cell that they cover.
        return [
            (column_index_from_string(letters.decode()) - 1, int(first), int(last))
            for letters, first, last in _MERGED.findall(archive.read(sheet._worksheet_path))
        ]

    return [
        Worksheet(sheet.title, partial(_rows, sheet, path), partial(merged, sheet))
        for sheet in book.worksheets
        if sheet.sheet_state == "visible"
    ]


def _xls(data: bytes) -> list[Worksheet]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), formatting_info=True)

    def shown(cell: Any) -> str:
        value = cell.value
        if cell.ctype == xlrd.XL_CELL_DATE:
            value = xlrd.xldate_as_datetime(value, book.datemode)
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _as_shown(value, (style and style.format_str) or "General")

    def rows(sheet: Any) -> Iterator[list[str]]:
        return ([shown(cell) for cell in sheet.row(i)] for i in range(sheet.nrows))

    def merged(sheet: Any) -> Merged:
        return [(column, first + 1, last) for first, last, column, _ in sheet.merged_cells]

    visible = (sheet for sheet in book.sheets() if not sheet.visibility)
    return [Worksheet(s.name, partial(rows, s), partial(merged, s)) for s in visible]


def _rows(sheet: Any, path: Path) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(row))
        limits.check_table(number, width, path)
        yield [_as_shown(c.value, c.number_format) for c in row] + [""] * (width - len(row))


def _fill_merged(rows: Iterator[list[str]], merged: Merged) -> Iterator[list[str]]:
    """A class or sample name merged down several rows belongs to each of them."""
    starting: dict[int, dict[int, int]] = {}
    for column, first, last in merged:
        starting.setdefault(first, {})[column] = last
    spans: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(rows, 1):
        if any(cells):
            for column, (last, text) in spans.items():
                if number <= last:
                    cells[column] = text
            for column, last in starting.get(number, {}).items():
                if column < len(cells):
                    spans[column] = last, cells[column]
        yield cells


def _as_shown(value: Any, number_format: str) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and not number_format.strip("0"):
        return str(value).zfill(len(number_format))
    return str(value)
