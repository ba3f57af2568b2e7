"""Two scorers in sequence: one class against the rest, then the rest."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.core.forms.base import Scorer


@dataclass(frozen=True, eq=False)
class Stages(Scorer, kind="cascade"):
    """``gate`` scores the rest, then class ``first``. ``rest`` scores the others, if several.

    A class's score is its narrowest lead at the stages that it has to win.
    """

    first: int
    gate: Scorer
    rest: Scorer | None

    def scores(self, X: Floats) -> Floats:
        lead = self._lead(X)
        others = -lead[:, None]
        if self.rest is not None:
            scores = self.rest.scores(X)
            second, top = np.sort(scores, axis=1).T[-2:, :, None]
            others = np.minimum(others, scores - np.where(scores == top, second, top))
        return np.insert(others, self.first, lead, axis=1)

    def abstains(self, X: Floats) -> Mask:
        unsure = self.gate.abstains(X)
        if self.rest is None:
            return unsure
        return unsure | ((self._lead(X) <= 0) & self.rest.abstains(X))

    def used(self) -> Ints | None:
        gate = self.gate.used()
        rest = gate if self.rest is None else self.rest.used()
        if gate is None or rest is None:
            return None
        return np.concatenate([gate, rest[~np.isin(rest, gate)]])

    def _lead(self, X: Floats) -> Floats:
        scores = self.gate.scores(X)
        return scores[:, 1] - scores[:, 0]
