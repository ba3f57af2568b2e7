"""Outer splits into training and held-out subjects."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Ints
from msclassify.config.discovery import Discovery
from msclassify.errors import InputError
from msclassify.validation.design import StudyDesign, codes


@dataclass(frozen=True, eq=False)
class Split:
    """Rows of a design. ``seed`` drives everything random that is fitted on ``train``."""

    train: Ints
    test: Ints
    repeat: int
    seed: tuple[int, ...]


def default_repeats(design: StudyDesign) -> int:
    """Ten, and fewer as the luck of the split matters less."""
    return int(np.clip(1600 // len(np.unique(design.subject)), 1, 10))


def outer_splits(design: StudyDesign, settings: Discovery) -> list[Split]:
    """The splits of ``settings.validation``. A hold-out is the first of ``settings.folds``."""
    scheme, folds, seed = settings.validation, settings.folds, settings.seed
    repeats = settings.repeats or default_repeats(design)
    rng = np.random.default_rng([seed, 1])
    if scheme == "leave-one-out":
        partitions = [codes(design.subject)]
    elif scheme == "leave-one-batch-out":
        earliest = np.full(design.subject.max() + 1, design.batch.max())
        np.minimum.at(earliest, design.subject, design.batch)
        partitions = [codes(earliest[design.subject])]
    else:
        partitions = [
            design.folds(folds, rng) for _ in range(1 if scheme == "hold-out" else repeats)
        ]
    splits = [
        Split(
            np.flatnonzero(part != fold),
            np.flatnonzero(part == fold),
            repeat,
            (seed, 2, repeat, fold),
        )
        for repeat, part in enumerate(partitions)
        for fold in range(1 if scheme.endswith("hold-out") else part.max() + 1)
    ]
    if not all(trainable(design, split.train) for split in splits):
        raise InputError(
            f"{scheme} validation would leave fewer than two subjects of a class to train on",
            "choose another --validation, more --folds, or leave the class out with --classes",
            option="validation",
        )
    return splits


def bootstrap_splits(design: StudyDesign, count: int, seed: int) -> list[Split]:
    """Subjects drawn with replacement, against those not drawn. Copies keep their subject."""
    rng, subject = np.random.default_rng([seed, 8]), codes(design.subject)
    n, rows, splits = subject.max() + 1, np.arange(len(design)), list[Split]()
    for number in range(100 * count):
        drawn = np.bincount(rng.integers(n, size=n), minlength=n)[subject]
        if not drawn.all() and trainable(design, rows[drawn > 0]):
            splits.append(Split(rows.repeat(drawn), rows[drawn == 0], number, (seed, 8, number)))
        if len(splits) == count:
            return splits
    raise InputError("the classes are too small for the bootstrap", "use k-fold validation")


def trainable(design: StudyDesign, rows: Ints) -> bool:
    """Whether these rows hold the two subjects of each class that an inner loop needs."""
    return bool(np.bincount(design.y[rows], design.share[rows], design.k).min() > 1.5)
