"""Delimited text and workbooks as rows of text cells, numbered as the user sees them."""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.text import read_bytes, read_text, suffix

Row: TypeAlias = tuple[int, list[str]]

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_LINES_TO_JUDGE = 50


def read_rows(path: Path) -> Iterator[Row]:
    """The rows of a text file or workbook that hold anything. Cells keep their stray spaces."""
    if suffix(path) in WORKBOOKS:
        return _filled(_workbook_rows(path))
    return split_rows(read_text(path), path)


def lines(text: str) -> Iterator[str]:
    """Lines with their ends, one at a time, as the text may be hundreds of megabytes."""
    return (match.group() for match in _LINE.finditer(text))


def split_rows(text: str, path: Path) -> Iterator[Row]:
    """The rows of delimited text that hold anything."""
    return _filled(_text_rows(text, path, find_delimiter(text)))


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(str.strip, row[1])))


def find_delimiter(text: str) -> str:
    """The one that gives most lines the same number of cells; commas may be decimal marks."""
    head = [line[:100_000] for line in islice(lines(text), _LINES_TO_JUDGE)]

    def agreement(delimiter: str) -> int:
        rows = (next(csv.reader([line], delimiter=delimiter), []) for line in head)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    best = max("\t;,|", key=agreement)
    return best if agreement(best) or agreement(" ") < len(head) else " "


def _text_rows(text: str, path: Path, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(lines(text), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from enumerate(reader, 1)
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}; check its quotes") from error


def _workbook_rows(path: Path) -> Iterator[Row]:
    from openpyxl import load_workbook

    if suffix(path) in (".xls", ".ods"):
        raise InputError(f"{path}: this kind of workbook is not read; save it as .xlsx or .csv")
    data = io.BytesIO(read_bytes(path))
    try:
        with zipfile.ZipFile(data) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()), path)
        with warnings.catch_warnings(action="ignore"):
            sheet = load_workbook(data, read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()
        width = 0
        for number, row in enumerate(sheet.iter_rows(), 1):
            width = max(width, len(row))
            limits.check_table(number, width, path)
            yield number, [_as_shown(cell) for cell in row] + [""] * (width - len(row))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        raise InputError(
            f"{path} is damaged or is not a workbook ({error}); save it again as .xlsx"
        ) from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if type(value) is int and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))
    return str(value)
