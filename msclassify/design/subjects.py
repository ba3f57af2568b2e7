"""Which samples come from one subject. These stay together in every split and permutation."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, means_by
from msclassify.config.discovery import is_off
from msclassify.design.classes import per_sample
from msclassify.design.groupings import (
    Grouping,
    column_grouping,
    groupings,
    name_order,
    stretches,
    without_catch_all,
)
from msclassify.design.inference import Inference
from msclassify.design.likeness import Likeness, likeness, residuals, tight_groups
from msclassify.io.headers import meaning
from msclassify.io.sheet import column
from msclassify.phrases import counted, joined
from msclassify.validation.design import codes, linked
from msclassify.validation.drift import runs_p

_FEWEST_JUDGED = 8
"""Fewer samples than this do not show how alike samples usually are."""
_MANY = 5
"""A class with fewer groups than this is divided into kinds, such as grades, and not subjects."""
_REPLICATE_EXCESS = 0.4
"""Unless their members correlate by this much more, as the replicates of one subject do."""
# Mean silhouettes of groups that nothing but likeness shows. In 25 public studies of independent
# subjects they were below 0.19, or 0.3 where animals shared experiments. Hidden replicates gave
# 0.21 to 0.6. Above the last of these limits the groups are taken as they are.
_TIGHT, _TIGHT_BEYOND_REPLICATES, _BEYOND_DOUBT = 0.2, 0.35, 0.55


@dataclass(frozen=True, eq=False)
class Evidence:
    """What there is to go by. ``sheet``, indexed from 0, has the ``sample`` code of each row.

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


def named_subjects(
    sheet: pd.DataFrame, sample: Ints, y: Ints, option: str, taken: Collection[str]
) -> list[Grouping]:
    """The column that ``option`` names, or else those whose headers name a subject."""
    if is_off(option):
        return []
    if option:
        per_sample(sheet, name := column(sheet, option, "--group"))
        return [column_grouping(sheet, name, sample)]
    found = []
    for name in (name for name in sheet if name not in taken):
        if meaning(name) in ("subject", "strain"):
            one = column_grouping(sheet, name, sample)
            levels = [len(np.unique(one.group[y == label])) for label in np.unique(y)]
            # A "patient" column may just say yes or no, and "strain" may be the class.
            if max(levels) >= (2 if meaning(name) == "subject" else _MANY):
                found.append(one)
    return found


def infer_subjects(evidence: Evidence, start: Ints, option: str) -> tuple[Ints, Inference]:
    """Each sample's subject. ``start`` has the samples joined that share a measurement."""
    search = _Search(evidence, start)
    for one in named_subjects(evidence.sheet, evidence.sample, evidence.y, option, evidence.taken):
        search.accept(one, always=bool(option))
    if not option and len(evidence.y) >= _FEWEST_JUDGED:
        search.try_groupings()
        search.try_likeness()
    n, count = len(evidence.y), search.subject.max() + 1
    source = joined(dict.fromkeys(one.source for one in search.accepted)) if search.accepted else ""
    if source:
        message = f"Subjects: {count:,} for {counted(n, 'sample')}, from {source}."
    elif is_off(option):
        message = "Subjects: each sample is one, as you vouched."
    else:
        message = "Subjects: each sample is one. No column, name or likeness ties any together."
    columns = [one.column for one in search.accepted if one.column]
    return search.subject, Inference(
        what="subjects",
        source=source,
        columns=columns,
        message=message,
        option="--group COLUMN|none",
    )


