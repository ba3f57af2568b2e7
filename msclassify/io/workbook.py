"""An xlsx workbook's cells as the text that the spreadsheet shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.stream import read_bytes
from msclassify.io.text import suffix

Merit: TypeAlias = Callable[[list[list[str]]], int]
"""How much like the wanted worksheet some first rows are."""

_ROWS_TO_JUDGE = 30
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]+(\d+)"')


def workbook_rows(path: Path, merit: Merit) -> Iterator[list[str]]:
    """Every row of the visible worksheet of most ``merit``, the first among equals."""
    from openpyxl import load_workbook

    if suffix(path) in (".xls", ".ods"):
        raise InputError(f"{path}: this kind of workbook is not read; save it as .xlsx or .csv")
    data = io.BytesIO(read_bytes(path))
    try:
        archive = zipfile.ZipFile(data)
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path)
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(data, read_only=True, data_only=True, keep_links=False)
        sheet = max(
            (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"),
            key=lambda sheet: merit(list(islice(_rows(sheet, path), _ROWS_TO_JUDGE))),
        )
        # Only openpyxl's slow mode lists merged cells, and it builds every cell that they cover.
        yield from _fill_merged(_rows(sheet, path), archive.read(sheet._worksheet_path))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{path} is damaged or is not a workbook ({error}); save it again as .xlsx"
        ) from error


def _rows(sheet: Any, path: Path) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(row))
        limits.check_table(number, width, path)
        yield [_as_shown(cell) for cell in row] + [""] * (width - len(row))


def _fill_merged(rows: Iterator[list[str]], xml: bytes) -> Iterator[list[str]]:
    """A class or sample name merged down several rows belongs to each of them."""
    from openpyxl.utils import column_index_from_string

    starting: dict[int, dict[int, int]] = {}
    for letters, first, last in _MERGED.findall(xml):
        column = column_index_from_string(letters.decode()) - 1
        starting.setdefault(int(first), {})[column] = int(last)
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


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))
    return str(value)
