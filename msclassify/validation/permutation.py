"""The permutation test of the whole selection procedure."""

from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, tee
from operator import itemgetter

import numpy as np
from scipy.special import gammaln

from msclassify import progress
from msclassify.arrays import Floats, Ints
from msclassify.parallel import Workers
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.procedure import Procedure

ALPHA = 0.05
_OBSERVED_SPLITS = 4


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
    return design.y[first][np.lexsort((rng.random(len(first)), block[first]))][unit]


def can_reach_significance(design: StudyDesign) -> bool:
    """Whether there are enough distinct relabellings for P to be as low as ``ALPHA``."""
    unit, block = exchange_blocks(design)
    first = np.unique(unit, return_index=True)[1]
    cells = np.bincount(block[first] * design.k + design.y[first])
    log_count = gammaln(np.bincount(block[first]) + 1).sum() - gammaln(cells + 1).sum()
    return bool(log_count >= -np.log(ALPHA) - 1e-9)


def permutation_test(
    procedure: Procedure, X: Floats, design: StudyDesign, count: int, seed: int, workers: Workers
) -> list[PermutationTest]:
    """Repeat the inner loop on permuted labels, for a test of each of the procedure's statistics.

    ``X`` must have been made without labels.
    The real labels get the mean of several inner splits, so that P does not hang on the luck of
    one. A mean is less often extreme than a single value, which errs on the side of caution.
    """
    tasks = [(False, (seed, 13, number)) for number in range(_OBSERVED_SPLITS)]
    tasks += [(True, (seed, 3, number)) for number in range(count)]
    with closing(workers.map(partial(_statistic, procedure, X, design), tasks)) as values:
        observed = np.mean(list(islice(values, _OBSERVED_SPLITS)), axis=0).tolist()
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


def _statistic(
    procedure: Procedure, X: Floats, design: StudyDesign, task: tuple[bool, tuple[int, ...]]
) -> list[float]:
    shuffled, rng = task[0], np.random.default_rng(task[1])
    labelled = replace(design, y=permuted_labels(design, rng)) if shuffled else design
    return procedure.statistics(X, labelled, rng)
