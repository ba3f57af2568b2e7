"""Who is in a study, and which comparisons between them are fair."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from msclassify.arrays import Array, Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class StudyDesign:
    """Codes for each sample's class (an index into ``classes``), subject and batch."""

    y: Ints
    classes: Array
    subject: Ints
    batch: Ints

    @classmethod
    def of(
        cls, labels: Array, subjects: Array | None = None, batches: Array | None = None
    ) -> "StudyDesign":
        """From labels of any type. By default every sample is a subject, all in one batch."""
        classes, y = np.unique(labels, return_inverse=True)
        subject = np.arange(len(y)) if subjects is None else codes(subjects)
        return cls(y, classes, subject, np.zeros_like(y) if batches is None else codes(batches))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def k(self) -> int:
        """The number of classes."""
        return len(self.classes)

    def take(self, rows: Array) -> "StudyDesign":
        """Some samples, by index or mask."""
        return StudyDesign(self.y[rows], self.classes, self.subject[rows], codes(self.batch[rows]))

    def folds(self, n_folds: int, rng: np.random.Generator) -> Ints:
        """A fold for each sample, balanced by class and batch, with subjects whole."""
        from msclassify.estimator import assign_folds  # It brings scikit-learn with it.

        return assign_folds(
            self.y * (self.batch.max() + 1) + self.batch, self.subject, n_folds, rng
        )

    @cached_property
    def unit(self) -> Ints:
        """A code for each subject's samples of one class. Estimates count these, not samples."""
        return codes(self.subject * self.k + self.y)

    @cached_property
    def first(self) -> Ints:
        """The first sample of each unit."""
        return np.unique(self.unit, return_index=True)[1]

    @cached_property
    def share(self) -> Floats:
        """Each sample's part of its unit."""
        return 1 / np.bincount(self.unit)[self.unit]

    @cached_property
    def paired(self) -> Mask:
        """The samples whose subject holds several classes."""
        return np.asarray(np.bincount(self.subject, self.share)[self.subject] > 1.5)

    @cached_property
    def counts(self) -> Floats:
        """Subjects, batches by classes."""
        size = (self.batch.max() + 1) * self.k
        table = np.bincount(self.batch * self.k + self.y, self.share, size)
        return np.asarray(table.reshape(-1, self.k).round(9), dtype=float)

    @cached_property
    def separable(self) -> bool:
        """Whether batches that hold several classes link every class to every other."""
        present = self.counts[:, self.counts.any(axis=0)] > 0
        return bool(connected_components(present.T @ present)[0] == 1)

    @cached_property
    def association_p(self) -> float:
        """Permutation P-value of Pearson's chi-square for class against batch."""
        return association_p(self.y[self.first], self.unit, self.batch)

    @cached_property
    def stratified(self) -> bool:
        """Whether fitting and estimates must compare within batches.

        That costs next to nothing where batches are large, so there a mild imbalance is enough.
        """
        large = self.counts.sum() >= 15 * len(self.counts)
        return self.association_p <= (0.3 if large else 0.05) and self.separable

    def weights(self, stratified: bool) -> Floats:
        """Sample weights that sum to 1 in each class.

        If ``stratified``, a batch weighs the same in all its classes (the harmonic mean of their
        sizes), so that knowing the batch says nothing about the class.
        """
        weight = self.share
        if stratified:
            counts, present = self.counts, self.counts > 0
            held = present.sum(axis=1)
            overlap = held / np.maximum((present / np.where(present, counts, 1)).sum(axis=1), 1e-12)
            complete = held == present.any(axis=0).sum()
            enough = 2 * counts[complete].sum() >= counts[held > 1].sum()
            overlap *= complete if enough else held > 1
            weight = weight * overlap[self.batch] / counts[self.batch, self.y]
        totals = np.bincount(self.y, weight, self.k)
        return np.asarray(weight / np.where(totals > 0, totals, 1)[self.y])


def codes(values: Array) -> Ints:
    """0, 1, 2... for the distinct values, in sorted order."""
    return np.unique(values, return_inverse=True)[1]


def linked(group: Ints, rows: Ints, link: Ints) -> Ints:
    """``group`` anew, with the groups joined whose ``rows`` have the same ``link``."""
    n = group.max() + 1
    size = n + link.max(initial=0) + 1
    edges = coo_array((np.ones(len(rows)), (group[rows], n + link)), shape=(size, size))
    return codes(connected_components(edges, directed=False)[1][group])


def association_p(y: Ints, unit: Ints, level: Ints, stratum: Ints | None = None) -> float:
    """Permutation P of Pearson's chi-square for class against ``level``, within strata.

    ``y`` and ``stratum`` have an entry for each unit. ``unit`` and ``level`` have one for each of
    the units' samples, so a unit may be spread over several levels.
    """
    y, level = codes(y), codes(level)
    if level.max() == 0:
        return 1.0
    stratum = np.zeros_like(y) if stratum is None else stratum
    share, k, in_order = (
        1 / np.bincount(unit)[unit],
        y.max() + 1,
        np.argsort(stratum, kind="stable"),
    )
    expected = np.outer(np.bincount(level, share), np.bincount(y)).ravel()
    rng, labels, chi = np.random.default_rng(0), y.copy(), []
    for _ in range(200):
        chi.append(
            (np.bincount(level * k + labels[unit], share, len(expected)) ** 2 / expected).sum()
        )
        labels[in_order] = y[np.lexsort((rng.random(len(y)), stratum))]
    return float(np.mean(np.array(chi) >= chi[0] - 1e-12))
