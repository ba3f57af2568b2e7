"""CSV, TSV and xlsx tables, in either orientation, with annotations beside the values."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.errors import InputError
from msclassify.io.numerals import SEPARATOR, parse_row
from msclassify.io.rows import JoinedRow, Row, joined_rows, table_delimiter
from msclassify.io.tables import names, roles
from msclassify.io.tables.grid import Grid, trimmed
from msclassify.io.tables.hints import Hints
from msclassify.io.tables.orientation import samples_in_rows
from msclassify.table import FeatureTable

_ROWS_TO_JUDGE = 100
_LARGE = 20_000_000  # letters


def read_plain(
    rows: Iterator[Row], path: Path, hints: Hints, semicolons: bool, text: str = ""
) -> FeatureTable:
    """Find the header, the names and the annotations; the rest must be numbers.

    ``text`` is that of the rows, if they are from a text file.
    """
    large = len(text) > _LARGE
    grid = Grid(*_header_and_body(rows, path, text * large), path, semicolons, large)
    header, everything = grid.header, range(len(grid))
    text_rows, text_columns = roles.text_lines(grid)
    empty = np.isnan(grid.values).all(axis=0) & ~text_columns
    calls = roles.call_columns(grid, text_columns, text_rows)
    skipped = calls | (empty & np.array([not name for name in header]))
    if skipped.all():
        raise InputError(f"{path} holds no table of numbers", file=path)
    first = int(np.argmin(skipped))
    sides = [
        j
        for j in np.flatnonzero(~skipped).tolist()
        if j == first or text_columns[j] or roles.heads_labels(header[j], hints)
    ]
    labels = dict(zip(sides, grid.text(everything, sides).T.tolist(), strict=True))
    in_rows = samples_in_rows(grid, labels, calls.sum() > 1, hints)

    named_by = (roles.sample_column if in_rows else roles.feature_column)(
        grid, labels, text_columns, hints
    )
    row_names = [""] * len(grid) if named_by is None else labels[named_by]
    if named_by is not None:
        skipped[named_by] = True
    columns = np.flatnonzero(~skipped)
    column_names = [header[j] for j in columns]
    corner = "" if named_by is None else header[named_by]
    if in_rows:
        note_rows = roles.feature_notes(row_names, text_rows, hints)
        note_columns = roles.sample_notes(column_names, text_columns[columns], hints)
    else:
        note_rows = roles.sample_notes(row_names, text_rows, hints)
        note_columns = roles.feature_notes(column_names, text_columns[columns], hints)
    note_columns |= np.array(
        [header[j] == "" and roles.counts_up(grid, j) for j in columns.tolist()], bool
    )
    blank = np.isnan(grid.values).all(axis=1) & np.array([not name for name in row_names])
    value_rows, value_columns = np.flatnonzero(~note_rows & ~blank), columns[~note_columns]
    if not len(value_rows) or not len(value_columns):
        raise InputError(f"{path} holds no table of numbers", "is it a sample sheet?", file=path)
    if unnamed := [j for j in value_columns if not header[j]]:
        raise InputError(f"column {unnamed[0] + 1} has values but no header", "name it", file=path)

    down = pd.DataFrame(
        grid.text(value_rows, columns[note_columns]),
        index=pd.Index([row_names[i] for i in value_rows], name=corner),
        columns=[header[j] for j in columns[note_columns]],
    )
    across = pd.DataFrame(
        grid.text(np.flatnonzero(note_rows), value_columns).T,
        index=[header[j] for j in value_columns],
        columns=[row_names[i] for i in np.flatnonzero(note_rows)],
    )
    values = grid.block(value_rows, value_columns)
    return FeatureTable(values, down, across) if in_rows else FeatureTable(values.T, across, down)


def _header_and_body(
    rows: Iterator[Row], path: Path, text: str
) -> tuple[list[str], Iterator[Row | JoinedRow]]:
    """Titles and comments above the header are much shorter than the rows of values."""
    head = list(islice(rows, _ROWS_TO_JUDGE))
    lengths = [len(trimmed(cells)) for _, cells in head]
    if max(lengths, default=0) < 2:
        raise InputError(
            f"{path} holds no table",
            "expected a header and rows of numbers, separated by commas, semicolons or tabs",
            file=path,
        )
    usual = Counter(length for length in reversed(lengths) if length > 1).most_common(1)[0][0]
    start = next(
        i
        for i, length in enumerate(lengths)
        if length > max(1, usual / 2) and (length == usual or not head[i][1][0].startswith("#"))
    )
    first = [cell.strip() for cell in trimmed(head[start][1])]
    if names.CLASS.fullmatch(first[0]) and len(set(first)) <= len(first) / 2 + 1 < len(first):
        following = head[start + 1 : start + 2]
        if following and len(parse_row(SEPARATOR.join(following[0][1]))[1]) == len(first):
            head[start], head[start + 1] = head[start + 1], head[start]  # classes above the names
    typed = header = head[start][1]
    below = [cells for _, cells in head[start + 1 :]]
    one_short = all(len(c) == len(header) + 1 for c in below) and any(c[-1] for c in below)
    if one_short and (below[0][0].isdecimal() or not roles.heads_labels(header[0], Hints())):
        header = ["", *header]  # R writes no header above its row names
    elif all(len(cells) <= lengths[start] for cells in below):
        header = trimmed(header)
    joined = joined_rows(text, table_delimiter(text), head[-1][0]) if text else None
    rest = rows if joined is None else _split_if_odd(joined, SEPARATOR.join(typed), len(header))
    body = chain(head[start + 1 :], rest)
    return header, (row for row in body if _holds_values(row[1], typed, len(header)))


def _split_if_odd(rows: Iterator[JoinedRow], header: str, width: int) -> Iterator[Row | JoinedRow]:
    for number, cells in rows:
        usual = cells != header and cells.count(SEPARATOR) + 1 == width
        yield (number, cells) if usual else (number, cells.split(SEPARATOR))


def _holds_values(cells: list[str] | str, header: list[str], width: int) -> bool:
    """Not the header again, and no comment."""
    return isinstance(cells, str) or not (
        cells == header or (cells[0].startswith("#") and len(cells) < width)
    )
