"""What the names and the measurements say of a way to group a study's samples."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, means_by
from msclassify.design.groupings import Grouping, groupings
from msclassify.design.likeness import Likeness, likeness, residuals
from msclassify.validation.design import codes, linked

FEWEST_JUDGED = 8
"""Fewer samples than this do not show how alike samples usually are."""
MANY = 5
"""From this many on, groups are individuals, and not kinds such as grades."""
SMALL = 8
"""Labs seldom measure a subject more often than this. A site or a subtype has more members."""
_FEW_KINDS = 2
_TIGHT = 0.4
"""The replicates of a subject correlate by this much more than others of their class."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """``sheet``, indexed from 0, has the ``sample`` code of each row.

    ``y``, ``batch`` and ``order`` have an entry for each sample, and ``features`` gives a row for
    each, made without labels. The ``taken`` columns have another meaning already.
    """

    sheet: pd.DataFrame
    sample: Ints
    y: Ints
    batch: Ints
    order: Floats | None
    features: Callable[[], Floats]
    taken: Collection[str] = ()

    @cached_property
    def groupings(self) -> list[Grouping]:
        """Those that columns and names suggest, the finest first."""
        return groupings(self.sheet, self.sample, self.batch, self.taken)

    @cached_property
    def residuals(self) -> Floats:
        """What is particular to each sample."""
        # Taking out the means of tiny batches would take the subjects out with them.
        large = len(self.batch) >= 8 * len(np.unique(self.batch))
        return residuals(self.features(), self.y, self.batch * large)

    def within_classes(self, group: Ints) -> Ints:
        """The groups, cut where the class changes."""
        return codes(group * (self.y.max() + 1) + self.y)

    def strata(self, group: Ints) -> Ints:
        """The samples among which a group's members are to stand out."""
        # What a batch's samples share is no sign of a subject, unless each has a batch of its own.
        stratum = self.within_classes(self.batch * (len(self.batch) > 3 * len(set(self.batch))))
        # Nor is what a broad kind shares: "C1" of each class may only be alike for being a "C".
        least = max(len(group) / 8, 2.5 * np.bincount(group)[group].mean())
        for kind in (one.group for one in self.groupings):
            kind = np.where(np.bincount(kind)[kind] >= least, kind + 1, 0)
            if len(np.unique(group * len(kind) + kind)) <= 1.1 * (group.max() + 1):
                stratum = codes(stratum * len(kind) + kind)
        return stratum


@dataclass(frozen=True, eq=False)
class Joining:
    """What it would mean to join the ``known`` groups further, by ``group``.

    It is judged on units, which are the known groups within each class. So it must add something.
    """

    evidence: Evidence
    known: Ints
    group: Ints

    @cached_property
    def joined(self) -> Ints:
        """Each sample's group afterwards."""
        return linked(self.known, np.arange(len(self.known)), self.group)

    @cached_property
    def unit(self) -> Ints:
        """Each sample's."""
        return self.evidence.within_classes(self.known)

    @cached_property
    def first(self) -> Ints:
        """The first sample of each unit."""
        return np.unique(self.unit, return_index=True)[1]

    @cached_property
    def sizes(self) -> Ints:
        """The units in each group that gains any."""
        gained = np.bincount(self.joined[np.unique(self.known, return_index=True)[1]]) > 1
        return np.bincount(self.joined[self.first])[gained]

    @cached_property
    def per_class(self) -> Ints:
        """How many groups each class is left with."""
        cells = np.unique(self.evidence.within_classes(self.joined), return_index=True)[1]
        return np.unique(self.evidence.y[cells], return_counts=True)[1]

    @property
    def usual_size(self) -> float:
        """That of the median unit's group."""
        return float(np.median(self.sizes.repeat(self.sizes)))

    @cached_property
    def crosses(self) -> bool:
        """Whether the groups hold several classes, and not just by the odd mistake."""
        classes = pd.Series(self.evidence.y).groupby(self.joined).agg(["nunique", "size"])
        return bool((classes["nunique"][classes["size"] > 1] > 1).mean() > 0.2)

    @cached_property
    def likeness(self) -> Likeness:
        """Of the units within the groups."""
        R, stratum = means_by(self.evidence.residuals, self.unit), self.evidence.strata(self.joined)
        return likeness(R, stratum[self.first], self.joined[self.first])

    @property
    def possible(self) -> bool:
        """Whether it joins anything, into more than a few kinds, and without making chains."""
        if not len(self.sizes) or len(set(self.joined)) < 0.9 * len(set(self.group)):
            return False
        return bool(self.per_class.max() > _FEW_KINDS)

    @property
    def as_replicates(self) -> bool:
        """Whether the groups are small and alike, as a subject's samples are.

        Grades, plates and neighbours in the run are somewhat alike too. So unless the groups are
        many, hold most of the study and keep the classes apart, they must be tight.
        """
        if not self.possible or self.usual_size > SMALL or not self.likeness.clear:
            return False
        most = 2 * self.sizes.sum() >= len(self.first)
        plain = self.per_class.min() >= MANY and most and not self.crosses
        return plain or self.likeness.excess >= _TIGHT

    @property
    def as_cultures(self) -> bool:
        """Whether every class is a few small and tight groups, as cultures with their spots are."""
        whole = self.sizes.sum() == len(self.first) and 1 < self.per_class.min() < MANY
        if not whole or self.usual_size > SMALL:
            return False
        return self.likeness.clear and self.likeness.excess >= _TIGHT

    def across_classes(self) -> "Joining":
        """The last step of this one: from its groups within each class, to the whole groups."""
        within = self.evidence.within_classes(self.group)
        return Joining(self.evidence, Joining(self.evidence, self.known, within).joined, self.group)

    def as_read(self) -> "Joining":
        """A name that is in several classes joins them only if those samples are alike."""
        if not self.possible or not self.crosses or self.across_classes().likeness.clear:
            return self
        return Joining(self.evidence, self.known, self.evidence.within_classes(self.group))
