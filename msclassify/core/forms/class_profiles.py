"""How the classes differed in training. It shows their mix among samples that have no labels."""

from dataclasses import dataclass

from msclassify.arrays import Floats
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class ClassProfiles(Record, kind="class-profiles"):
    """``differences`` are each class's features less those of the whole study, its ``centre``.

    ``weights`` turn such differences into scores, whose SD within a class is 1. ``scores`` has
    each class's mean of those, from samples that were held out.
    """

    centre: Floats
    differences: Floats
    weights: Floats
    scores: Floats
