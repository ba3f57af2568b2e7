"""Susceptibility testing's own names for classes and errors."""

import re
from collections.abc import Iterable

from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate
from msclassify.validation.performance import mistaken_for

_RESISTANT = re.compile(r"r|res|resistant|ns|non[\W_]?susceptible", re.IGNORECASE)
_SUSCEPTIBLE = re.compile(r"s|sus|susceptible|sensitive", re.IGNORECASE)


def resistant_and_susceptible(classes: Iterable[str]) -> tuple[int, int] | None:
    """Their places, if just one class is named like each."""
    names = list(classes)
    found = [
        [number for number, name in enumerate(names) if word.fullmatch(name)]
        for word in (_RESISTANT, _SUSCEPTIBLE)
    ]
    return (found[0][0], found[1][0]) if list(map(len, found)) == [1, 1] else None


def resistance_errors(held: HeldOut, design: StudyDesign) -> dict[str, Estimate | None] | None:
    """A very major error calls a resistant isolate susceptible, and a major one the reverse."""
    if (pair := resistant_and_susceptible(design.classes)) is None:
        return None
    return {
        "very_major": mistaken_for(held, design, *pair),
        "major": mistaken_for(held, design, *reversed(pair)),
    }
