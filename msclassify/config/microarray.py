"""Settings of the adapter that brings a table of values to the scale that the methods expect."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from msclassify.config.section import Section
from msclassify.errors import InputError


@dataclass(frozen=True)
class Microarray(Section):
    """The steps run in the order of the fields. None means "decide from the training samples".

    Attributes
    ----------
    floor, ceiling
        Values beyond these, in the table's units, are set to them. Give them to repeat a published
        protocol; the default logarithm copes with negative values without a floor.
    log
        Take logarithms to base 2. By default they are taken of intensities and ratios, and not of
        values that look logged or centred.
    normalize
        ``gain`` divides each row by its typical ratio to the features' usual levels. That is the
        default for peak tables; in others, only a gain beyond those of training is corrected.
        Arrays may also be made comparable by their ``median``, by their mean and deviation
        (``standardize``) or by their whole distribution (``quantile``). With these three, new
        samples need every feature, not only the panel's.
    impute
        What replaces a missing value: the feature's ``median``, or a ``low`` value where missing
        means undetected. That is assumed for peak tables, and in others where the gaps show it.
    max_missing
        Drop features missing in more than this share of samples: 0.5, or none with ``low``.
    min_fold, min_difference
        The variation filter: keep features whose largest value is at least ``min_fold`` times, and
        ``min_difference`` above, their smallest, after the floor and ceiling.
    most_variable
        Keep only this many features, those of largest variance on the final scale; 0 keeps all.
    """

    floor: float | None = None
    ceiling: float | None = None
    log: bool | None = None
    normalize: Literal["none", "gain", "median", "standardize", "quantile"] | None = None
    impute: Literal["median", "low"] | None = None
    max_missing: float | None = None
    min_fold: float = 1.0
    min_difference: float = 0.0
    most_variable: int = 0

    def __post_init__(self) -> None:
        bounds = [bound for bound in (self.floor, self.ceiling) if bound is not None]
        demands = {
            "floor and ceiling must be finite": all(map(isfinite, bounds)),
            "floor must be below ceiling": len(bounds) < 2 or bounds[0] < bounds[1],
            "max_missing must be from 0 to 1": 0 <= (self.max_missing or 0) <= 1,
            "min_fold must be 1 or more": self.min_fold >= 1,
            "min_difference must be 0 or more": self.min_difference >= 0,
            "most_variable must be 0 or more": self.most_variable >= 0,
        }
        for demand, met in demands.items():
            if not met:
                raise InputError(f"the microarray setting {demand}")
