"""The whole selection procedure: choose a chain and a panel size, fit them, and calibrate."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.core.catalogue import OWN
from msclassify.core.classification.blend_members import Relations
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.rule import Rule
from msclassify.core.solvers.calibration import calibrate, threshold_for
from msclassify.core.solvers.ratios import partners
from msclassify.estimator import Training
from msclassify.validation.batches import decouple
from msclassify.validation.blend_recipe import PROFILE, BlendRecipe
from msclassify.validation.design import StudyDesign
from msclassify.validation.features import Features
from msclassify.validation.recipe import Recipe, Stage
from msclassify.validation.spare_ions import worth_a_place
from msclassify.validation.trial import Trial

INNER_FOLDS, TESTED_FOLDS = 5, 3
CHAIN_TOLERANCE = 1.5
"""The best of some noisy losses is mostly luck. So another chain must beat the first one listed by
this many standard errors of the difference."""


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

    ``targets`` give, for one class or both, the share that must not be called wrongly. ``priors``
    are the class shares that probabilities assume; None makes them equal.
    """

    recipes: tuple[Recipe, ...]
    targets: tuple[tuple[int, float], ...] = ()
    priors: Floats | None = None
    relations: Relations = field(default_factory=Relations)

    @property
    def candidates(self) -> list[tuple[str, int | None]]:
        """Each chain's name with each of its panel sizes."""
        return [candidate for recipe in self.recipes for candidate in recipe.candidates]

    @property
    def profile(self) -> int | None:
        """The candidate that is the whole-profile model, if there is one."""
        return next((i for i, (name, _) in enumerate(self.candidates) if name == PROFILE), None)

    def with_profile(self, wanted: bool) -> "Procedure":
        """With or without the whole-profile model, which comes with the blend."""
        recipes = (
            replace(r, profile=wanted) if isinstance(r, BlendRecipe) else r for r in self.recipes
        )
        return replace(self, recipes=tuple(recipes))

    def on(self, features: Features) -> "Procedure":
        """With what these features' training rows show without labels, for all inner folds."""
        names = features.columns.get("family")
        relations = Relations(None if names is None or names.is_unique else pd.factorize(names)[0])
        if any(isinstance(recipe, BlendRecipe) for recipe in self.recipes):
            noise = features.replication.scatter if features.replication else None
            relations = Relations(relations.family, partners(features.train), noise)
        return replace(self, relations=relations)

    def compare(
        self, X: Floats, design: StudyDesign, rng: np.random.Generator, folds: int = INNER_FOLDS
    ) -> Trial:
        """Score every candidate on inner folds."""
        smallest = int(design.counts.sum(axis=0).min().round())
        fold = design.folds(int(np.clip(smallest, 2, folds)), rng)
        weights = design.weights(design.stratified)
        scores = np.zeros((sum(r.n_fitted for r in self.recipes), len(design), design.k))
        for number in range(fold.max() + 1):
            held = fold == number
            if not np.bincount(design.y[~held], minlength=design.k).all():
                weights[held] = 0
                continue
            fits, new = self._fit(X[~held], design.take(~held), design.stratified, rng), X[held]
            scores[:, held] = [scorer.scores(new) for fitted in fits for scorer in fitted]
        own = np.split(scores, np.cumsum([recipe.n_fitted for recipe in self.recipes])[:-1])
        combined = [
            r.combine(each, design.y, weights) for r, each in zip(self.recipes, own, strict=True)
        ]
        scores = np.concatenate([each.scores for each in combined])
        return Trial(scores, *calibrate(scores, design.y, weights), weights, combined)

    def statistics(self, X: Floats, design: StudyDesign, rng: np.random.Generator) -> list[float]:
        """What the permutation test compares: the best panel's information, and any profile's.

        Where a blend comes first, a lighter one stands for it and the other chains.
        """
        tested, folds = self, INNER_FOLDS
        if isinstance(lead := self.recipes[0], BlendRecipe):
            tested, folds = replace(self, recipes=(lead.for_permutations(),)), TESTED_FOLDS
        information = tested.compare(X, design, rng, folds).information.tolist()
        profile = [] if tested.profile is None else [information.pop(tested.profile)]
        return [max(information), *profile]

    def train(self, X: Floats, design: StudyDesign, rng: np.random.Generator) -> Trained:
        """Compare the candidates, then fit them on all rows."""
        trial = self.compare(X, design, rng)
        fits = self._fit(X, design, design.stratified, rng, final=True)
        scorers = [
            s
            for chain, fitted in zip(trial.chains, fits, strict=True)
            for s in chain.assemble(fitted)
        ]
        priors = np.full(design.k, 1 / design.k) if self.priors is None else self.priors
        rules = [
            Rule(
                scorer,
                calibration,
                priors,
                *self._thresholds(calibration.logits(scores), design, trial),
            )
            for scorer, calibration, scores in zip(
                scorers, trial.calibrations, trial.scores, strict=True
            )
        ]
        names = np.array([name for name, _ in self.candidates])
        best = [
            recipe.choose(trial, np.flatnonzero(names == recipe.name), own)
            for recipe, own in zip(self.recipes, trial.chains, strict=True)
        ]
        # A tree that was pruned to its root has no panel, and wins only if nothing else has one.
        able = [i for i in best if (used := scorers[i].used()) is None or len(used)] or best
        challenger = able[trial.loss[able].argmin()]
        return Trained(
            rules, best, trial.first_good(np.array([able[0], challenger]), CHAIN_TOLERANCE), trial
        )

    def _fit(
        self,
        X: Floats,
        design: StudyDesign,
        stratified: bool,
        rng: np.random.Generator,
        final: bool = False,
    ) -> list[list[Scorer]]:
        if stratified:
            X = decouple(X, design, rng)
        grouped = len(np.unique(design.subject)) < len(design)
        groups = design.subject if grouped else None
        start = Stage(Training(np.ascontiguousarray(X), design.y, design.classes, groups))
        start.relations = self.relations
        if self.relations.family is not None:
            start.eligible = worth_a_place(start.data, self.relations.family)
        # Many candidates are poor by design, and permuted labels hold no signal at all. What
        # methods would warn of then shows in the estimates. Only the user's own must be heard.
        heard = final and self.recipes[0].name.startswith(OWN)
        with warnings.catch_warnings(action=None if heard else "ignore"):
            return [recipe.fit(start, final) for recipe in self.recipes]

    def _thresholds(
        self, logits: Floats, design: StudyDesign, trial: Trial
    ) -> tuple[Floats, Floats | None]:
        """A rule's ``offset`` and ``band``. If one threshold meets both targets, there is none."""
        offset, cuts = np.zeros(design.k), {}
        for label, rate in self.targets:
            lead = logits[:, label] - logits[:, 1 - label]
            cuts[label] = threshold_for(lead, design.y == label, trial.weights, rate)
            offset[label] = -cuts[label]
        if len(cuts) < 2:
            return offset, None
        low, high = cuts[1], -cuts[0]
        if low >= high:
            return np.array([0, -(low + high) / 2]), None
        return np.array([0, -np.clip(0, low, high)]), np.array([low, high])
