"""Whether a model has learned the classes, or only to recognize some large groups of samples."""

from dataclasses import dataclass, replace

import numpy as np

from msclassify.arrays import Ints
from msclassify.config.discovery import Discovery
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.performance import Headline, beats_guessing, headline
from msclassify.validation.splits import Split, default_repeats, trainable

_MOST_REPEATS = 3
_MIXED = 0.1
"""With this share of the samples outside their group's main class, groups are like batches."""
_NEARLY_PERFECT, _FEW, _STILL_HIGH = 0.95, 3, 0.85
"""Among some ten groups, even the first AUC has an interval that includes guessing. Where a class
has only a few, each model lacks a third of it or more, and the second has not fallen to guessing.
"""


@dataclass(frozen=True)
class BeyondLookAlikes:
    """``unseen`` are the estimates with whole groups held out."""

    unseen: Headline
    holds: bool


def group_splits(design: StudyDesign, group: Ints, settings: Discovery) -> list[Split]:
    """Splits that hold whole groups of subjects out, with some of every class where possible."""
    grouped, rng = replace(design, subject=group), np.random.default_rng([settings.seed, 14])
    folds = int(np.clip(grouped.counts.sum(axis=0).min().round(), 2, settings.folds))
    splits = (
        Split(np.flatnonzero(part != fold), held, repeat, (settings.seed, 14, repeat, fold))
        for repeat in range(min(settings.repeats or default_repeats(design), _MOST_REPEATS))
        for part in [grouped.folds(folds, rng)]
        for fold in range(folds)
        if len(held := np.flatnonzero(part == fold))
    )
    return [split for split in splits if trainable(design, split.train)]


def check_look_alikes(
    design: StudyDesign, group: Ints, usual: HeldOut, unseen: HeldOut
) -> BeyondLookAlikes:
    """From the predictions of the ``usual`` splits, and those of ``group_splits``.

    Groups of one class might be subjects, so the intervals count groups. Groups that mix the
    classes cannot be. Subjects are then compared within them, where knowing the group is no help
    even to a model that has seen it.
    """
    by_group = replace(design, batch=group)
    if by_group.counts.max(axis=1).sum() > (1 - _MIXED) * by_group.counts.sum():
        grouped = replace(design, subject=group)
        estimates, few = headline(unseen, grouped), grouped.counts.sum(axis=0).min() <= _FEW
        area = estimates["auc"]
        high = bool(area and area["estimate"] >= (_STILL_HIGH if few else _NEARLY_PERFECT))
        return BeyondLookAlikes(estimates, high or beats_guessing(estimates, design.k))
    estimates = headline(unseen, by_group)
    within = headline(usual, by_group) if by_group.stratified else estimates
    return BeyondLookAlikes(
        estimates, any(beats_guessing(e, design.k) for e in (estimates, within))
    )
