"""Labelled rows, and folds that keep subjects whole."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from msclassify.arrays import Array, Floats, Ints
from msclassify.errors import InputError


@dataclass(frozen=True, eq=False)
class Training:
    """Checked training data. ``y`` indexes ``classes``, and every class occurs.

    Rows with one value in ``groups`` come from one subject, and never straddle a split.
    """

    X: Floats
    y: Ints
    classes: Array
    groups: Ints | None = None

    @property
    def k(self) -> int:
        """The number of classes."""
        return len(self.classes)

    @property
    def n_subjects(self) -> int:
        """The number of groups, or of rows if there are none."""
        return len(self.y if self.groups is None else np.unique(self.groups))

    def code(self, label: object) -> int:
        """The index of a class that a parameter names. Text matches numbers, as TOML keys must."""
        for index, known in enumerate(self.classes.tolist()):
            if label in (known, str(known)):
                return index
        raise InputError(f"there is no class {label!r}", f"choose from {self.classes.tolist()}")

    def take(self, rows: Array) -> "Training":
        """Some rows, by index or mask."""
        groups = None if self.groups is None else self.groups[rows]
        return Training(self.X[rows], self.y[rows], self.classes, groups)

    def thinned(self, most: int) -> "Training":
        """About ``most`` rows, spread evenly through each class. A class keeps up to 50 anyway."""
        if len(self.y) <= most:
            return self
        kept = np.zeros(len(self.y), dtype=bool)
        for rows in (np.flatnonzero(self.y == code) for code in range(self.k)):
            count = min(len(rows), max(len(rows) * most // len(self.y), 50))
            kept[rows[np.arange(count) * len(rows) // count]] = True
        return self.take(kept)

    def with_features(self, X: Floats) -> "Training":
        """The same rows, described by other columns."""
        return replace(self, X=np.ascontiguousarray(X))

    def splits(self, n_folds: int, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
        """Stratified (train, test) rows. A fold that would leave a class untrained is skipped."""
        fold = assign_folds(self.y, self.groups, n_folds, rng)
        for number in range(fold.max() + 1):
            train = np.flatnonzero(fold != number)
            if np.bincount(self.y[train], minlength=self.k).all():
                yield train, np.flatnonzero(fold == number)


def assign_folds(strata: Ints, groups: Ints | None, n_folds: int, rng: np.random.Generator) -> Ints:
    """The fold of each row: subjects are shuffled, sorted by stratum and dealt out in turn."""
    subject = (
        np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
    )
    n_subjects = subject.max() + 1
    lowest = np.full(n_subjects, strata.max())
    highest = np.zeros(n_subjects, dtype=strata.dtype)
    np.minimum.at(lowest, subject, strata)
    np.maximum.at(highest, subject, strata)
    order = np.lexsort((rng.random(n_subjects), highest, lowest))
    fold = np.empty(n_subjects, dtype=np.intp)
    fold[order] = np.arange(n_subjects) % n_folds
    return fold[subject]
