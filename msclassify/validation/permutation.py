"""The permutation test: selection and fitting are repeated on shuffled labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, tee
from operator import itemgetter

import numpy as np
from scipy.special import gammaln

from msclassify import progress
from msclassify.arrays import Floats, Ints
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.procedure import Procedure

ALPHA = 0.05
OBSERVED_SPLITS = 4


@dataclass(frozen=True)
class PermutationTest:
    """The statistic is ``Trial.information``: it rewards choosing, under the null as well."""

    p: float
    observed: float
    null: list[float]


def exchange_blocks(design: StudyDesign) -> tuple[Ints, Ints]:
    """Each sample's unit, and its block. Units trade labels within a block only.

    A subject of one class trades with the others of its batch. A subject of several classes trades
    among its own samples of one batch.
    """
    block = codes(design.batch + (design.batch.max() + 1) * (design.subject + 1) * design.paired)
    return codes(block * len(design) + design.unit), block


def permuted_labels(design: StudyDesign, rng: np.random.Generator) -> Ints:
    """Labels under the hypothesis that class does not matter."""
    unit, block = exchange_blocks(design)
    first = np.unique(unit, return_index=True)[1]
    return shuffled_within(design.y[first], block[first], rng)[unit]


def shuffled_within(y: Ints, block: Ints, rng: np.random.Generator) -> Ints:
    """The labels of the units of ``exchange_blocks``, whose blocks ascend."""
    return y[np.lexsort((rng.random(len(y)), block))]


def can_reach_significance(design: StudyDesign) -> bool:
    """Whether there are enough distinct relabellings for P to be as low as ``ALPHA``."""
    unit, block = exchange_blocks(design)
    first = np.unique(unit, return_index=True)[1]
    cells = np.bincount(block[first] * design.k + design.y[first])
    log_count = gammaln(np.bincount(block[first]) + 1).sum() - gammaln(cells + 1).sum()
    return bool(log_count >= -np.log(ALPHA) - 1e-9)


@dataclass(frozen=True)
class Labelling:
    """The real labels or ``shuffled`` ones, with the seed of those and of the inner folds."""

    shuffled: bool
    seed: tuple[int, ...]

    def statistics(self, procedure: Procedure, X: Floats, design: StudyDesign) -> list[float]:
        """From the inner loop. ``X`` must have been made without labels."""
        rng = np.random.default_rng(self.seed)
        labelled = replace(design, y=permuted_labels(design, rng)) if self.shuffled else design
        return procedure.statistics(X, labelled, rng)


def labellings(count: int, seed: int) -> list[Labelling]:
    """Those of a test with ``count`` permutations.

    The real labels get the mean of several inner splits, so that P does not hang on the luck of
    one. A mean is less often extreme than a single value, which errs on the side of caution.
    """
    real = [Labelling(False, (seed, 13, number)) for number in range(OBSERVED_SPLITS)]
    return real + [Labelling(True, (seed, 3, number)) for number in range(count)]


def permutation_tests(values: Iterator[list[float]], count: int) -> list[PermutationTest]:
    """One for each statistic, from the values of the ``labellings`` in turn."""
    observed = np.mean(list(islice(values, OBSERVED_SPLITS)), axis=0).tolist()
    streams = tee(progress.track(values, "Permuting labels", count), len(observed))
    return [
        sequential_test(observed[j], map(itemgetter(j), stream), count)
        for j, stream in enumerate(streams)
    ]


def sequential_test(observed: float, null: Iterable[float], count: int) -> PermutationTest:
    """From ``count`` values; fewer once P cannot come near ``ALPHA`` (Besag and Clifford 1991)."""
    enough, reached, drawn = int(ALPHA * (count + 1)) + 3, 0, []
    for value in null:
        drawn.append(value)
        reached += value >= observed - 1e-12
        if reached == enough:
            return PermutationTest(reached / len(drawn), observed, drawn)
    return PermutationTest((reached + 1) / (count + 1), observed, drawn)