@dataclass(eq=False)
class _Search:
    """Groupings are judged on the subjects found so far, so that each must add something."""

    evidence: Evidence
    subject: Ints
    accepted: list[Grouping] = field(default_factory=list)

    def accept(self, one: Grouping, always: bool = False) -> None:
        wider = self._with(one.group)
        if always or wider.max() < self.subject.max():
            self.subject = wider
            self.accepted.append(one)

    def try_groupings(self) -> None:
        e = self.evidence
        for one in map(without_catch_all, self._groupings):
            wider = self._with(one.group)
            # One that cuts across the subjects so far would chain them all together.
            if wider.max() == self.subject.max() or wider.max() < 0.9 * one.group.max():
                continue
            shared = pd.Series(e.y).groupby(wider).agg(["nunique", "size"]).query("size > 1")
            if (shared["nunique"] > 1).mean() <= 0.2:
                if self._are_subjects(wider, 0.0):
                    self._in_place_of_finer(one)
                continue
            # It crosses the classes: pairs, perhaps with replicates; or a plate or a trait.
            within = Grouping(one.source, codes(one.group * (e.y.max() + 1) + e.y), one.column)
            if self._are_subjects(self._with(within.group), _REPLICATE_EXCESS, few=False):
                self._in_place_of_finer(within)
            if self._are_pairs(wider):
                self._in_place_of_finer(one)

    def try_likeness(self) -> None:
        """Where nothing tells: tight groups or, if those are blurred, stretches of the run."""
        e, (unit, first) = self.evidence, self._units()
        if len(first) < _FEWEST_JUDGED:
            return
        found, width = tight_groups(means_by(self._residuals, unit), e.y[first])
        if width < _BEYOND_DOUBT and not self.accepted:
            names = e.sheet["sample"].iloc[np.unique(e.sample, return_index=True)[1]]
            orders = {"the run": e.order, "the names": name_order(names)}
            for what, order in orders.items():
                if order is not None and runs_p(e.y, order) <= 0.01:
                    one = Grouping(
                        f"stretches of one class in the order of {what}", stretches(e.y, order)
                    )
                    if self._are_subjects(self._with(one.group), 0.0, few=False):
                        self.accept(one)
                        return
        replicated = len(first) < 0.75 * len(e.sheet)
        if width >= (_TIGHT_BEYOND_REPLICATES if replicated else _TIGHT):
            one = Grouping("the likeness of their measurements", found[unit])
            if self._fewest(self._with(one.group)) >= _MANY - 1:
                self.accept(one)

    def _in_place_of_finer(self, one: Grouping) -> None:
        """Only the grouping that accounts for the others needs naming."""
        rows = np.arange(len(one.group))
        self.accept(one)
        self.accepted[:-1] = [
            other
            for other in self.accepted[:-1]
            if linked(one.group, rows, other.group).max() < one.group.max()
        ]

    def _are_subjects(self, wider: Ints, least_excess: float, few: bool = True) -> bool:
        if wider.max() == self.subject.max() or (fewest := self._fewest(wider)) < 2:
            return False
        sizes = np.bincount(wider[self._units()[1]])
        broad = fewest < _MANY or ((sizes > 1).sum() <= _MANY and sizes[sizes > 1].mean() > 4)
        if broad and not (
            few and fewest >= 3 and np.mean(sizes[wider[self._units()[1]]] > 1) > 0.8
        ):
            return False
        alike = self._likeness(wider)
        return alike.clear and alike.excess >= (_REPLICATE_EXCESS if broad else least_excess)

    def _are_pairs(self, wider: Ints) -> bool:
        """Many groups with about one subject so far in each class, such as tumour and normal."""
        first = self._units()[1]
        cells = np.unique(wider[first] * (self.evidence.y.max() + 1) + self.evidence.y[first])
        if wider.max() + 1 < _MANY or len(first) > 1.25 * len(cells):
            return False
        # Pairs that go unnoticed flatter nothing, so they must be plain to count.
        alike = self._likeness(wider)
        return alike.clear and alike.excess >= _REPLICATE_EXCESS / 2

    def _likeness(self, wider: Ints) -> Likeness:
        e, (unit, first) = self.evidence, self._units()
        # What a batch's samples share is no sign of a subject, unless each has a batch of its own.
        batch = e.batch * (len(e.batch) > 3 * len(np.unique(e.batch)))
        stratum = codes(batch[first] * (e.y.max() + 1) + e.y[first])
        # Nor is what a broad kind shares: "C1" of each class may only be alike for being a "C".
        for kind in (one.group for one in self._groupings):
            broad = _usual_size(kind) >= max(len(kind) / 8, 2.5 * _usual_size(wider))
            if broad and len(np.unique(wider * len(kind) + kind)) <= 1.1 * (wider.max() + 1):
                stratum = codes(stratum * len(kind) + kind[first])
        return likeness(means_by(self._residuals, unit), stratum, wider[first])

    def _fewest(self, group: Ints) -> int:
        y = self.evidence.y
        return min(len(np.unique(group[y == label])) for label in np.unique(y))

    def _with(self, group: Ints) -> Ints:
        return linked(self.subject, np.arange(len(group)), group)

    def _units(self) -> tuple[Ints, Ints]:
        """A code for each subject's samples of one class, and the first sample of each."""
        y = self.evidence.y
        _, first, unit = np.unique(
            self.subject * (y.max() + 1) + y, return_index=True, return_inverse=True
        )
        return unit, first

    @cached_property
    def _groupings(self) -> list[Grouping]:
        e = self.evidence
        return groupings(e.sheet, e.sample, e.batch, e.taken)

    @cached_property
    def _batch(self) -> Ints:
        """Taking out the means of tiny batches would take the subjects out with them."""
        batch = self.evidence.batch
        return batch if len(batch) >= 8 * len(np.unique(batch)) else np.zeros_like(batch)

    @cached_property
    def _residuals(self) -> Floats:
        return residuals(self.evidence.features(), self.evidence.y, self._batch)


def _usual_size(group: Ints) -> float:
    """That of a sample's group, on average."""
    return float(np.bincount(group)[group].mean())
