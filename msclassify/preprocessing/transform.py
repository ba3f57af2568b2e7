"""Variance-stabilizing transforms. Both keep the sign, as some exports go below zero."""

import numpy as np

from msclassify.arrays import Floats


def square_root(intensity: Floats) -> Floats:
    """Evens out counting noise, whose variance grows with the signal."""
    if np.min(intensity, initial=0) >= 0:
        return np.sqrt(intensity)
    root: Floats = np.copysign(np.sqrt(np.abs(intensity)), intensity)
    return root


def logarithm(intensity: Floats) -> Floats:
    """log(1 + x). Evens out noise that is proportional to the signal."""
    log: Floats = np.copysign(np.log1p(np.abs(intensity)), intensity)
    return log
