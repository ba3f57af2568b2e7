"""Rules on triangular fuzzy sets."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer


def fuzzy_sets(X: Floats, peaks: Floats) -> Floats:
    """Memberships of low, medium and high, along a last axis. ``peaks`` is 3 by features."""
    below, above = np.maximum(np.diff(peaks, axis=0), np.finfo(float).tiny)
    low = (peaks[1] - X).clip(0, below) / below
    high = (X - peaks[1]).clip(0, above) / above
    return np.stack([low, 1 - low - high, high], axis=-1)


def firing(sets: Floats, conditions: Ints) -> Floats:
    """Rows by rules: the product of the memberships that each rule names."""
    strength = np.ones((len(sets), len(conditions)))
    for j, levels in enumerate(conditions.T):
        strength *= sets[:, j, levels]
    return strength


@dataclass(frozen=True, eq=False)
class RuleBase(Scorer, kind="fuzzy-rules"):
    """Each class's share of weight times firing, or ``default`` where no rule fires.

    ``conditions`` is rules by ``columns``: 0 for low, 1 for medium, 2 for high. ``weights`` is
    rules by classes.
    """

    columns: Ints
    peaks: Floats
    conditions: Ints
    weights: Floats
    default: Floats

    def scores(self, X: Floats) -> Floats:
        support = firing(fuzzy_sets(X[:, self.columns], self.peaks), self.conditions) @ self.weights
        support[~support.any(axis=1)] = self.default
        return np.asarray(support / support.sum(axis=1, keepdims=True))

    def used(self) -> Ints:
        return self.columns

    def rules(self, feature_names: Sequence[str], class_names: Sequence[str]) -> list[str]:
        """The rules in words, each with its weight."""
        lines = []
        for levels, weights in zip(self.conditions, self.weights, strict=True):
            clauses = " and ".join(
                f"{feature_names[column]} is {('low', 'medium', 'high')[level]}"
                for column, level in zip(self.columns, levels, strict=True)
            )
            lines.append(f"if {clauses} then {class_names[weights.argmax()]} ({weights.max():.2f})")
        return lines
