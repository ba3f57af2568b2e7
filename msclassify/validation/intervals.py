"""95% intervals on subject counts."""

from typing import TypeAlias

import numpy as np
from scipy.special import expit, logit

#: ``estimate``, ``low`` and ``high``.
Estimate: TypeAlias = dict[str, float]
Z = 1.959963984540054


def wilson(share: float, n: float) -> Estimate:
    """Wilson's score interval."""
    share = float(np.clip(round(share, 12), 0, 1))
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    low, high = np.clip([centre - half, centre + half], [0, share], [share, 1])
    return {"estimate": share, "low": float(low), "high": float(high)}


def predictive_value(
    hit: float, n: float, false: float, n_other: float, prior: float
) -> Estimate | None:
    """The chance that a call is right, if its class has this ``prior``; None if it is never made.

    ``hit`` of the class's ``n`` subjects get the call, and ``false`` of the ``n_other`` others.
    The interval is on the logit (Mercaldo, Lau and Zhou 2007), with half a subject added a cell.
    """
    if hit + false < 1e-12:
        return None
    value = prior * hit / (prior * hit + (1 - prior) * false)
    a, b = (hit * n + 0.5) / (n + 1), (false * n_other + 0.5) / (n_other + 1)
    error = np.sqrt((1 - a) / (a * (n + 1)) + (1 - b) / (b * (n_other + 1)))
    low, high = expit(logit(prior) + np.log(a / b) + np.array([-Z, Z]) * error)
    return {
        "estimate": float(value),
        "low": float(min(low, value)),
        "high": float(max(high, value)),
    }
