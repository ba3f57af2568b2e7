"""Changes to a sample sheet. Each takes a frame of text and gives a new one, or raises."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from msclassify.analyses.sheet.filling import filled
from msclassify.analyses.sheet.joining import Draft
from msclassify.analyses.sheet.sources import sheets_in
from msclassify.app.sheet_file import read_file
from msclassify.errors import InputError
from msclassify.io.rows import clean, table_delimiter
from msclassify.io.sheet import KEYS, header_names
from msclassify.phrases import counted, listing

_KEYS = ("spectrum", "file", "sample")
_ROWS_ABOVE_HEADER = 10
FIRST_ROW = 2
"""Rows are numbered as in a spreadsheet, and in messages: the header is row 1."""


class Change(NamedTuple):
    """The new sheet, what was done, and the names that found no partner on either side."""

    sheet: pd.DataFrame
    told: str
    unmatched_here: Sequence[str] = ()
    unmatched_there: Sequence[str] = ()


def cells_of(path: Path) -> pd.DataFrame:
    """Those of a sheet's file, whatever they say."""
    return read_file(path).cells.copy()


def pasted(sheet: pd.DataFrame, text: str, row: int, column: int) -> Change:
    """With cells from a spreadsheet.

    If they have a header with ``sample``, ``file`` or ``spectrum``, their rows are matched by that
    column, in any order. Otherwise they go in from the cell at ``row`` and ``column``.
    """
    text = text.removeprefix("\ufeff")
    keys = [key for key in _KEYS if key in sheet]
    for delimiter in dict.fromkeys(["\t", table_delimiter(text)]):
        rows = _split(text, delimiter)
        if (start := _header_in(rows, keys)) is not None:
            return _matched(sheet, header_names(rows[start]), rows[start + 1 :], keys)
    rows = _split(text, "\t")
    if _header_in(rows[:1], _KEYS) is not None:
        lacking = listing(name for name in header_names(rows[0]) if name in _KEYS)
        raise InputError(
            f"nothing was pasted: the sheet has no column {lacking} to find the rows by",
            "save the cells as a file, and press “Join a sheet”",
        )
    names = [name.casefold() for name in sheet.columns[column:]]
    if len(rows) > 1 and rows[0] and header_names(rows[0])[0].casefold() == names[0]:
        header, *rows = rows
        if [name.casefold() for name in header_names(header)] != names[: len(header)]:
            raise InputError(
                f"nothing was pasted: the columns here are not {listing(header)}. Copy the column "
                "sample too, and the others find their places"
            )
    while rows and not any(rows[-1]) and row + len(rows) > len(sheet):
        rows.pop()  # Whole columns were copied.
    if not (width := max(map(len, rows), default=0)):
        raise InputError("there is nothing to paste", "copy some cells in the spreadsheet first")
    if row + len(rows) > len(sheet) or width > len(names):
        raise InputError(
            f"nothing was pasted: {counted(len(rows), 'row')} by {counted(width, 'column')} do not "
            f"fit in from row {row + FIRST_ROW} of {sheet.columns[column]}. Click the first cell "
            "that they belong in, or copy them with their header and the column sample"
        )
    sheet = sheet.copy()
    block = [cells + [""] * (width - len(cells)) for cells in rows]
    sheet.iloc[row : row + len(rows), column : column + width] = block
    where = listing(sheet.columns[column : column + width])
    told = f"Pasted {counted(len(rows), 'row')} into {where}, from row {row + FIRST_ROW}."
    return Change(sheet, told)


