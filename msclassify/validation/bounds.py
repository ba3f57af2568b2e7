"""What theory says of small samples (Dougherty 2001; Devroye, Györfi and Lugosi 1996).

``rms_`` functions bound the root mean squared gap between an estimate and the true error, over
all distributions. A bound above 1 says that nothing is guaranteed.
"""

from math import ceil, e, exp, log, pi, sqrt

import numpy as np
from scipy.special import ndtr

from msclassify.arrays import Floats
from msclassify.validation.intervals import Z


def rms_hold_out(n_test: int) -> float:
    """Any rule, scored on ``n_test`` held-out subjects."""
    return sqrt(1 / (4 * n_test))


def rms_resubstitution(n: int, cells: float) -> float:
    """A histogram rule; d binary features make 2**d cells."""
    return sqrt(6 * cells / n)


def rms_leave_one_out_knn(n: int, neighbours: int) -> float:
    """The nearest-neighbour rule."""
    return sqrt((6 * neighbours + 1) / n)


def rms_leave_one_out_histogram(n: int) -> tuple[float, float]:
    """A histogram rule: what some distribution reaches, and what none exceeds."""
    return sqrt(1 / (exp(1 / 12) * sqrt(2 * pi * n))), sqrt(
        (1 + 6 / e) / n + 6 / sqrt(pi * (n - 1))
    )


def design_cost(n: int, vc_dimension: int) -> float:
    """The expected error above the best rule of a family. Linear rules on d features have d + 1."""
    return 4 * sqrt((vc_dimension * log(n) + 4) / (2 * n))


def subjects_needed(error: float, half_width: float) -> int:
    """The test-set size at which Wilson's 95% interval around ``error`` has this half-width."""
    variance, h2 = error * (1 - error), half_width**2
    return ceil(
        Z**2 * (variance - 2 * h2 + sqrt((variance - 2 * h2) ** 2 + h2 * (1 - 4 * h2))) / (2 * h2)
    )


def peaking(n: int, features: int, runs: int = 200, seed: int = 0) -> tuple[Floats, Floats]:
    """Trunk's example: the Bayes error and the designed rule's mean error, for 1, 2... features.

    Classes are N(±m, I) with m_j = 1/sqrt(j). Every feature helps the best rule, yet beyond some
    point more features harm a rule learned from ``n`` subjects.
    """
    m = 1 / np.sqrt(np.arange(1, features + 1))
    w = m + np.random.default_rng(seed).normal(size=(runs, features)) / sqrt(n)
    designed = ndtr(-np.cumsum(w * m, axis=1) / np.sqrt(np.cumsum(w**2, axis=1)))
    return ndtr(-np.sqrt(np.cumsum(m**2))), designed.mean(axis=0)
