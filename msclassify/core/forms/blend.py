"""Several classifiers as one."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Chain, Scorer, Transform
from msclassify.core.forms.ratios import NO_PAIRS, WithRatios
from msclassify.core.forms.rule import Calibration


@dataclass(frozen=True, eq=False)
class Blended(Scorer, kind="blend"):
    """The weighted sum of the members' calibrated log-probabilities."""

    members: tuple[Scorer, ...]
    calibrations: tuple[Calibration, ...]
    weights: Floats

    def scores(self, X: Floats) -> Floats:
        logits = [
            c.logits(m.scores(X)) for m, c in zip(self.members, self.calibrations, strict=True)
        ]
        return np.tensordot(self.weights, logits, 1)

    def used(self) -> Ints | None:
        columns = [member.used() for member in self.members]
        known = [each for each in columns if each is not None]
        return np.unique(np.concatenate(known)) if len(known) == len(columns) else None

    @property
    def ratios(self) -> Ints:
        """The pairs of columns whose ratios the members read."""
        first = (member.steps[0] for member in self.members if isinstance(member, Chain))
        pairs = [step.pairs for step in first if isinstance(step, WithRatios)]
        return np.unique(np.vstack([NO_PAIRS, *pairs]), axis=0)


@dataclass(frozen=True, eq=False)
class Clipped(Transform, kind="clipped"):
    """x, but no farther from 0 than ``limit``."""

    limit: float

    def apply(self, X: Floats) -> Floats:
        return X.clip(-self.limit, self.limit)

    def sources(self, outputs: Ints | None) -> Ints | None:
        return outputs


@dataclass(frozen=True, eq=False)
class Folded(Transform, kind="folded"):
    """x, followed by |x|."""

    def apply(self, X: Floats) -> Floats:
        return np.hstack([X, np.abs(X)])


@dataclass(frozen=True, eq=False)
class LogShares(Scorer, kind="log-shares"):
    """ln(share + floor), for a scorer whose scores are shares."""

    scorer: Scorer
    floor: float

    def scores(self, X: Floats) -> Floats:
        return np.asarray(np.log(self.scorer.scores(X) + self.floor))

    def used(self) -> Ints | None:
        return self.scorer.used()
