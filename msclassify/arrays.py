"""Names for the array types used in annotations, means by group, and work in blocks."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
_VALUES_AT_ONCE = 2**17
_CELLS_PER_BLOCK = 2**16


def means_by(X: Floats, code: Ints) -> Floats:
    """The mean row of each distinct code, in ascending order of code."""
    order = np.argsort(code, kind="stable")
    _, starts, counts = np.unique(code[order], return_index=True, return_counts=True)
    # np.add.reduceat goes down one column at a time. Adding whole rows is several times faster.
    sums = np.zeros((len(counts), X.shape[1]))
    step = max(_VALUES_AT_ONCE // max(X.shape[1], 1), 1)
    if len(counts) < counts.max(initial=0):
        for total, rows in zip(sums, np.split(order, starts[1:]), strict=True):
            for first in range(0, len(rows), step):
                total += X[rows[first : first + step]].sum(axis=0, dtype=np.float64)
    else:
        for k in range(counts.max(initial=0)):
            longer = np.flatnonzero(counts > k)
            for part in np.split(longer, range(step, len(longer), step)):
                sums[part] += X[order[starts[part] + k]]
    sums /= counts[:, None]
    return sums


def in_blocks(function: Callable[..., Array], X: Array, *alongside: Array) -> Array:
    """``function(X, *alongside)``, a few rows at a time, where no row affects another's result.

    Its temporary arrays then fit in the processor's cache, however large ``X`` is.
    """
    step = max(_CELLS_PER_BLOCK // max(X.shape[1], 1), 1)
    for start in range(0, max(len(X), 1), step):
        rows = slice(start, start + step)
        part = function(np.ascontiguousarray(X[rows]), *(each[rows] for each in alongside))
        if start == 0:
            result = np.empty((len(X), *part.shape[1:]), part.dtype)
        result[rows] = part
    return result
