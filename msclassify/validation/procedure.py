"""The whole selection procedure: choose a chain and a panel size, fit them, and calibrate."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.rule import Calibration, Rule
from msclassify.estimator import Training
from msclassify.validation.batches import decouple
from msclassify.validation.calibration import calibrate, threshold_for
from msclassify.validation.design import StudyDesign
from msclassify.validation.recipe import Recipe, Stage

_INNER_FOLDS = 5
# The best of dozens of noisy losses is mostly luck. So a larger panel must beat a smaller one,
# and another chain the first one listed, by this many standard errors of the difference.
_SIZE_TOLERANCE, _CHAIN_TOLERANCE = 0.25, 1.5
# Nor is it worth more features to raise the right class's probability by less than 1%.
_NEGLIGIBLE = 0.01


@dataclass(frozen=True, eq=False)
class Trial:
    """What the inner loop found, for each candidate (a chain at a panel size)."""

    scores: Floats
    calibrations: list[Calibration]
    losses: Floats
    weights: Floats

    @cached_property
    def loss(self) -> Floats:
        """Mean log loss, with classes weighted equally."""
        return np.asarray(self.losses @ self.weights / self.weights.sum())

    @property
    def information(self) -> float:
        """The share of the uncertainty about the class that the best candidate removes."""
        return float(1 - self.loss.min() / np.log(self.scores.shape[2]))

    def first_good(self, among: Ints, tolerance: float) -> int:
        """The first of these candidates within ``tolerance`` standard errors of their best."""
        best = among[self.loss[among].argmin()]
        excess = self.loss[among] - self.loss[best]
        deviations = self.losses[among] - self.losses[best] - excess[:, None]
        error = np.sqrt(deviations**2 @ self.weights**2) / self.weights.sum()
        return int(among[np.argmax(excess <= np.maximum(tolerance * error, _NEGLIGIBLE))])


@dataclass(frozen=True, eq=False)
class Trained:
    """A rule for every candidate, the best of each chain, and the one chosen."""

    rules: list[Rule]
    best: list[int]
    chosen: int
    trial: Trial

    @property
    def rule(self) -> Rule:
        """The chosen candidate's rule."""
        return self.rules[self.chosen]


@dataclass(frozen=True, eq=False)
class Procedure:
    """Everything that learns from labels. An outer fold and the final model both run ``train``.

    ``target`` is a class and the share of it that must be called correctly. ``priors`` are the
    class shares that probabilities assume; None makes them equal.
    """

    recipes: tuple[Recipe, ...]
    target: tuple[int, float] | None = None
    priors: Floats | None = None

    @property
    def candidates(self) -> list[tuple[str, int | None]]:
        """Each chain's name with each of its panel sizes."""
        return [(recipe.name, size) for recipe in self.recipes for size in recipe.sizes]

    def compare(self, X: Floats, design: StudyDesign, rng: np.random.Generator) -> Trial:
        """Score every candidate on inner folds."""
        smallest = int(design.counts.sum(axis=0).min().round())
        fold = design.folds(int(np.clip(smallest, 2, _INNER_FOLDS)), rng)
        weights = design.weights(design.stratified)
        scores = np.zeros((len(self.candidates), len(design), design.k))
        for number in range(fold.max() + 1):
            held = fold == number
            if not np.bincount(design.y[~held], minlength=design.k).all():
                weights[held] = 0
                continue
            scorers, new = self._fit(X[~held], design.take(~held), design.stratified, rng), X[held]
            scores[:, held] = [scorer.scores(new) for scorer in scorers]
        return Trial(scores, *calibrate(scores, design.y, weights), weights)

    def train(self, X: Floats, design: StudyDesign, rng: np.random.Generator) -> Trained:
        """Compare the candidates, then fit them on all rows."""
        trial = self.compare(X, design, rng)
        priors = np.full(design.k, 1 / design.k) if self.priors is None else self.priors
        rules = [
            Rule(
                scorer, calibration, priors, self._offset(calibration.logits(scores), design, trial)
            )
            for scorer, calibration, scores in zip(
                self._fit(X, design, design.stratified, rng),
                trial.calibrations,
                trial.scores,
                strict=True,
            )
        ]
        names = np.array([name for name, _ in self.candidates])
        best = [
            trial.first_good(np.flatnonzero(names == r.name), _SIZE_TOLERANCE) for r in self.recipes
        ]
        challenger = best[trial.loss[best].argmin()]
        return Trained(
            rules, best, trial.first_good(np.array([best[0], challenger]), _CHAIN_TOLERANCE), trial
        )

    def _fit(
        self, X: Floats, design: StudyDesign, stratified: bool, rng: np.random.Generator
    ) -> list[Scorer]:
        if stratified:
            X = decouple(X, design, rng)
        grouped = len(np.unique(design.subject)) < len(design)
        groups = design.subject if grouped else None
        start = Stage(Training(np.ascontiguousarray(X), design.y, design.classes, groups))
        # Many candidates are poor by design, and permuted labels hold no signal at all. What
        # methods would warn of then shows in the figures.
        with warnings.catch_warnings(action="ignore"):
            return [scorer for recipe in self.recipes for scorer in recipe.fit(start)]

    def _offset(self, logits: Floats, design: StudyDesign, trial: Trial) -> Floats:
        offset = np.zeros(design.k)
        if self.target is not None:
            label, rate = self.target
            lead = logits[:, label] - logits[:, 1 - label]
            offset[label] = -threshold_for(lead, design.y == label, trial.weights, rate)
        return offset
