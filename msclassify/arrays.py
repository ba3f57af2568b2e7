"""Names for the array types used in annotations, and means by group."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]


def means_by(X: Floats, code: Ints) -> Floats:
    """The mean row of each distinct code, in ascending order of code."""
    order = np.argsort(code, kind="stable")
    _, starts, counts = np.unique(code[order], return_index=True, return_counts=True)
    means: Floats = np.add.reduceat(X[order], starts, axis=0, dtype=np.float64) / counts[:, None]
    return means
