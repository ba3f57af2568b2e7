"""CSV, TSV and xlsx tables, in either orientation, with annotations beside the values."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Mask
from msclassify.errors import InputError
from msclassify.io.rows import Row
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid, trimmed
from msclassify.io.tables.hints import Hints
from msclassify.io.tables.numerals import SEPARATOR, parse_row
from msclassify.io.tables.orientation import samples_in_rows
from msclassify.table import FeatureTable

_ROWS_TO_JUDGE = 100
_MOST_LEADING_NOTES = 30


def read_plain(rows: Iterator[Row], path: Path, hints: Hints, semicolons: bool) -> FeatureTable:
    """Find the header, the names and the annotations; the rest must be numbers."""
    grid = Grid(*_header_and_body(rows, path), path, semicolons)
    header, everything = grid.header, range(len(grid))
    text_rows, text_columns = _text_lines(grid)
    empty = np.isnan(grid.values).all(axis=0) & ~text_columns
    calls = _call_columns(grid, text_columns, text_rows)
    skipped = calls | (empty & np.array([not name for name in header]))
    if skipped.all():
        raise InputError(f"{path} holds no table of numbers")
    first = int(np.argmin(skipped))
    sides = [
        j
        for j in np.flatnonzero(~skipped).tolist()
        if j == first or text_columns[j] or _heads_labels(header[j], hints)
    ]
    labels = dict(zip(sides, grid.text(everything, sides).T.tolist(), strict=True))
    in_rows = samples_in_rows(grid, labels, calls.sum() > 1, hints)

    named_by = (_sample_column if in_rows else _feature_column)(grid, labels, text_columns, hints)
    row_names = [""] * len(grid) if named_by is None else labels[named_by]
    if named_by is not None:
        skipped[named_by] = True
    columns = np.flatnonzero(~skipped)
    column_names = [header[j] for j in columns]
    corner = "" if named_by is None else header[named_by]
    if in_rows:
        note_rows = _feature_notes(row_names, text_rows, hints)
        note_columns = _sample_notes(column_names, text_columns[columns], hints)
    else:
        note_rows = _sample_notes(row_names, text_rows, hints)
        note_columns = _feature_notes(column_names, text_columns[columns], hints)
    note_columns |= np.array([header[j] == "" and _counts_up(grid, j) for j in columns], bool)
    blank = np.isnan(grid.values).all(axis=1) & np.array([not name for name in row_names])
    value_rows, value_columns = np.flatnonzero(~note_rows & ~blank), columns[~note_columns]
    if not len(value_rows) or not len(value_columns):
        raise InputError(f"{path} holds no table of numbers; is it a sample sheet?")
    if unnamed := [j for j in value_columns if not header[j]]:
        raise InputError(f"{path}: column {unnamed[0] + 1} has values but no header; name it")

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


def _header_and_body(rows: Iterator[Row], path: Path) -> tuple[list[str], Iterator[Row]]:
    """Titles and comments above the header are much shorter than the rows of values."""
    head = list(islice(rows, _ROWS_TO_JUDGE))
    lengths = [len(trimmed(cells)) for _, cells in head]
    if max(lengths, default=0) < 2:
        raise InputError(
            f"{path} holds no table; expected a header and rows of numbers, "
            "separated by commas, semicolons or tabs"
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
    if one_short and (below[0][0].isdecimal() or not _heads_labels(header[0], Hints())):
        header = ["", *header]  # R writes no header above its row names
    elif all(len(cells) <= lengths[start] for cells in below):
        header = trimmed(header)
    body = (
        (number, cells)
        for number, cells in chain(head[start + 1 :], rows)
        if cells != typed and not (cells[0].startswith("#") and len(cells) < len(header))
    )
    return header, body


def _text_lines(grid: Grid) -> tuple[Mask, Mask]:
    """The rows and the columns that hold words rather than values."""
    is_number = ~np.isnan(grid.values)
    columns = grid.is_text.any(axis=0) & ~is_number.any(axis=0)
    inside = ~columns
    inside[0] &= not inside[1:].any()
    words, numbers = grid.is_text[:, inside].sum(axis=1), is_number[:, inside].sum(axis=1)
    rows = (words > 0) & (numbers == 0)
    # One word again and again among numbers, such as <LOD, is a value that needs the user's care.
    for i in np.flatnonzero((words > numbers) & ~rows):
        rows[i] = len(set(grid.text([i], np.flatnonzero(grid.is_text[i] & inside))[0])) > 1
    words, numbers = grid.is_text[~rows].sum(axis=0), is_number[~rows].sum(axis=0)
    columns |= (words > 0) & (numbers == 0)
    mixed = np.flatnonzero((words > numbers) & ~columns)
    for j, cells in zip(mixed, grid.text(np.flatnonzero(~rows), mixed).T, strict=True):
        columns[j] = len(set(cells[grid.is_text[~rows, j]])) > 1
    return rows, columns


def _call_columns(grid: Grid, text_columns: Mask, text_rows: Mask) -> Mask:
    """Affymetrix's absent, present and marginal calls, which follow each column of values."""
    calls = np.array([bool(names.CALL.fullmatch(name)) for name in grid.header])
    after_values = np.flatnonzero(text_columns[1:] & ~text_columns[:-1]) + 1
    if len(after_values) > 1:
        cells = grid.text(np.flatnonzero(~text_rows)[:_ROWS_TO_JUDGE], after_values)
        calls[after_values] |= set(cells.flat) <= {"A", "P", "M", "NC", ""}
    return calls


