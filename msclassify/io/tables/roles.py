"""Which rows and columns of a plain table are names, which annotations, and which values."""

import numpy as np

from msclassify.arrays import Mask
from msclassify.io.headers import meaning
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid
from msclassify.io.tables.hints import Hints

_ROWS_TO_JUDGE = 100
_MOST_LEADING_NOTES = 30


def text_lines(grid: Grid) -> tuple[Mask, Mask]:
    """The rows and the columns that hold words rather than values."""
    # Only the few lines that have a word need a count.
    worded = np.flatnonzero(grid.is_text.any(axis=0))
    is_text, is_number = grid.is_text[:, worded], ~np.isnan(grid.values)[:, worded]
    rows, columns = (np.zeros(count, dtype=bool) for count in grid.values.shape)
    columns[worded] = ~is_number.any(axis=0)
    inside = ~columns
    inside[0] &= not inside[1:].any()
    for i in np.flatnonzero(is_text[:, inside[worded]].any(axis=1)).tolist():
        own = np.flatnonzero(grid.is_text[i] & inside)
        count = np.count_nonzero(~np.isnan(grid.values[i]) & inside)
        # One word again and again among numbers, such as <LOD, is a value that needs care.
        rows[i] = not count or (len(own) > count and len(set(grid.text([i], own)[0])) > 1)
    is_text = is_text[~rows]
    words, numbers = is_text.sum(axis=0), is_number[~rows].sum(axis=0)
    columns[worded] |= (words > 0) & (numbers == 0)
    mixed = np.flatnonzero((words > numbers) & ~columns[worded])
    for j, cells in zip(mixed, grid.text(np.flatnonzero(~rows), worded[mixed]).T, strict=True):
        columns[worded[j]] = len(set(cells[is_text[:, j]])) > 1
    return rows, columns


def call_columns(grid: Grid, text_columns: Mask, text_rows: Mask) -> Mask:
    """Affymetrix's absent, present and marginal calls, which follow each column of values."""
    calls = np.array([bool(names.CALL.fullmatch(name)) for name in grid.header])
    after_values = np.flatnonzero(text_columns[1:] & ~text_columns[:-1]) + 1
    if len(after_values) > 1:
        cells = grid.text(np.flatnonzero(~text_rows)[:_ROWS_TO_JUDGE], after_values)
        calls[after_values] |= set(cells.flat) <= {"A", "P", "M", "NC", ""}
    return calls


def heads_labels(name: str, hints: Hints) -> bool:
    """Whether a header stands above names or classes, even if those are numbers."""
    words = (names.SAMPLE_NAME, names.FEATURE_NAME, names.ANY_NAME, names.CLASS)
    return name.casefold() in hints.annotations or any(word.fullmatch(name) for word in words)


def counts_up(grid: Grid, position: int) -> bool:
    """Row numbers or serial ids, which as a feature would give away sorted classes."""
    values = grid.values[:, position]
    return bool(
        np.isfinite(values).all() and (values % 1 == 0).all() and (np.diff(values) > 0).all()
    )


def sample_column(grid: Grid, labels: dict[int, list[str]], text: Mask, hints: Hints) -> int | None:
    """The column that names samples in rows, if one does."""

    def merit(j: int) -> tuple[float, ...]:
        name, cells = grid.header[j], labels[j]
        if names.CLASS.fullmatch(name) or name.casefold() in hints.features:
            return (0,)
        distinct = len(set(cells)) == len(cells)
        serial = not names.mz_values([name])[0] > 0 and len(cells) > 5 and counts_up(grid, j)
        return (
            hints.sample_overlap(cells) * (2 if distinct else 1),
            name.lower() == "sample" and distinct,
            name.lower() == "spectrum" and distinct,
            name.lower() == "sample",
            distinct and bool(names.SAMPLE_NAME.fullmatch(name)),
            bool(text[j])
            and (
                distinct
                or (
                    j == 0
                    and not (
                        names.SAMPLE_NOTE.fullmatch(name) or meaning(name) not in (None, "subject")
                    )
                )
            ),
            bool(names.ANY_NAME.fullmatch(name)) or serial,
        )

    best = max(labels, key=merit)
    return best if any(merit(best)) else None


def feature_column(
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
        return bool(text[j]) or ids or heads_labels(grid.header[j], hints)

    return max(filter(may_be_names, labels), key=merit, default=None)


def sample_notes(labels: list[str], text: Mask, hints: Hints) -> Mask:
    """Which of the lines along the features say something of the samples, such as their class."""
    notes = text | np.array(
        [
            label.casefold() in hints.annotations
            or (label != "" and names.describes_samples(label))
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
    return np.asarray(notes & ~(known & ~text))


def feature_notes(labels: list[str], text: Mask, hints: Hints) -> Mask:
    """Which of the lines along the samples say something of the features, such as their m/z."""
    words = (names.FEATURE_NAME, names.FEATURE_NOTE)
    listed = np.array([any(label.casefold() in s for s in hints.samples) for label in labels], bool)
    worded = [
        label.lower() == "id" or any(word.fullmatch(label) for word in words) for label in labels
    ]
    return np.asarray((text | np.array(worded, bool)) & ~listed)
