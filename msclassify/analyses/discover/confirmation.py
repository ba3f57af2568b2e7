"""The size of a new study that would confirm a sensitivity and a specificity."""

import math

import numpy as np
from scipy.stats import binom
from typing_extensions import TypedDict

from msclassify.validation.intervals import Z

_MARGINS = (0.15, 0.10, 0.05)
_POWER = 0.9
"""For each rate. They come from different subjects, so both succeed with a chance of 0.81."""
_HIGHEST_ASSUMED = 0.95
"""A first study that made no mistake was lucky too; planning for none would ask for too few."""
_MOST_SUBJECTS = 5000


class ConfirmingSize(TypedDict):
    """The subjects needed for both 95% intervals to lie above these rates.

    ``screened`` is how many must be enrolled to get them at the prevalence, if one is given.
    """

    sensitivity_above: float
    specificity_above: float
    positives: int
    negatives: int
    screened: int | None


class ConfirmingStudy(TypedDict):
    """``sensitivity`` and ``specificity`` are the rates that are taken as true."""

    sensitivity: float
    specificity: float
    power: float
    prevalence: float | None
    sizes: list[ConfirmingSize]


def confirming_study(
    sensitivity: float, specificity: float, prevalence: float | None = None
) -> ConfirmingStudy | None:
    """Sizes for a few margins below the estimates; None if none would show more than guessing."""
    rates = [min(round(float(rate), 2), _HIGHEST_ASSUMED) for rate in (sensitivity, specificity)]
    sizes = []
    for margin in _MARGINS:
        floors = [round(rate - margin, 2) for rate in rates]
        if round(sum(floors), 2) <= 1:
            continue
        positives, negatives = map(subjects_needed, rates, floors)
        screened = None
        if prevalence:
            screened = math.ceil(
                round(max(positives / prevalence, negatives / (1 - prevalence)), 6)
            )
        sizes.append(
            ConfirmingSize(
                sensitivity_above=floors[0],
                specificity_above=floors[1],
                positives=positives,
                negatives=negatives,
                screened=screened,
            )
        )
    if not sizes:
        return None
    return ConfirmingStudy(
        sensitivity=rates[0],
        specificity=rates[1],
        power=_POWER**2,
        prevalence=prevalence,
        sizes=sizes,
    )


def subjects_needed(rate: float, floor: float) -> int:
    """From this many on, Wilson's interval, which ``evaluate`` gives, will likely clear ``floor``.

    It does so when the score test rejects ``floor``. The exact binomial power of that is a saw
    tooth in n, so the first n that reaches it would not be safe to exceed.
    """
    n = np.arange(1, _MOST_SUBJECTS)
    too_few = np.floor(n * floor + Z * np.sqrt(n * floor * (1 - floor)))
    return int(n[binom.sf(too_few, n, rate) < _POWER][-1] + 1)
