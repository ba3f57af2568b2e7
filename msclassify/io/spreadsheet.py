"""Writing tables that people open in a spreadsheet, where their text must not become a formula."""

import csv
import io
import re
from collections.abc import Iterable
from math import isfinite
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.atomic import replacing

# Text that already starts with apostrophes gets one more, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NEGATIVE_NUMBER = re.compile(r"-(0|[1-9][0-9]*)(\.[0-9]+)?")
XLSX_ROWS, XLSX_COLUMNS = 1_048_576, 16_384


def guard(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    risky = isinstance(value, str) and _FORMULA.match(value)
    return f"'{value}" if risky and not _NEGATIVE_NUMBER.fullmatch(value) else value


def unguard(text: str) -> str:
    """The inverse of ``guard``."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def write_csv(path: Path, frame: pd.DataFrame, index: bool = False, delimiter: str = ",") -> None:
    """Write UTF-8 text with every number at full precision."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        _write_csv(stream, frame, index, delimiter)


def csv_text(frame: pd.DataFrame) -> str:
    """The same as text, for a download."""
    _write_csv(stream := io.StringIO(), frame, False, ",")
    return stream.getvalue()


def _write_csv(stream: TextIO, frame: pd.DataFrame, index: bool, delimiter: str) -> None:
    frame = _with_index(frame) if index else frame.copy(deep=False)
    for position, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            frame.isetitem(position, frame.iloc[:, position].astype(object).map(_csv_cell))
    # Unquoted, another delimiter in the header could be taken for the file's own.
    doubtful = any(re.search(r"[\t;,|]", str(name)) for name in frame.columns)
    quoting = csv.QUOTE_NONNUMERIC if doubtful else csv.QUOTE_MINIMAL
    frame.rename(columns=_csv_cell).to_csv(
        stream, sep=delimiter, index=False, lineterminator="\n", quoting=quoting
    )


def read_csv(path: Path, text_columns: Iterable[str]) -> pd.DataFrame:
    """What ``write_csv`` wrote, with these columns as the text that they were."""
    try:
        frame = pd.read_csv(
            path,
            converters=dict.fromkeys(text_columns, unguard),
            keep_default_na=False,
            na_values=[""],
            float_precision="round_trip",
        )
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read ({error})", "copy it again", file=path) from error
    return frame.rename(columns=unguard)


def _csv_cell(value: Any) -> Any:
    # The csv module leaves a lone carriage return unquoted, and it would start a new row.
    return guard(re.sub("\r\n?", "\n", value)) if isinstance(value, str) else value


def write_xlsx(path: Path, frame: pd.DataFrame, index: bool = False) -> None:
    """Write a workbook of one sheet, whose text cells are typed as text."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    frame = _with_index(frame) if index else frame
    if len(frame) >= XLSX_ROWS or frame.shape[1] > XLSX_COLUMNS:
        raise InputError(
            f"{len(frame):,} rows by {frame.shape[1]:,} columns do not fit in a workbook",
            "write a .csv file",
            file=path,
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()

    def cell(value: Any) -> Any:
        if isinstance(value, str):
            text = guard(value) if value.startswith("'") else value  # readers undo the guard
            typed = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", text))
            typed.data_type = "s"
        elif isinstance(value, float) and isfinite(value):
            typed = WriteOnlyCell(sheet, repr(float(value)))  # openpyxl would drop the 17th digit
            typed.data_type = "n"
        else:
            return None if pd.isna(value) else value
        return typed

    sheet.append([cell(name) for name in frame.columns])
    for row in frame.to_numpy(dtype=object):
        sheet.append([cell(value) for value in row])
    with replacing(path) as partial:
        book.save(partial)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.reset_index(allow_duplicates=True)
