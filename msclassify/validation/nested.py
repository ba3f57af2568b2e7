"""The outer loop. Each fold does what ``discover`` followed by ``predict`` does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify import progress
from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.core.forms.resemblance import Resemblance
from msclassify.core.forms.rule import Rule, either
from msclassify.parallel import Workers
from msclassify.validation.covariates import with_covariates
from msclassify.validation.design import StudyDesign
from msclassify.validation.drift import contrast_scores
from msclassify.validation.features import Features, FeatureSource
from msclassify.validation.held_out import HeldOut
from msclassify.validation.procedure import Procedure, Trained
from msclassify.validation.resemblance import fit_resemblance
from msclassify.validation.splits import Split


@dataclass(frozen=True, eq=False)
class Fold:
    """One split's held-out results. ``probabilities`` and ``calls`` hold every candidate's."""

    split: Split
    probabilities: Floats
    calls: Ints
    best: list[int]
    chosen: int
    status: Array
    inconclusive: Mask
    panel: pd.DataFrame
    contrasts: Floats
    covariates: dict[str, Floats]
    growth: float


@dataclass(frozen=True, eq=False)
class Analysis:
    """What there is to learn from, and how."""

    source: FeatureSource
    design: StudyDesign
    procedure: Procedure
    covariates: pd.DataFrame | None = None

    def train(self, split: Split) -> tuple[Features, Trained]:
        """Fit everything on the split's training rows."""
        features = self.source.features(split.train, split.test)
        rows = features.to_learn_from(self.design.take(split.train))
        return features, self.procedure.on(features).train(*rows, np.random.default_rng(split.seed))

    def fold(self, split: Split) -> Fold:
        """Train, and score."""
        return self.score(split, *self.train(split))

    def resemblance(self, split: Split, features: Features) -> Resemblance | None:
        """What tells whether a new sample is like the split's training rows."""
        if (known := features.replication) is None:
            return None
        design = self.design.take(split.train)
        return fit_resemblance(features.train, design, known.noise, known.usual, known.strangers)

    def score(self, split: Split, features: Features, trained: Trained) -> Fold:
        """Apply what was trained to the split's test rows."""
        decisions = [rule.decide(features.test) for rule in trained.rules]
        design, panel = self.design.take(split.train), panel_of(trained.rule, features)
        reasons, extended = features.no_call_reasons, {}
        if features.replication and (resemblance := self.resemblance(split, features)):
            counts, calls = features.replication.counts, decisions[trained.chosen][1]
            reasons = either(reasons, resemblance.reasons(features.test, counts, calls))
        if self.covariates is not None:
            extended = with_covariates(self.covariates, split, design, trained, features)
        return Fold(
            split,
            np.array([probabilities for probabilities, _ in decisions]),
            np.array([calls for _, calls in decisions]),
            trained.best,
            trained.chosen,
            trained.rule.statuses(features.test, reasons),
            np.array([rule.inconclusive(features.test) for rule in trained.rules]),
            features.columns.iloc[panel],
            contrast_scores(features.train[:, panel], design, features.test[:, panel]),
            extended,
            len(self.design) / len(np.unique(split.train)),
        )

    def run(
        self, splits: Sequence[Split], workers: Workers, label: str = "Validating"
    ) -> list[Fold]:
        """Train and score on each split."""
        return list(progress.track(workers.map(self.fold, splits), label, len(splits)))


def panel_of(rule: Rule, features: Features) -> Ints:
    """The columns that a rule reads."""
    used = rule.scorer.used()
    return np.arange(len(features.columns)) if used is None else np.unique(used)


def held_out(folds: Sequence[Fold], candidates: Sequence[int] | int | None = None) -> HeldOut:
    """The predictions of one candidate a fold: by default the one that the fold chose."""
    picks = np.broadcast_to(
        [fold.chosen for fold in folds] if candidates is None else candidates, len(folds)
    )
    sizes = [len(fold.split.test) for fold in folds]
    return HeldOut(
        np.concatenate([fold.split.test for fold in folds]),
        np.repeat([fold.split.repeat for fold in folds], sizes),
        np.repeat(np.arange(len(folds)), sizes),
        np.concatenate([fold.probabilities[pick] for fold, pick in zip(folds, picks, strict=True)]),
        np.concatenate([fold.calls[pick] for fold, pick in zip(folds, picks, strict=True)]),
        float(np.mean([fold.growth for fold in folds])),
        np.concatenate([fold.inconclusive[pick] for fold, pick in zip(folds, picks, strict=True)]),
    )
