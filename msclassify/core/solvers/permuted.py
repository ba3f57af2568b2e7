"""Class differences under many labellings at once, for permutation tests of single features."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from msclassify.arrays import Floats, Ints

#: Permuted statistics within this share of an observed one are ties that rounding has split.
TIE = 1e-9
_CELLS_PER_BLOCK = 1 << 20


class Spread(NamedTuple):
    """One row a labelling: class sizes, and for each feature mu_1 - mu_0 and sums of squares."""

    counts: Ints
    difference: Floats
    between: Floats
    within: Floats


def spreads(X: Floats, labellings: Ints) -> Iterator[Spread]:
    """Blocks of labellings (each a row of class codes), at one matrix product a block."""
    centred = np.asarray(X, dtype=np.float64) - X[0]
    centred -= centred.mean(axis=0)
    total = (centred**2).sum(axis=0)
    (n, p), k = X.shape, int(labellings.max()) + 1
    step = max(_CELLS_PER_BLOCK // (k * max(n, p)), 1)
    for start in range(0, len(labellings), step):
        member = labellings[start : start + step, None] == np.arange(k)[:, None]
        counts = member.sum(axis=2)
        means = ((member / counts[..., None]).reshape(-1, n) @ centred).reshape(-1, k, p)
        between = np.einsum("bk,bkp,bkp->bp", counts.astype(float), means, means)
        yield Spread(counts, means[:, 1] - means[:, 0], between, np.maximum(total - between, 0))


def shuffled_labels(y: Ints, groups: Ints | None, count: int, rng: np.random.Generator) -> Ints:
    """Labellings that swap classes between subjects, or within one that holds several."""
    if count < 1:
        raise ValueError(f"n_permutations must be 1 or more, not {count}")
    groups = np.arange(len(y)) if groups is None else groups
    _, first, subject = np.unique(groups, return_index=True, return_inverse=True)
    mixed = np.bincount(subject, y != y[first][subject]) > 0
    classes = np.tile(y[first], (count, 1))
    classes[:, ~mixed] = rng.permuted(classes[:, ~mixed], axis=1)
    labellings = classes[:, subject]
    for one in np.flatnonzero(mixed):
        rows = subject == one
        labellings[:, rows] = rng.permuted(np.tile(y[rows], (count, 1)), axis=1)
    return labellings
