"""A user's own scikit-learn classifier or pipeline, validated like any chain."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from msclassify.arrays import Array, Floats, Ints
from msclassify.core.catalogue import OWN
from msclassify.core.forms.base import Chain, Columns, Reordered, Scorer, Standardize, Transform
from msclassify.core.forms.linear import Axes, Linear
from msclassify.errors import InputError
from msclassify.estimator import Training
from msclassify.validation.recipe import Recipe, Stage


@dataclass(frozen=True, eq=False)
class Unstorable(Scorer):
    """Fitted steps that only scikit-learn can run. ``order`` finds our classes among theirs."""

    steps: list[Any]
    order: Ints

    def scores(self, X: Floats) -> Floats:
        *transformers, classifier = self.steps
        if not len(X):
            return np.empty((0, len(self.order)))
        for step in transformers:
            X = step.transform(X)
        if hasattr(classifier, "decision_function"):
            scores = np.asarray(classifier.decision_function(X), dtype=float)
            scores = np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
        elif hasattr(classifier, "predict_proba"):
            # The floor keeps a class that got no vote from being infinitely unlikely.
            scores = np.log(np.asarray(classifier.predict_proba(X), dtype=float) + 1e-3)
        else:
            scores = (np.asarray(classifier.predict(X))[:, None] == classifier.classes_) * 1.0
        if scores.shape[1] != len(self.order) or not np.isfinite(scores).all():
            raise InputError(f"{type(classifier).__name__} does not give one finite score a class")
        return np.asarray(scores[:, self.order])


@dataclass(frozen=True, eq=False)
class OwnRecipe(Recipe):
    """It gets the features as they are measured, and decides its own panel."""

    estimator: Any

    @classmethod
    def wrapping(cls, estimator: Any, seed: int) -> "OwnRecipe":
        """Randomness that the user left open is seeded, so that the run can be repeated."""
        if isinstance(estimator, type) or not (
            hasattr(estimator, "get_params") and is_classifier(estimator)
        ):
            raise InputError(
                "method must be a chain's name, such as 'roc+svm', or a scikit-learn classifier "
                f"or pipeline such as LogisticRegression(), not {estimator!r}"
            )
        names = [type(step).__name__ for step in _steps(estimator)]
        if "PeakTransformer" in names:
            raise InputError(
                "leave the PeakTransformer out of method: msclassify learns the peak list inside "
                "each fold by itself"
            )
        estimator = clone(estimator)
        open_seeds = [
            name
            for name, value in estimator.get_params().items()
            if name.endswith("random_state") and value is None
        ]
        estimator.set_params(**dict.fromkeys(open_seeds, seed))
        return cls(OWN + "+".join(names), (), None, (None,), 0, estimator)

    def _fit(self, stage: Stage, position: int) -> list[Scorer]:
        data, labels = stage.data, _as_given(stage.data.classes)
        fitted = clone(self.estimator)
        fitted.fit(data.X.copy(), labels[data.y], **_with_groups(fitted, data))
        known = list(fitted.classes_)
        order = np.array([known.index(label) for label in labels])
        return [_as_forms(_steps(fitted), order, data.X[:20])]


def _steps(estimator: Any) -> list[Any]:
    estimator = getattr(estimator, "best_estimator_", estimator)
    if not isinstance(estimator, Pipeline):
        return [estimator]
    steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    return [inner for step in steps for inner in _steps(step)]


def _as_given(classes: Array) -> Array:
    """Whole numbers are numbers again, so that ``class_weight={1: 5}`` finds its class."""
    names = [str(name) for name in classes]
    whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
    return np.array(list(map(int, names)) if whole else names)


def _with_groups(estimator: Any, data: Training) -> dict[str, Ints]:
    """The subjects, for each step that makes splits of its own."""
    groups = np.arange(len(data.y)) if data.groups is None else data.groups
    if isinstance(estimator, Pipeline):
        return {
            f"{name}__{key}": groups
            for name, step in estimator.steps
            if hasattr(step, "fit")
            for key in _with_groups(step, data)
        }
    searches = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    return {"groups": groups} if searches or has_fit_parameter(estimator, "groups") else {}


def _as_forms(steps: list[Any], order: Ints, X: Floats) -> Chain:
    """Each step as plain arrays, for as long as those give on ``X`` just what the step gives."""
    forms: list[Transform] = []
    while len(steps) > 1 and (form := _transform(steps[0])) is not None:
        if not _same(form.apply(X), X := steps[0].transform(X.copy())):
            break
        forms.append(form)
        steps = steps[1:]
    rest = Unstorable(steps, order)
    if len(steps) == 1 and (scorer := _scorer(steps[0], order)) is not None:
        ours, theirs = scorer.scores(X), rest.scores(X)
        if _same(ours - ours[:, :1], theirs - theirs[:, :1]):
            return Chain(tuple(forms), scorer)
    return Chain(tuple(forms), rest)


def _same(ours: Floats, theirs: Any) -> bool:
    return np.shape(theirs) == ours.shape and np.allclose(ours, theirs, rtol=1e-7, atol=1e-9)


def _transform(step: Any) -> Transform | None:
    if isinstance(form := getattr(step, "form_", None), Transform):
        return form
    if isinstance(step, SelectorMixin):
        return Columns(step.get_support(indices=True))
    if isinstance(step, StandardScaler):
        ones = np.ones(step.n_features_in_)
        return Standardize(
            step.mean_ if step.with_mean else 0 * ones, step.scale_ if step.with_std else ones
        )
    if isinstance(step, PCA):
        scale = np.sqrt(step.explained_variance_) if step.whiten else 1.0
        return Axes(step.mean_, step.components_.T / scale)
    return None


def _scorer(step: Any, order: Ints) -> Scorer | None:
    if isinstance(form := getattr(step, "form_", None), Scorer):
        in_order = (order == np.arange(len(order))).all()
        return form if in_order else Reordered(form, order)
    weights = getattr(step, "coef_", None)
    if not isinstance(weights, np.ndarray) or not hasattr(step, "intercept_"):
        return None
    weights = np.atleast_2d(weights)
    bias = np.broadcast_to(step.intercept_, len(weights)).astype(float)
    linear = Linear.binary(weights[0], bias[0]) if len(weights) == 1 else Linear(weights.T, bias)
    if linear.weights.shape[1] != len(order):
        return None
    return Linear(linear.weights[:, order], linear.bias[order])
