"""A two-stage classifier, after Qu et al. (2002)."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from msclassify.core.classification.boosting import BDSFS
from msclassify.core.forms.base import Chain, Columns, Scorer
from msclassify.core.forms.cascade import Stages
from msclassify.estimator import Classifier, Training, frozen
from msclassify.estimator.base import Method


class Cascade(Classifier):
    """One copy of ``estimator`` tells class ``first`` from the rest, and another sorts the rest.

    ``estimator`` is a classifier or chain of this package, by default BDSFS. Make ``first`` the
    class that matters most or differs most; the default is the largest. ``n_features`` is shared
    between the stages, through the last step of ``estimator`` that takes that parameter.
    """

    def __init__(
        self,
        estimator: Classifier | Pipeline | None = None,
        first: str | int | None = None,
        n_features: int | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.first = first
        self.n_features = n_features
        self.random_state = random_state

    def _learn(self, data: Training) -> Stages:
        budget = self.n_features
        if budget is not None and budget < 1:
            raise ValueError(f"n_features must be 1 or more, not {budget}")
        first = int(np.bincount(data.y).argmax()) if self.first is None else data.code(self.first)
        self.first_ = data.classes[first]
        is_first = data.y == first
        others = np.delete(data.classes, first)
        names = np.array([others[0] if data.k == 2 else "rest", self.first_], dtype=object)
        both = Training(data.X, is_first.astype(np.intp), names, data.groups)
        if data.k == 2:
            return Stages(first, self._stage(both, budget), None)
        gate = self._stage(both, budget and (budget + 1) // 2)
        part = data.take(~is_first)
        part = Training(part.X, part.y - (part.y > first), others, part.groups)
        if budget == 1 and (used := gate.used()) is not None and len(used) == 1:
            # The only feature allowed has to serve both stages.
            same = self._stage(part.with_features(part.X[:, used]), 1)
            return Stages(first, gate, Chain((Columns(used),), same))
        return Stages(first, gate, self._stage(part, budget and max(budget // 2, 1)))

    def _stage(self, data: Training, n_features: int | None) -> Scorer:
        estimator = BDSFS() if self.estimator is None else clone(self.estimator)
        is_chain = isinstance(estimator, Pipeline)
        steps: list[Any] = [step for _, step in estimator.steps] if is_chain else [estimator]
        if not all(isinstance(step, Method) for step in steps) or not isinstance(
            steps[-1], Classifier
        ):
            raise ValueError("estimator must be a classifier or chain from msclassify.make")
        sized = [step for step in steps if hasattr(step, "n_features")]
        if n_features and sized:
            sized[-1].n_features = n_features
        for step in steps:
            if hasattr(step, "random_state"):
                step.random_state = self.random_state
            step.learn(data)
            if step is not steps[-1]:
                data = data.with_features(step.form_.apply(data.X))
        return frozen(estimator)
