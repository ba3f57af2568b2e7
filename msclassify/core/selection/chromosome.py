"""The PSO/GA hybrid's bit strings: a bit for each feature, then 17 for the fuzzy SVM's settings."""

from typing import Any

import numpy as np

from msclassify.arrays import Mask
from msclassify.core.forms.kernel import KERNELS

_WIDTHS = (2, 5, 6, 2, 2)
SETTING_BITS = sum(_WIDTHS)
# Multiplied by the bits, this gives each field's unsigned value, high bit first.
_PLACES = np.repeat(np.eye(len(_WIDTHS), dtype=int), _WIDTHS, axis=1) * np.concatenate(
    [2 ** np.arange(width)[::-1] for width in _WIDTHS]
)


def decode(chromosome: Mask) -> dict[str, Any]:
    """The fuzzy SVM's parameters, leaving out those that its kernel ignores."""
    q = int(np.count_nonzero(chromosome[:-SETTING_BITS]))
    kernel, cost, width, degree, slope = (_PLACES @ chromosome[-SETTING_BITS:]).tolist()
    particular: dict[str, dict[str, Any]] = {
        "linear": {},
        "poly": {"gamma": 1 / q, "coef0": 1.0, "degree": degree + 1},
        "rbf": {"gamma": 0.001 + 0.127 * width / 63},
        "sigmoid": {"gamma": (slope + 1) / q, "coef0": -1.0},
    }
    name = KERNELS[kernel]
    return {"kernel": name, "C": 10 ** (6 * cost / 31 - 1), **particular[name]}


def cross(first: Mask, second: Mask, rng: np.random.Generator) -> Mask:
    """A child of each pair of rows: by one-point, two-point or uniform crossover, 4 times in 5."""
    n, length = first.shape
    past = np.arange(length) >= rng.integers(1, length, size=(2, n, 1))
    ways = np.array([past[0], past[0] ^ past[1], rng.random((n, length)) < 0.5])
    swapped = ways[rng.integers(3, size=n), np.arange(n)] & (rng.random((n, 1)) < 0.8)
    return np.where(swapped, second, first)
