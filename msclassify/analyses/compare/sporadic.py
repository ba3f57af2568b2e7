"""Peaks that some subjects lack altogether, and what they do to a test of few subjects.

A peak that half of all subjects lack falls in line with two classes of three once in 32 times, and
t then takes it for all but certain. The study's other such peaks show how often to expect that.
"""

from dataclasses import dataclass

import numpy as np

from msclassify.analyses.compare.least_squares import without
from msclassify.analyses.compare.moderated import ModeratedFit
from msclassify.analyses.compare.summary import LEVEL
from msclassify.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Sporadic:
    """``absent`` is units by features, and ``y`` has each unit's class.

    ``rates`` has the share of units that lack it, for each peak that comes and goes within classes.
    """

    absent: Mask
    y: Ints
    rates: Floats

    @classmethod
    def of(
        cls, X: Floats, absent: Mask, y: Ints, nuisance: Floats, fit: ModeratedFit
    ) -> "Sporadic":
        """A peak that comes and goes with pairs or batches does not count: the model has those."""
        mixed = ~whole_classes(absent, y)
        # A gap at the feature's mean adds nothing to either sum of squares.
        values = np.where(np.isnan(X), np.nanmean(X, axis=0), X)[:, mixed]
        state, values = without(nuisance, absent[:, mixed] * 1.0), without(nuisance, values)
        between = (state * values).sum(axis=0) ** 2 / np.maximum((state**2).sum(axis=0), 1e-9)
        p = fit.p_of_squares(mixed, between, np.maximum((values**2).sum(axis=0) - between, 0))
        # It counts if it would be listed, even alone, had it followed the classes. A faint peak
        # that only hovers about the noise would not.
        return cls(absent, y, absent[:, mixed][:, p <= LEVEL / X.shape[1]].mean(axis=0))

    def least_p(self, classes: Ints) -> Floats:
        """For each feature that just some of these ``classes`` lack, the chance that any one
        feature would do so for no reason. For the others, 0."""
        among = np.isin(self.y, classes)
        absent, sizes = self.absent[among], np.bincount(self.y)[classes, None]
        in_line = whole_classes(absent, self.y[among]) & absent.any(axis=0) & ~absent.all(axis=0)
        none, every = self.rates**sizes, (1 - self.rates) ** sizes
        chances = (none + every).prod(axis=0) - none.prod(axis=0) - every.prod(axis=0)
        return np.asarray(in_line * chances.sum() / absent.shape[1])


def whole_classes(absent: Mask, y: Ints) -> Mask:
    """The features that each class has in all of its units, or in none."""
    _, first, member = np.unique(y, return_index=True, return_inverse=True)
    return np.asarray((absent == absent[first[member]]).all(axis=0))
