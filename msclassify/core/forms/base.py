"""What every form does, and forms in sequence."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.record import Record


class Transform(Record):
    """Maps each row to new features, whatever the other rows are."""

    def apply(self, X: Floats) -> Floats:
        raise NotImplementedError

    def sources(self, outputs: Ints | None) -> Ints | None:
        """The input columns on which these output columns depend. None stands for all."""
        return None


class Scorer(Record):
    """Scores each row for each class, whatever the other rows are."""

    def scores(self, X: Floats) -> Floats:
        """Finite scores, rows by classes (also for two). The largest is the prediction."""
        raise NotImplementedError

    def abstains(self, X: Floats) -> Mask:
        """The rows on which the rule would rather not make a call."""
        return np.zeros(len(X), dtype=bool)

    def used(self) -> Ints | None:
        """The input columns that matter, best first where that is known. None stands for all."""
        return None


@dataclass(frozen=True, eq=False)
class Columns(Transform, kind="columns"):
    """Keeps some columns, in the order given."""

    columns: Ints

    def apply(self, X: Floats) -> Floats:
        return X[:, self.columns]

    def sources(self, outputs: Ints | None) -> Ints:
        return self.columns if outputs is None else self.columns[outputs]


@dataclass(frozen=True, eq=False)
class Standardize(Transform, kind="standardize"):
    """(x - centre) / scale."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, X: Floats) -> "Standardize":
        """To mean 0 and SD 1 on ``X``. Constant columns keep their scale."""
        centre = X.mean(axis=0)
        scale = X.std(axis=0, ddof=min(1, len(X) - 1))
        return cls(centre, np.where(scale > 1e-12 * np.abs(centre), scale, 1.0))

    def apply(self, X: Floats) -> Floats:
        return (X - self.centre) / self.scale

    def sources(self, outputs: Ints | None) -> Ints | None:
        return outputs


@dataclass(frozen=True, eq=False)
class Chain(Scorer, kind="chain"):
    """Transforms, then a scorer."""

    steps: tuple[Transform, ...]
    scorer: Scorer

    def scores(self, X: Floats) -> Floats:
        return self.scorer.scores(self._apply(X))

    def abstains(self, X: Floats) -> Mask:
        return self.scorer.abstains(self._apply(X))

    def used(self) -> Ints | None:
        columns = self.scorer.used()
        for step in reversed(self.steps):
            columns = step.sources(columns)
        return columns

    def _apply(self, X: Floats) -> Floats:
        for step in self.steps:
            X = step.apply(X)
        return X


@dataclass(frozen=True, eq=False)
class Reordered(Scorer, kind="reordered"):
    """A scorer that has the classes in another order: class r is its class ``order[r]``."""

    scorer: Scorer
    order: Ints

    def scores(self, X: Floats) -> Floats:
        return self.scorer.scores(X)[:, self.order]

    def abstains(self, X: Floats) -> Mask:
        return self.scorer.abstains(X)

    def used(self) -> Ints | None:
        return self.scorer.used()