def _heads_labels(name: str, hints: Hints) -> bool:
    words = (names.SAMPLE_NAME, names.FEATURE_NAME, names.ANY_NAME, names.CLASS)
    return name.casefold() in hints.annotations or any(word.fullmatch(name) for word in words)


def _counts_up(grid: Grid, position: int) -> bool:
    """Row numbers or serial ids, which as a feature would give away sorted classes."""
    values = grid.values[:, position]
    return bool(
        np.isfinite(values).all() and (values % 1 == 0).all() and (np.diff(values) > 0).all()
    )


def _sample_column(
    grid: Grid, labels: dict[int, list[str]], text: Mask, hints: Hints
) -> int | None:
    """The column that names samples in rows, if one does."""

    def merit(j: int) -> tuple[float, ...]:
        name, cells = grid.header[j], labels[j]
        if names.CLASS.fullmatch(name) or name.casefold() in hints.features:
            return (0,)
        distinct = len(set(cells)) == len(cells)
        serial = not names.mz_values([name])[0] > 0 and len(cells) > 5 and _counts_up(grid, j)
        return (
            hints.sample_overlap(cells) * (2 if distinct else 1),
            name.lower() == "sample" and distinct,
            name.lower() == "spectrum" and distinct,
            name.lower() == "sample",
            distinct and bool(names.SAMPLE_NAME.fullmatch(name)),
            bool(text[j]) and (distinct or (j == 0 and not names.SAMPLE_NOTE.fullmatch(name))),
            bool(names.ANY_NAME.fullmatch(name)) or serial,
        )

    best = max(labels, key=merit)
    return best if any(merit(best)) else None


def _feature_column(
    grid: Grid, labels: dict[int, list[str]], text: Mask, hints: Hints
) -> int | None:
    """The column that names features in rows: of several, the id rather than the description."""

    def merit(j: int) -> tuple[float, ...]:
        name, cells = grid.header[j], labels[j]
        return (
            hints.feature_overlap(cells),
            not names.FEATURE_NOTE.fullmatch(name),
            bool(text[j] or names.FEATURE_NAME.fullmatch(name)),
            len(set(cells)),
        )

    def may_be_names(j: int) -> bool:
        if hints.sample_overlap([grid.header[j]]) and not text[j]:
            return False
        ids = all(map(str.isdecimal, labels[j])) or not np.isnan(names.mz_values(labels[j])).any()
        return bool(text[j]) or ids or _heads_labels(grid.header[j], hints)

    return max(filter(may_be_names, labels), key=merit, default=None)


def _sample_notes(labels: list[str], text: Mask, hints: Hints) -> Mask:
    """Which of the lines along the features say something of the samples, such as their class."""
    words = (names.SAMPLE_NAME, names.CLASS, names.SAMPLE_NOTE, names.ANY_NAME)
    notes = text | np.array(
        [
            label.casefold() in hints.annotations
            or (label != "" and any(word.fullmatch(label) for word in words))
            for label in labels
        ],
        dtype=bool,
    )
    is_peak = ~np.isnan(names.mz_values(labels))
    if is_peak.sum() > (~is_peak & ~notes).sum():
        notes |= ~is_peak & np.array(list(map(bool, labels)))
    # Annotations come in a block, so numbers that stand before a class or words belong to it.
    leading = range(min(_MOST_LEADING_NOTES, len(labels)))
    for j in leading:
        ends_block = text[j] or names.CLASS.fullmatch(labels[j])
        if ends_block and (~notes[:j]).sum() < (~notes[j:]).sum():
            notes[:j] |= ~is_peak[:j]
    known = np.array([label.casefold() in hints.features for label in labels], dtype=bool)
    return notes & ~(known & ~text)


def _feature_notes(labels: list[str], text: Mask, hints: Hints) -> Mask:
    """Which of the lines along the samples say something of the features, such as their m/z."""
    words = (names.FEATURE_NAME, names.FEATURE_NOTE)
    listed = np.array([any(label.casefold() in s for s in hints.samples) for label in labels], bool)
    worded = np.array([any(word.fullmatch(label) for word in words) for label in labels], bool)
    return (text | worded | np.array([label.lower() == "id" for label in labels], bool)) & ~listed
