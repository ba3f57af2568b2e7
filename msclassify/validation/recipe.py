"""A chain of methods, fitted for every panel size at the cost of one ranking."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from math import log2
from typing import Any

import numpy as np
from sklearn.base import clone

from msclassify.arrays import Floats, Ints
from msclassify.core.catalogue import entries, make
from msclassify.core.classification.blend_members import Relations
from msclassify.core.forms.base import Chain, Columns, Scorer, Standardize, Transform
from msclassify.errors import InputError
from msclassify.estimator import Classifier, Selector, Training
from msclassify.validation.trial import Combined, Trial

DEFAULT_CHAINS = ("blend", "roc+lda", "umsa-rank+umsa", "roc+bdsfs", "roc+cart")
MOST_GRAM_ROWS = 1500
"""The SVM and UMSA learn from about this many samples at most, which bounds time and memory."""
SIZE_TOLERANCE = 0.25
"""A larger panel must beat a smaller one by this many standard errors of the difference."""
_SIZES = (1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 500)


@dataclass(frozen=True, eq=False)
class Step:
    """An unfitted estimator, and the parameters that the user fixed."""

    name: str
    estimator: Any
    scaled: bool
    fixed: frozenset[str]


class Stage:
    """Training data after some steps. It remembers fits, so that chains share common beginnings.

    A panel is chosen from the ``eligible`` columns, if only some are.
    """

    def __init__(
        self, data: Training, steps: tuple[Transform, ...] = (), scaled: bool = False
    ) -> None:
        self.data, self.steps, self.scaled = data, steps, scaled
        self.suggested: dict[str, Any] = {}
        self.eligible: Ints | None = None
        self.relations = Relations()
        self._standardized: Stage | None = None
        self._narrowed: Stage | None = None
        self._fits: dict[tuple[str, int | None], Any] = {}

    @property
    def for_a_panel(self) -> "Stage":
        """With only those columns. Were it to keep itself, only the collector could free it."""
        if self.eligible is None:
            return self
        self._narrowed = self._narrowed or self.then(Columns(self.eligible))
        return self._narrowed

    def ready_for(self, step: Step) -> "Stage":
        """Standardized, if the step wants that and nothing has set the scale yet."""
        if self.scaled or not step.scaled:
            return self
        self._standardized = self._standardized or self.then(Standardize.of(self.data.X))
        return self._standardized

    def fit(self, step: Step, n_features: int | None) -> Any:
        """The step fitted here, with ``n_features`` in place of its own if one is given."""
        if (step.name, n_features) not in self._fits:
            wraps = hasattr(step.estimator, "estimator")
            estimator = clone(step.estimator) if wraps else copy(step.estimator)
            if n_features is not None:
                estimator.n_features = n_features
            # A search's kernel and its parameters only make sense together, and in a classifier.
            if (
                isinstance(estimator, Classifier)
                and self.suggested.keys() <= vars(estimator).keys()
            ):
                for name in self.suggested.keys() - step.fixed:
                    setattr(estimator, name, self.suggested[name])
            data = self.data.thinned(MOST_GRAM_ROWS) if estimator.quadratic else self.data
            self._fits[step.name, n_features] = estimator.learn(data)
        return self._fits[step.name, n_features]

    def then(self, form: Transform) -> "Stage":
        """The next stage. Selection moves ahead of scaling, so a model scales its panel only."""
        steps, last = (*self.steps, form), self.steps[-1] if self.steps else None
        if isinstance(form, Columns) and isinstance(last, Standardize):
            narrowed = Standardize(last.centre[form.columns], last.scale[form.columns])
            steps = (*self.steps[:-1], form, narrowed)
        scaled = self.scaled or not isinstance(form, Columns)
        stage = Stage(self.data.with_features(form.apply(self.data.X)), steps, scaled)
        stage.suggested = self.suggested
        return stage


@dataclass(frozen=True, eq=False)
class Recipe:
    """A chain. Its step number ``sized`` decides the panel, at each of ``sizes``.

    A size of None leaves the panel to the chain itself, up to ``cap`` features.
    """

    name: str
    steps: tuple[Step, ...]
    sized: int | None
    sizes: tuple[int | None, ...]
    cap: int

    @classmethod
    def of(
        cls,
        chain: str,
        k: int,
        max_panel: int = 20,
        parameters: Mapping[str, Mapping[str, Any]] | None = None,
        seed: int = 0,
        tune: bool = True,
    ) -> "Recipe":
        """From names joined by ``+``, for ``k`` classes, with ``parameters`` by method name."""
        listed = entries(chain)
        if listed[-1].kind != "classifier":
            raise InputError(f"the chain {chain!r} must end in a classifier, as in '{chain}+svm'")
        steps = []
        for entry in listed:
            given = (parameters or {}).get(entry.name, {})
            estimator = make(entry.name, **{"random_state": seed, **given})
            steps.append(Step(entry.name, estimator, entry.scaled, frozenset(given)))
        sized = _sized_step(steps) if tune else None
        sizes: tuple[int | None, ...] = (None,)
        if sized is not None and steps[sized].estimator.tunable:
            sizes = (*(size for size in _SIZES if log2(k) <= size < max_panel), max_panel)
        return cls("+".join(entry.name for entry in listed), tuple(steps), sized, sizes, max_panel)

    @property
    def candidates(self) -> list[tuple[str, int | None]]:
        """Its name with each of its panel sizes."""
        return [(self.name, size) for size in self.sizes]

    @property
    def n_fitted(self) -> int:
        """How many scorers ``fit`` gives."""
        return len(self.sizes)

    def combine(self, scores: Floats, y: Ints, weights: Floats) -> Combined:
        """Its candidates, from the held-out scores of what it fits."""
        return Combined(scores)

    def choose(self, trial: Trial, among: Ints, own: Combined) -> int:
        """The best of its ``own`` candidates, which are given smallest first."""
        return trial.first_good(among, SIZE_TOLERANCE)

    def fit(self, start: Stage, final: bool = False) -> list[Scorer]:
        """One scorer for each of ``sizes``. Only the ``final`` fit can end up in a model."""
        try:
            return self._fit(start if self.sized is None else start.for_a_panel, 0)
        except (ValueError, TypeError) as error:
            raise InputError(f"{self.name} cannot be fitted: {error}") from error

    def _fit(self, stage: Stage, position: int) -> list[Scorer]:
        step = self.steps[position]
        stage = stage.ready_for(step)
        sizes = self.sizes if position == self.sized else (None,)
        fitted = stage.fit(step, sizes[-1])
        if isinstance(fitted, Classifier):
            smaller = [
                fitted.shrunk(size) or stage.fit(step, size).form_ for size in sizes[:-1] if size
            ]
            return [Chain(stage.steps, form) for form in (*smaller, fitted.form_)]
        forms = [fitted.form_]
        if position == self.sized:
            own = min(fitted.n_features_, self.cap)
            forms = [Columns(np.sort(fitted.order_[: size or own])) for size in sizes]
        scorers = []
        for form in forms:
            following = stage.then(form)
            following.suggested = getattr(fitted, "suggested_", stage.suggested)
            scorers += self._fit(following, position + 1)
        return scorers


def _sized_step(steps: list[Step]) -> int | None:
    """The last selector; or the classifier, if it selects cheaply or nothing else selects."""
    positions = [i for i, step in enumerate(steps) if isinstance(step.estimator, Selector)]
    classifier = steps[-1].estimator
    if hasattr(classifier, "n_features") and (
        not positions or type(classifier).shrunk is not Classifier.shrunk
    ):
        positions.append(len(steps) - 1)
    return positions[-1] if positions and "n_features" not in steps[positions[-1]].fixed else None
