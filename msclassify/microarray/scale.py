"""Telling intensities from logarithms, and taking logarithms of values near or below zero."""

import numpy as np

from msclassify.arrays import Floats

_VALUES_TO_JUDGE = 200_000
_LARGEST_LOGARITHM = 50.0


def typical_values(X: Floats) -> Floats:
    """The finite values of evenly spaced columns, enough to judge their distribution."""
    values = X[:, :: max(1, X.size // _VALUES_TO_JUDGE)]
    return values[np.isfinite(values)]


def is_linear(values: Floats, peaks: bool) -> bool:
    """Whether these are intensities or ratios, rather than logged, centred or bounded values.

    Logarithms are small and lie close together: their highest percentile is between 0.5 and 50,
    and at most 8 times their median, or 3 times for peaks.
    """
    positive = values[values > 0]
    if not positive.size:
        return False
    low, middle, high = np.quantile(positive, [0.01, 0.5, 0.99])
    lowest, highest = np.quantile(values, [0.01, 0.99])
    # Background subtraction leaves small negative values; centring leaves many, or large ones.
    if np.mean(values < 0) > 0.45 or -lowest > 0.25 * highest:
        return False
    if high > _LARGEST_LOGARITHM or high < 0.5:
        return True
    # Ratios lie about 1, as far below as above by their logarithms.
    ratios = lowest > 0 and 0.5 < middle < 2 and min(high / middle, middle / low) > 2
    return bool(ratios or high / middle > (3 if peaks else 8))


def noise_level(values: Floats) -> float:
    """The size below which a value cannot be told from zero; 0 if all are positive.

    Negative intensities are pure noise, so they give its deviation. Zeros stand for values under a
    detection limit, which the smallest positive values give.
    """
    negative, positive = values[values < 0], values[values > 0]
    if positive.size in (0, values.size):
        return 0.0
    deviation = -1.4826 * np.median(negative) if negative.size > 0.01 * values.size else 0.0
    return float(max(deviation, np.quantile(positive, 0.05)))


def generalized_log2(X: Floats, noise: float) -> Floats:
    """log2((x + sqrt(x^2 + noise^2)) / 2), after Durbin et al. (2002).

    It is log2(x) well above the noise and linear within it, so it needs no floor.
    """
    if noise == 0:
        return np.log2(X)
    return np.asarray(np.arcsinh(X / noise) / np.log(2) + np.log2(noise / 2))
