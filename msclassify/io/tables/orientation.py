"""Whether a plain table has its samples in rows or in columns."""

import re
from collections.abc import Iterator

import numpy as np

from msclassify.errors import InputError
from msclassify.io.tables import names
from msclassify.io.tables.grid import Grid
from msclassify.io.tables.hints import Hints

_LIKE_SAMPLE = re.compile(r"(gsm|s|sample|patient|subject|spectrum)[ _.-]?\d+|.*\.cel", re.I)
_LIKE_FEATURE = re.compile(r".*_at|(ens[a-z]*[gtp]|ilmn|gene|probe|peak|feature)[ _.-]?\d+", re.I)
_MORE_THAN_SAMPLES = 2000


def samples_in_rows(grid: Grid, labels: dict[int, list[str]], calls: bool, hints: Hints) -> bool:
    """Decide by the first evidence that favours one way.

    ``labels`` holds the text of the first column and of the others that are not values.
    ``calls`` says that columns of values are followed by columns of detection calls.
    """
    if hints.orientation is not None:
        return hints.orientation == "samples-in-rows"
    for for_rows, for_columns in _evidence(grid, labels, calls, hints):
        if for_rows != for_columns:
            return bool(for_rows > for_columns)
    raise InputError(
        f"{grid.path}: nothing tells whether the samples are its rows or its columns. Give a "
        "sheet that names them, head the first column 'sample' or 'feature', or set the "
        "orientation to samples-in-rows or samples-in-columns"
    )


def _evidence(
    grid: Grid, labels: dict[int, list[str]], calls: bool, hints: Hints
) -> Iterator[tuple[float, float]]:
    """Pairs of support for samples in rows and for samples in columns, the most telling first."""
    top = [name for j, name in enumerate(grid.header) if j not in labels]
    sides, heads = list(labels.values()), [grid.header[j] for j in labels]
    numbered = len(sides) > 1 and not heads[0] and all(map(str.isdecimal, sides[0]))
    side = sides[1] if numbered else sides[0]
    by_sheet = max(map(hints.sample_overlap, sides)), hints.sample_overlap(top)
    by_features = hints.feature_overlap(top), max(map(hints.feature_overlap, sides))
    # A few shared names may be chance, where samples and probes are both numbered.
    for pair in (by_sheet, by_features):
        if max(pair) >= 0.5:
            yield pair
    class_columns = [labels[j] for j in labels if names.CLASS.fullmatch(grid.header[j])]
    classed = any(len(set(cells)) < len(cells) for cells in class_columns)
    # Peptides and lipids have classes too, so other headers may speak against that clue.
    doubts = _about_features(grid, labels) if classed else 0
    yield classed and not doubts, any(map(names.CLASS.fullmatch, side)) or doubts > 1
    yield _are_mz(top), _are_mz(side)
    yield 0, calls
    yield _mostly(_LIKE_FEATURE, top), _mostly(_LIKE_FEATURE, side)
    yield _mostly(_LIKE_SAMPLE, side), _mostly(_LIKE_SAMPLE, top)
    yield 0, bool(names.GROUP.fullmatch(side[0]) or _labels_columns(grid, labels, side[0]))
    lopsided = (
        len(top) >= max(_MORE_THAN_SAMPLES, 10 * len(grid)),
        len(grid) >= max(_MORE_THAN_SAMPLES, 10 * len(top)),
    )
    if doubts:
        yield lopsided
        return
    yield (
        any(map(names.SAMPLE_NAME.fullmatch, heads)),
        any(map(names.FEATURE_NAME.fullmatch, heads)),
    )
    yield by_sheet
    yield by_features
    yield hints.n_samples == len(grid), hints.n_samples == len(top)
    yield (
        any(name.casefold() in hints.annotations for name in grid.header),
        any(name.casefold() in hints.annotations for name in side),
    )
    yield lopsided


def _about_features(grid: Grid, labels: dict[int, list[str]]) -> int:
    """How many columns of words are headed as those of features are, if one names features."""
    heads = [grid.header[j] for j in labels if grid.is_text[:, j].any()]
    naming = [name for name in heads if names.FEATURE_NAME.fullmatch(name)]
    if not naming or any(map(names.SAMPLE_NAME.fullmatch, heads)):
        return 0
    notes = filter(names.FEATURE_NOTE.fullmatch, heads)
    return len(naming) + sum(not names.describes_samples(name) for name in notes)


def _labels_columns(grid: Grid, labels: dict[int, list[str]], name: str) -> bool:
    """Whether the first row sorts the columns into groups, as in MetaboAnalyst's layout.

    Its first header, "Samples", then names the row of headers and not the column below it.
    """
    columns = [j for j in range(len(grid.header)) if j not in labels]
    words = grid.text([0], columns)[0]
    grouping = grid.is_text[0, columns].all() and 2 <= len(set(words)) <= len(words) / 2
    return bool(grouping and names.describes_samples(name))


def _are_mz(labels: list[str]) -> bool:
    """Peak lists are in order of m/z, unlike a first row or column of intensities."""
    values = names.mz_values(labels)
    steps = np.diff(values[~np.isnan(values)])
    return len(steps) >= max(2, len(labels) / 2) and bool((steps > 0).all() or (steps < 0).all())


def _mostly(pattern: re.Pattern[str], labels: list[str]) -> bool:
    return sum(bool(pattern.fullmatch(label)) for label in labels) > len(labels) / 2
