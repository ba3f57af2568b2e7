"""The sheets that the command was given, each worksheet on its own."""

from pathlib import Path
from typing import Any

import pandas as pd

from msclassify.io.rows import WORKBOOKS, worksheet_rows
from msclassify.io.several_sheets import is_sheet
from msclassify.io.sheet import JoinedSheet, Samples, by_position, load_sheet, path_of, sheet_of
from msclassify.io.text import suffix


def sheets_in(samples: Samples | None) -> list[JoinedSheet]:
    """Empty for labels without names, such as those of a CLS file."""
    listed: list[Any] = list(samples) if isinstance(samples, list | tuple) else [samples]
    if not all(map(is_sheet, listed)):
        return []
    sheets: list[JoinedSheet] = []
    for each in listed:
        path = path_of(each)
        if path and suffix(path) == ".cls":
            return []
        sheets += _worksheets(path) if path and suffix(path) in WORKBOOKS else [_whole(each)]
    return sheets


def _whole(samples: Any) -> JoinedSheet:
    """A frame's row numbers are not names."""
    rows, path = load_sheet(samples)
    if isinstance(samples, pd.DataFrame) and isinstance(samples.index, pd.RangeIndex):
        rows = by_position(samples, len(samples), "rows")
    return JoinedSheet(rows, path)


def _worksheets(path: Path) -> list[JoinedSheet]:
    """Those with the same headers continue each other, and their titles become a column."""
    alike: dict[frozenset[str], dict[str, pd.DataFrame]] = {}
    for title, rows in worksheet_rows(path).items():
        if len(rows) > 1 and any(any(cells[1:]) for _, cells in rows):  # Others hold remarks.
            sheet = sheet_of(rows, path)
            alike.setdefault(frozenset(sheet), {})[title] = sheet
    if sum(map(len, alike.values())) < 2:
        return [_whole(path)]
    sheets = []
    for parts in alike.values():
        whole = pd.concat(rows.assign(worksheet=title) for title, rows in parts.items())
        whole = whole.reset_index(drop=True) if len(parts) > 1 else whole.drop(columns="worksheet")
        sheets.append(JoinedSheet(whole, path, " + ".join(parts)))
    return sheets
