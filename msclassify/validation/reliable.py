"""Which features of a panel really differ by class, and which only stand in for another.

The panel was picked for differing, so its features are judged against all that could have been
picked: by how many of those do as well with shuffled labels.
"""

import numpy as np

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.core.forms.ratios import ratios_of
from msclassify.core.solvers.ratios import between_classes, unit_columns
from msclassify.estimator import Training
from msclassify.validation.design import StudyDesign
from msclassify.validation.permutation import exchange_blocks, shuffled_within
from msclassify.validation.spare_ions import worth_a_place

FALSE_DISCOVERIES = 0.1
_LEVEL = FALSE_DISCOVERIES / 2
"""Half is kept in hand, as a search takes up lucky features more readily than their P says."""
SHUFFLES = 999
_MOST_SHUFFLED, _AT_ONCE = 4000, 2**22  # tests; and cells of the shuffled labels
STAND_IN_CORRELATION = 0.7


def reliable(
    X: Floats, design: StudyDesign, panel: Ints, ratios: Ints, pairs: Ints, seed: int
) -> Mask:
    """For each column of the ``panel``. Of all the ``pairs`` that were tried, it has ``ratios``.

    A feature may differ in level or in spread. The two of a ratio count as one. As in focused BH
    (Katsevich, Sabatti and Bogomolov 2023), k are reliable if at most k x 5% would be by chance.
    """
    unit, block = exchange_blocks(design)
    first = np.unique(unit, return_index=True)[1]
    X, y, block, p = means_by(X, unit), design.y[first], block[first], X.shape[1]

    def tests(columns: Ints, pairs: Ints) -> Floats:
        values = X[:, columns]
        spread = np.abs(values - np.median(values, axis=0))
        Z = np.hstack([values, spread, ratios_of(X, pairs)])
        return unit_columns(Z - means_by(Z, block)[block])

    singles, step = np.setdiff1d(panel, ratios), -(-(2 * p + len(pairs)) // _MOST_SHUFFLED)
    found = between_classes(tests(singles, ratios), y)
    level, spread, of_ratios = np.split(found, [len(singles), 2 * len(singles)])
    found = np.r_[np.maximum(level, spread), of_ratios]
    null = _shuffled(tests(np.arange(0, p, step), pairs[::step]), y, block, seed)
    as_good = len(null) - np.sort(null).searchsorted(found - 1e-6)
    by_chance = (step * as_good + 1) / (SHUFFLES + 1)
    passed = np.flatnonzero(np.sort(by_chance) <= _LEVEL * np.arange(1, len(found) + 1))
    good = by_chance <= _LEVEL * (passed.max(initial=-1) + 1)
    return np.isin(
        panel, np.r_[singles[good[: len(singles)]], ratios[good[len(singles) :]].ravel()]
    )


def _shuffled(Z: Floats, y: Ints, block: Ints, seed: int) -> Floats:
    """``between_classes`` of every column, for labels that are shuffled within blocks."""
    rng, Z = np.random.default_rng([seed, 15]), Z.astype(np.float32)
    counts = np.bincount(y)
    weights = (np.eye(len(counts)) / np.sqrt(counts)).astype(np.float32)
    parts, labels = [], np.empty((SHUFFLES, len(y)), np.int16)
    for row in labels:
        row[:] = shuffled_within(y, block, rng)
    size = len(counts) * max(Z.shape) * SHUFFLES
    for some in np.array_split(labels, min(-(-size // _AT_ONCE), SHUFFLES)):
        sums = weights[:, some].reshape(-1, len(y)) @ Z
        parts.append((sums.reshape(len(counts), -1) ** 2).sum(axis=0))
    return np.concatenate(parts)


def stand_ins(X: Floats, design: StudyDesign, panel: Ints) -> Ints:
    """For each column of the ``panel``, the one that it only stands in for, or -1.

    That one differs more, the two vary together within the classes, and this adds nothing to it.
    """
    y = design.y[design.first]

    def within(values: Floats) -> Floats:
        return unit_columns(values - means_by(values, y)[y])

    # A table may fill much of the memory.
    own, strengths, closeness = within(means_by(X[:, panel], design.unit)).T, [], []
    for part in np.array_split(X, -(-X.size // _AT_ONCE), axis=1):
        strengths.append(between_classes(unit_columns(part := means_by(part, design.unit)), y))
        closeness.append(own @ within(part) >= STAND_IN_CORRELATION)
    strength, found = np.concatenate(strengths), np.full(len(panel), -1)
    for place, (column, close) in enumerate(zip(panel, np.hstack(closeness), strict=True)):
        if len(better := np.flatnonzero(close & (strength > strength[column]))):
            best = better[strength[better].argmax()]
            both = Training(means_by(X[:, [best, column]], design.unit), y, design.classes)
            found[place] = best if worth_a_place(both, np.zeros(2, int)).tolist() == [0] else -1
    return found
