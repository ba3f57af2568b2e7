"""Searches among the subsets of p columns. Ties favour keeping the lowest index."""

from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError

#: Scores subsets of one size, one a row, with columns in ascending order. Higher is better.
Criterion = Callable[[Ints], Floats]
MAX_SUBSETS = 100_000


def _best_addition(criterion: Criterion, held: list[int], p: int) -> tuple[int, float]:
    candidates = np.setdiff1d(np.arange(p), held)
    subsets = np.array([[*held, column] for column in candidates.tolist()])
    values = criterion(np.sort(subsets, axis=1))
    return int(candidates[values.argmax()]), float(values.max())


def _best_removal(criterion: Criterion, held: list[int]) -> tuple[int, float]:
    # The first combination lacks the last column.
    values = criterion(np.array(list(combinations(sorted(held), len(held) - 1))))
    return sorted(held)[-1 - int(values.argmax())], float(values.max())


def forward(criterion: Criterion, p: int, size: int) -> Ints:
    """``size`` columns, in the order in which they are greedily added."""
    held: list[int] = []
    while len(held) < size:
        held.append(_best_addition(criterion, held, p)[0])
    return np.array(held)


def backward(criterion: Criterion, p: int) -> Ints:
    """All columns, in the reverse of the order in which they are greedily removed."""
    held, removed = list(range(p)), []
    while len(held) > 1:
        removed.append(_best_removal(criterion, held)[0])
        held.remove(removed[-1])
    return np.array(held + removed[::-1])


def floating(criterion: Criterion, p: int, size: int) -> list[Ints]:
    """The best subset found of each size from 1 to ``size``, after Pudil et al. (1994).

    After each addition, columns are removed for as long as that beats the smaller size's record.
    """
    records: dict[int, tuple[float, list[int]]] = {}
    held: list[int] = []
    while len(held) < size:
        column, value = _best_addition(criterion, held, p)
        held = [*held, column]
        if len(held) not in records or value > records[len(held)][0]:
            records[len(held)] = value, held
        while len(held) > 2:
            column, value = _best_removal(criterion, held)
            if not value > records[len(held) - 1][0]:
                break
            held = [kept for kept in held if kept != column]
            records[len(held)] = value, held
    return [np.sort(records[n][1]) for n in range(1, size + 1)]


def exhaustive(criterion: Criterion, p: int, size: int) -> Ints:
    """The best of all subsets of ``size`` columns."""
    if comb(p, size) > MAX_SUBSETS:
        raise InputError(
            f"choosing {size} of {p} features gives {comb(p, size):,} subsets, above the limit of "
            f"{MAX_SUBSETS:,}",
            "lower pool or n_features, or use the floating search",
        )
    subsets = np.array(list(combinations(range(p), size)))
    return np.asarray(subsets[criterion(subsets).argmax()])


def ordered(criterion: Criterion, subset: Ints) -> Ints:
    """A subset's columns, given in ascending order, in the order of forward selection."""
    return subset[forward(lambda within: criterion(subset[within]), len(subset), len(subset))]