def _split(text: str, delimiter: str) -> list[list[str]]:
    """Empty lines stay, since they are the empty cells of a single column."""
    try:
        lines = io.StringIO(text, newline="")
        rows = list(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:  # Spreadsheets leave a quote as it is, unless the cell has several lines.
        rows = [line.split(delimiter) for line in text.splitlines()]
    return [list(map(clean, cells)) for cells in rows]


def _header_in(rows: list[list[str]], keys: Iterable[str]) -> int | None:
    heads = (set(header_names(cells)) - {""} for cells in rows[:_ROWS_ABOVE_HEADER])
    return next((i for i, head in enumerate(heads) if len(head) > 1 and head & set(keys)), None)


def _matched(
    sheet: pd.DataFrame, header: list[str], rows: list[list[str]], keys: list[str]
) -> Change:
    own = {name.casefold(): name for name in sheet}
    header = [own.get(name.casefold(), name) for name in header]
    folded = [name.casefold() for name in header]
    if twice := [name for name in header if name and folded.count(name.casefold()) > 1]:
        raise InputError(f"nothing was pasted: two columns are called {twice[0]}")
    rows = [c for c in rows if any(c) and not (c[0].startswith("# ") and not any(c[1:]))]
    if long := [cells[0] for cells in rows if any(cells[len(header) :])]:
        raise InputError(f"nothing was pasted: the row of {long[0]} has more cells than the header")
    cells = [(each + [""] * len(header))[: len(header)] for each in rows]
    given = pd.DataFrame(cells, columns=header, dtype=object).drop(columns="", errors="ignore")
    offered = [key for key in keys if key in given]
    for key in offered:  # Spreadsheets hold spaces of other kinds, which look the same.
        spelling = {" ".join(name.split()): name for name in sheet[key]}
        given[key] = [spelling.get(" ".join(name.split()), name) for name in given[key]]
    key = max(offered, key=lambda name: sheet[name].isin(set(given[name]) - {""}).sum())
    # A finer name that did not match must not be written over the files' own.
    given = given.drop(columns=[name for name in offered if name not in (key, "sample")])
    given = given[given[key] != ""].drop_duplicates().set_index(key)
    if not len(given):
        raise InputError(f"nothing was pasted: the copied column {key} is empty")
    if not (found := sheet[key].isin(given.index)).any():
        raise InputError(f"nothing was pasted: the sheet has no {key} {listing(given.index, 3)}")
    if len(torn := given.index[given.index.duplicated() & given.index.isin(sheet[key])]):
        raise InputError(f"nothing was pasted: the rows of {listing(torn.unique())} disagree")
    given, sheet = given[~given.index.duplicated()], sheet.copy()
    for name in given:
        sheet[name] = sheet[key].map(given[name]).where(found, sheet.get(name, "")).astype(object)
    told = f"Matched {found.sum():,} of {counted(len(sheet), 'row')} by {key}"
    spare = given.index.difference(sheet[key], sort=False)
    missing = f" Not in the sheet: {listing(spare)}." if len(spare) else ""
    told = f"{told}, and filled in {listing(given.columns)}.{missing}"
    return Change(sheet, told, [*filter(None, sheet[key][~found].unique())], list(spare))


def end_of_gap(sheet: pd.DataFrame, row: int, column: int) -> int:
    """The last of the empty cells below one, or if there are none the sheet's last row."""
    filled = (sheet.iloc[row + 1 :, column] != "").to_numpy()
    return row + int(filled.argmax()) if filled.any() and not filled[0] else len(sheet) - 1


def filled_down(sheet: pd.DataFrame, row: int, column: int, last: int) -> pd.DataFrame:
    """With a cell's text in those below it, down to the row ``last``."""
    if not row < last < len(sheet):
        raise InputError(
            f"give a row below {row + FIRST_ROW}", f"the last one is {len(sheet) - 1 + FIRST_ROW}"
        )
    sheet = sheet.copy()
    sheet.iloc[row + 1 : last + 1, column] = sheet.iloc[row, column]
    return sheet


def with_pattern(sheet: pd.DataFrame, pattern: str) -> Change:
    """With columns from the files' paths, as ``sheet --pattern`` takes them."""
    if "file" not in sheet:
        raise InputError("this sheet has no column file, so there are no paths")
    return _drafted(sheet, filled(Draft(_all_named(sheet)), [], pattern), "Taken from the paths.")


def with_split(sheet: pd.DataFrame, name: str, pattern: str) -> Change:
    """With columns from the parts of another, as ``sheet --split`` takes them."""
    draft = filled(Draft(_all_named(sheet)), [], splits=[f"{name}={pattern}"])
    return _drafted(sheet, draft, f"Split {name} into {listing(draft.stated)}.")


def joined(sheet: pd.DataFrame, path: Path, folder: Path, by_position: bool) -> Change:
    """With another sheet, as ``sheet --samples`` joins it. Paths count from ``folder``."""
    own = {name.casefold(): name for name in sheet}
    others = [
        replace(each, rows=each.rows.rename(columns=lambda name: own.get(name.casefold(), name)))
        for each in sheets_in(path)
    ]
    if not others:
        raise InputError(f"{path.name} has no names to join by", file=path.name)
    draft = filled(Draft(_all_named(sheet), folder), others, by_position=by_position)
    return _drafted(sheet, draft, f"Joined {path.name}.")


def _all_named(sheet: pd.DataFrame) -> pd.DataFrame:
    """A draft has a spectrum and a sample in every row. A row's finest name stands in."""
    finest = sheet[next((key for key in KEYS if key in sheet), sheet.columns[0])]
    own = sheet.reindex(columns=["spectrum", "sample"], fill_value="").astype(object)
    return sheet.assign(**{name: own[name].where(own[name] != "", finest) for name in own})


def _drafted(sheet: pd.DataFrame, draft: Draft, told: str) -> Change:
    """Cells of which the draft says nothing new stay as they were."""
    before, new = _all_named(sheet), sheet.copy()
    for name, cells in draft.rows.items():
        kept = (cells == "") | (cells == before.get(name, ""))
        if name in draft.stated:
            kept = draft.stated[str(name)] == ""
        if not kept.all():
            new[name] = cells.mask(kept, sheet.get(name, "")).astype(object)
    told = " ".join([told, *(each["message"] for each in draft.findings)])
    return Change(new, told, draft.unmatched.get("input", ()), draft.unmatched.get("sheet", ()))


def with_column(sheet: pd.DataFrame, typed: str) -> pd.DataFrame:
    """With an empty column at the end."""
    sheet = sheet.copy()
    sheet[_new_name(sheet.columns, typed)] = pd.Series("", sheet.index, dtype=object)
    return sheet


def renamed(sheet: pd.DataFrame, name: str, typed: str) -> pd.DataFrame:
    """With another header for one column."""
    new = sheet.rename(columns={name: _new_name(sheet.columns.drop(name), typed)})
    return _still_named(sheet, new)


def without_column(sheet: pd.DataFrame, name: str) -> pd.DataFrame:
    """Without it."""
    return _still_named(sheet, sheet.drop(columns=name))


def _new_name(taken: Iterable[str], typed: str) -> str:
    if not (name := header_names([clean(typed)])[0]):
        raise InputError("type a name for the column, such as age or plate")
    if name.casefold() in map(str.casefold, taken):
        raise InputError(f"there is a column {name} already")
    return name


def _still_named(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    key = next((key for key in KEYS if key in old), None)
    if new.columns.empty or (key is not None and key not in new):
        raise InputError(f"the column {key or old.columns[0]} says what each row is, so it stays")
    return new


def with_rows(sheet: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """With these at the end. They may have only some of its columns."""
    rows = rows.reindex(columns=sheet.columns, fill_value="").astype(object)
    return pd.concat([sheet, rows], ignore_index=True)
