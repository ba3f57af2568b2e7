"""What a study's sheet offers to the fields of a form."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from msclassify.phrases import in_class_order

_MOST_VALUES, _MOST_MERGED = 1000, 50


@dataclass(frozen=True, eq=False)
class Choices:
    """``sheet`` holds text, and "" for an empty cell."""

    sheet: pd.DataFrame

    @cached_property
    def columns(self) -> list[str]:
        """Those that say something of the samples."""
        names = self.sheet.columns.drop(["file", "spectrum", "sample", "spot"], errors="ignore")
        return [name for name in names if self.sheet[name].any()]

    def values(self, columns: Iterable[str]) -> list[str]:
        """Those that any of these columns has."""
        found = {value for name in columns for value in self.sheet.get(name, ())}
        return in_class_order(found - {""})[:_MOST_VALUES]

    def conditions(self, columns: Iterable[str]) -> list[str]:
        """Such as "site=Leeds", from the column with the fewest values to that with the most."""
        varied = (name for name in columns if name in self.sheet and self.sheet[name].nunique() > 1)
        ordered = sorted(varied, key=lambda name: self.sheet[name].nunique())
        return [f"{name}={value}" for name in ordered for value in self.values([name])]

    def merges(self, labels: Iterable[str]) -> dict[str, str]:
        """Such as "I=R", with its title."""
        names = self.values(labels)[:_MOST_MERGED]
        return {f"{old}={new}": f"{old} as {new}" for old in names for new in names if old != new}

    def classes(self, labels: Iterable[str], merges: Iterable[str]) -> list[str]:
        """Those that are left after the merges."""
        gone = {merge.partition("=")[0] for merge in merges}
        return [name for name in self.values(labels) if name not in gone]
