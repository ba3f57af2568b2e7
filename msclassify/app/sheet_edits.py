"""Changes to a sample sheet. Each takes a frame of text and gives a new one, or raises."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.rows import clean, read_rows, table_delimiter
from msclassify.io.sheet import header_names
from msclassify.phrases import counted, listing, unique_names

_KEYS = ("spectrum", "file", "sample")
_ROWS_ABOVE_HEADER = 10
FIRST_ROW = 2
"""Rows are numbered as in a spreadsheet, and in messages: the header is row 1."""


def cells_of(path: Path) -> pd.DataFrame:
    """A sheet's cells whatever they say, so that one which is refused can be corrected."""
    rows = [list(map(clean, cells)) for _, cells in read_rows(path)]
    if not rows:
        raise InputError(f"{path} is empty", file=path)
    start = _header_in(rows, _KEYS) or 0
    frame = pd.DataFrame(rows[start:], dtype=object).fillna("")
    header = unique_names(header_names(list(frame.iloc[0])), "column")
    return frame.iloc[1:].set_axis(header, axis=1).reset_index(drop=True)


def pasted(sheet: pd.DataFrame, text: str, row: int, column: int) -> tuple[pd.DataFrame, str]:
    """With cells from a spreadsheet, and a sentence on where they went.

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
    names = [name.casefold() for name in sheet.columns[column:]]
    if len(rows) > 1 and rows[0] and header_names(rows[0])[0].casefold() == names[0]:
        header, *rows = rows
        if [name.casefold() for name in header_names(header)] != names[: len(header)]:
            raise InputError(
                f"nothing was pasted: the columns here are not {listing(header)}. Copy the column "
                "sample too, and the others find their places"
            )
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
    return sheet, f"Pasted {counted(len(rows), 'row')} into {where}, from row {row + FIRST_ROW}."


def _split(text: str, delimiter: str) -> list[list[str]]:
    """Empty lines within stay, since they are the empty cells of a single column."""
    try:
        lines = io.StringIO(text.rstrip("\r\n"), newline="")
        rows = list(csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:  # Spreadsheets leave a quote as it is, unless the cell has several lines.
        rows = [line.split(delimiter) for line in text.rstrip("\r\n").splitlines()]
    return [list(map(clean, cells)) for cells in rows]


def _header_in(rows: list[list[str]], keys: Iterable[str]) -> int | None:
    heads = (set(header_names(cells)) - {""} for cells in rows[:_ROWS_ABOVE_HEADER])
    return next((i for i, head in enumerate(heads) if len(head) > 1 and head & set(keys)), None)


def _matched(
    sheet: pd.DataFrame, header: list[str], rows: list[list[str]], keys: list[str]
) -> tuple[pd.DataFrame, str]:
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
    return sheet, f"{told}, and filled in {listing(given.columns)}.{missing}"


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


def with_pattern(sheet: pd.DataFrame, pattern: str) -> pd.DataFrame:
    """With columns from the files' paths, as ``sheet --pattern`` takes them."""
    from msclassify.analyses.sheet.patterns import with_pattern

    if "file" not in sheet:
        raise InputError("this sheet has no column file, so there are no paths")
    # The name that a spectrum gets if the pattern splits its sample.
    lent = {name: sheet["file"] for name in ("spectrum", "sample") if name not in sheet}
    found = with_pattern(sheet.assign(**lent), pattern)
    return found.drop(columns=[name for name in lent if found[name].equals(sheet["file"])])


def with_column(sheet: pd.DataFrame, typed: str) -> pd.DataFrame:
    """With an empty column at the end."""
    if not (name := header_names([clean(typed)])[0]):
        raise InputError("type a name for the column, such as age or plate")
    if name.casefold() in map(str.casefold, sheet.columns):
        raise InputError(f"there is a column {name} already")
    sheet = sheet.copy()
    sheet[name] = pd.Series("", sheet.index, dtype=object)
    return sheet


def with_files(sheet: pd.DataFrame, files: Iterable[str]) -> pd.DataFrame:
    """With a row for each of these files that it does not list."""
    listed = set(sheet["file"])
    # A row may name a folder or an archive, for all that is in it.
    new = [f for f in files if listed.isdisjoint([f, *(p.as_posix() for p in Path(f).parents)])]
    rows = pd.DataFrame({"file": new}, dtype=object).reindex(columns=sheet.columns, fill_value="")
    return pd.concat([sheet, rows.astype(object)], ignore_index=True)
