"""The permutation test of the whole selection procedure."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import gammaln

from msclassify import progress
from msclassify.arrays import Floats, Ints
from msclassify.parallel import Workers
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.procedure import Procedure

ALPHA = 0.05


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
    procedure: Procedure,
    X: Floats,
    design: StudyDesign,
    observed: float,
    count: int,
    seed: int,
    workers: Workers,
) -> PermutationTest:
    """Repeat the inner loop on permuted labels. ``X`` must have been made without labels.

    It stops once P cannot come near ``ALPHA`` (Besag and Clifford 1991).
    """
    enough = int(ALPHA * (count + 1)) + 3
    null: list[float] = []
    reached = 0
    seeds = [(seed, 3, number) for number in range(count)]
    with closing(workers.map(partial(_statistic, procedure, X, design), seeds)) as results:
        for value in progress.track(results, "Permuting labels", count):
            null.append(value)
            reached += value >= observed - 1e-12
            if reached == enough:
                return PermutationTest(reached / len(null), observed, null)
    return PermutationTest((reached + 1) / (count + 1), observed, null)


def _statistic(
    procedure: Procedure, X: Floats, design: StudyDesign, seed: tuple[int, ...]
) -> float:
    rng = np.random.default_rng(seed)
    return procedure.compare(X, replace(design, y=permuted_labels(design, rng)), rng).information
