"""What the caller knows of a table before it is read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from msclassify.errors import InputError

Orientation: TypeAlias = Literal["samples-in-rows", "samples-in-columns"]


@dataclass(frozen=True)
class Hints:
    """Sets of names are case-folded."""

    orientation: Orientation | None = None
    samples: tuple[frozenset[str], ...] = ()
    """The names in each column of the sheet that could be the table's."""
    n_samples: int | None = None
    features: frozenset[str] = frozenset()
    annotations: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, orientation: Orientation | None, features: Iterable[str], annotations: Iterable[str]
    ) -> "Hints":
        """From the caller's arguments."""
        if orientation not in (None, *get_args(Orientation)):
            raise InputError(
                f"orientation must be one of {get_args(Orientation)}, not {orientation!r}"
            )
        return cls(orientation, features=folded(features), annotations=folded(annotations))

    def sample_overlap(self, names: list[str]) -> float:
        """How like the sheet's these names are, from 0 to 1."""
        return max((_jaccard(known, names) for known in self.samples), default=0.0)

    def feature_overlap(self, names: list[str]) -> float:
        """How like the known features' these names are, from 0 to 1."""
        return _jaccard(self.features, names)


def folded(names: Iterable[str]) -> frozenset[str]:
    """Names as hints hold them."""
    return frozenset(name.casefold() for name in names if name)


def _jaccard(known: frozenset[str], names: list[str]) -> float:
    if not known:
        return 0.0
    found = {name.casefold() for name in names}
    return len(known & found) / len(known | found)
