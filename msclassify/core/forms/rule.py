"""From a classifier's scores to probabilities and calls."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.core.forms.base import Scorer
from msclassify.record import ADDED, Record

INCONCLUSIVE = "inconclusive"


def compress(scores: Floats, scale: Floats | float) -> Floats:
    """Each class's distance below the best, with the tails drawn in.

    Without this, one wild score (Gaussian rules give many) would flatten a whole calibration.
    """
    return np.asarray(np.arcsinh((scores - scores.max(axis=-1, keepdims=True)) / scale))


def softmax(logits: Floats) -> Floats:
    """Probabilities along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Calibration(Record, kind="calibration"):
    """Log-probabilities, up to a constant, for equally common classes. ``slope`` is positive."""

    scale: float
    slope: float
    bias: Floats

    def logits(self, scores: Floats) -> Floats:
        return self.slope * compress(scores, self.scale) + self.bias


@dataclass(frozen=True, eq=False)
class Rule(Record, kind="rule"):
    """A calibrated classifier. ``priors`` scale the probabilities; ``offset`` moves the calls.

    Of two classes, a sample is inconclusive if the second's lead in log odds lies in ``band``.
    """

    scorer: Scorer
    calibration: Calibration
    priors: Floats
    offset: Floats
    band: Floats | None = field(default=None, metadata=ADDED)

    def decide(self, X: Floats) -> tuple[Floats, Ints]:
        """Each row's class probabilities, and the class called."""
        logits = self.calibration.logits(self.scorer.scores(X))
        return softmax(logits + np.log(self.priors)), (logits + self.offset).argmax(axis=1)

    def inconclusive(self, X: Floats) -> Mask:
        """The rows between the two thresholds."""
        if self.band is None:
            return np.zeros(len(X), dtype=bool)
        lead = np.diff(self.calibration.logits(self.scorer.scores(X)))[:, 0]
        return np.asarray((self.band[0] < lead) & (lead < self.band[1]))

    def statuses(self, X: Floats, no_call_reasons: Sequence[str]) -> Array:
        """For each row "ok", or why it gets no call."""
        own = np.where(self.scorer.abstains(X), "the classifier abstains", "ok")
        own = np.where(self.inconclusive(X), INCONCLUSIVE, own).tolist()
        return np.array([a or b for a, b in zip(no_call_reasons, own, strict=True)], dtype=object)


def either(first: Sequence[str], second: Sequence[str]) -> list[str]:
    """For each sample, the first of two reasons that is not empty."""
    return [one or other for one, other in zip(first, second, strict=True)]
