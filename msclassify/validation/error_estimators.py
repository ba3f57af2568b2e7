"""Estimators of the balanced error. Each refits the whole procedure, and keeps subjects whole."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import chi

from msclassify.arrays import Floats, Ints
from msclassify.config.discovery import Discovery, Estimator
from msclassify.core.forms.rule import Rule
from msclassify.parallel import Workers
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.features import Features
from msclassify.validation.nested import Analysis, Fold, held_out, panel_of
from msclassify.validation.performance import balanced_accuracy
from msclassify.validation.splits import Split, bootstrap_splits, outer_splits

#: These score a model on rows that it was fitted to, so selection on noise looks like skill.
OPTIMISTIC = ("632", "resubstitution", "bolstered")


@dataclass(frozen=True, eq=False)
class ErrorEstimates:
    """Estimators on one study, sharing the fits that they have in common."""

    analysis: Analysis
    settings: Discovery
    workers: Workers
    bootstraps: int = 200

    def __call__(self, estimator: Estimator) -> float:
        design = self.analysis.design
        if estimator == "resubstitution":
            return self._resubstitution
        if estimator == "bolstered":
            features, rule = self.final
            return bolstered_error(
                rule, features.train, design, panel_of(rule, features), self._rng
            )
        if estimator == "632":
            return 0.368 * self._resubstitution + 0.632 * self._out_of_bag
        if estimator == "632+":
            return error_632_plus(self._resubstitution, self._out_of_bag, 1 - 1 / design.k)
        if estimator == "bias-corrected":
            folds = self._folds("k-fold")
            wrong = np.hstack([fold.calls != design.y[fold.split.test] for fold in folds])
            return bias_corrected_error(
                held_out(folds).mean(wrong.T.astype(float)), design, self._rng
            )
        return self._error(self._folds(estimator))

    @cached_property
    def final(self) -> tuple[Features, Rule]:
        """The fit on all subjects, whose error is what is estimated."""
        rows = np.arange(len(self.analysis.design))
        features, trained = self.analysis.train(Split(rows, rows[:0], 0, (self.settings.seed, 0)))
        return features, trained.rule

    @property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng([self.settings.seed, 7])

    @cached_property
    def _resubstitution(self) -> float:
        (features, rule), design = self.final, self.analysis.design
        return float(
            design.weights(design.stratified)
            @ (rule.decide(features.train)[1] != design.y)
            / design.k
        )

    @cached_property
    def _out_of_bag(self) -> float:
        splits = bootstrap_splits(self.analysis.design, self.bootstraps, self.settings.seed)
        return self._error(self.analysis.run(splits, self.workers, "Bootstrapping"))

    def _folds(self, scheme: Any) -> list[Fold]:
        splits = outer_splits(self.analysis.design, replace(self.settings, validation=scheme))
        return self.analysis.run(splits, self.workers, f"Estimating by {scheme}")

    def _error(self, folds: list[Fold]) -> float:
        return 1 - balanced_accuracy(held_out(folds), self.analysis.design)["estimate"]


def error_632_plus(apparent: float, out_of_bag: float, chance: float) -> float:
    """Efron and Tibshirani (1997): the more a rule overfits, the less its apparent error counts."""
    capped = min(out_of_bag, chance)
    overfit = (capped - apparent) / (chance - apparent) if capped > apparent else 0.0
    plain = 0.368 * apparent + 0.632 * out_of_bag
    return plain + (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)


def bias_corrected_error(wrong: Floats, design: StudyDesign, rng: np.random.Generator) -> float:
    """Tsamardinos et al. (2018). ``wrong`` is each sample's held-out error under each candidate.

    The best candidate on a bootstrap sample of subjects is scored on the subjects not drawn.
    """
    subject, weight = codes(design.subject), design.weights(design.stratified)
    n, errors = subject.max() + 1, []
    for _ in range(1000):
        drawn = np.bincount(rng.integers(n, size=n), minlength=n)[subject]
        parts = [weight * drawn, weight * (drawn == 0)]
        totals = [np.bincount(design.y, part, design.k) for part in parts]
        inside, outside = (
            part / np.maximum(total, 1e-300)[design.y] @ wrong / max((total > 0).sum(), 1)
            for part, total in zip(parts, totals, strict=True)
        )
        if totals[0].all() and (totals[1] > 0).sum() > 1:
            errors.append(outside[inside.argmin()])
    return float(np.mean(errors))


def bolstered_error(
    rule: Rule, X: Floats, design: StudyDesign, panel: Ints, rng: np.random.Generator
) -> float:
    """Braga-Neto and Dougherty (2004): resubstitution with each sample smeared over the panel."""
    scale = X[:, panel].std(axis=0) + 1e-12
    wrong = np.zeros(len(X))
    for label in range(design.k):
        rows = np.flatnonzero(design.y == label)
        points = X[np.ix_(rows, panel)] / scale
        nearest = np.partition(cdist(points, points), 1, axis=1)[:, 1]
        sigma = nearest.mean() / chi.median(max(len(panel), 1))
        for row in rows:
            cloud = np.tile(X[row], (100, 1))
            cloud[:, panel] += sigma * scale * rng.normal(size=(100, len(panel)))
            wrong[row] = np.mean(rule.decide(cloud)[1] != label)
    return float(design.weights(design.stratified) @ wrong / design.k)
