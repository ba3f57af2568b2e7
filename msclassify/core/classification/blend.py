"""The default classifier: three kinds of model on one ranking, weighted by their held-out loss.

Picking the best of a few noisy losses is mostly luck. A weighted mean keeps what each model sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.blend_members import (
    PANEL_MEMBERS,
    Effort,
    Relations,
    count_members,
    fit_members,
)
from msclassify.core.classification.probability import SoftmaxClassifier
from msclassify.core.forms.base import Scorer
from msclassify.core.forms.blend import Blended
from msclassify.core.forms.rule import Calibration, softmax
from msclassify.core.solvers.calibration import calibrate
from msclassify.core.solvers.ratios import partners
from msclassify.estimator import Training

# The weight that the profile's members have before any loss is known: all panels together, all
# features, and the middle size.
_PROFILE_PRIOR = (0.3, 0.45, 0.25)
# Weights fall as exp(-sharpness x loss x root of n), so the data decide more in a larger study.
_PANEL_SHARPNESS, _PROFILE_SHARPNESS = 2.0, 1.5
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True, eq=False)
class Mixing:
    """``weights`` has a row for each panel size and then the profile, and a column a member.

    ``scores`` are those blends' held-out scores. ``ridge_losses`` are each sample's under the ridge
    on all features.
    """

    calibrations: list[Calibration]
    weights: Floats
    scores: Floats
    ridge_losses: Floats

    @classmethod
    def of(cls, scores: Floats, y: Ints, row_weights: Floats, profile: bool) -> "Mixing":
        """From the members' held-out ``scores``. Each panel takes in the next smaller one."""
        calibrations, losses = calibrate(scores, y, row_weights)
        loss = losses @ row_weights / row_weights.sum()
        n = row_weights.sum() ** 2 / (row_weights**2).sum()
        in_panels = len(scores) - count_members((), profile)
        size = np.arange(len(scores)) // PANEL_MEMBERS
        priors = [(s - 1 <= size) & (size <= s) for s in range(in_panels // PANEL_MEMBERS)]
        sharpness = [_PANEL_SHARPNESS] * len(priors)
        if profile:
            counts = (in_panels, 2, 2)
            priors.append(np.repeat(np.divide(_PROFILE_PRIOR, counts), counts))
            sharpness.append(_PROFILE_SHARPNESS)
        with np.errstate(divide="ignore"):
            weights = softmax(
                np.log(np.array(priors, dtype=float)) - np.outer(sharpness, loss) * np.sqrt(n)
            )
        weights[weights < _LEAST_WEIGHT] = 0
        weights /= weights.sum(axis=1, keepdims=True)
        logits = np.array([c.logits(each) for c, each in zip(calibrations, scores, strict=True)])
        return cls(calibrations, weights, np.tensordot(weights, logits, 1), losses[in_panels])

    def blends(self, members: Sequence[Scorer]) -> list[Scorer]:
        """One for each row of ``weights``."""
        return [
            Blended(
                tuple(members[i] for i in used),
                tuple(self.calibrations[i] for i in used),
                row[used],
            )
            for row in self.weights
            for used in [np.flatnonzero(row).tolist()]
        ]


class Blend(SoftmaxClassifier):
    """LDA, a two-sided ridge and extra trees on the best ``n_features`` of a joint ranking.

    It standardizes by itself, tries differences of features that vary together, and weighs its
    members by ``n_folds`` inner folds. With ``n_features=None`` it is the whole-profile model,
    which adds members on all features.
    """

    def __init__(
        self, n_features: int | None = 20, n_folds: int = 5, random_state: int | None = 0
    ) -> None:
        self.n_features = n_features
        self.n_folds = n_folds
        self.random_state = random_state

    def _learn(self, data: Training) -> Scorer:
        if (self.n_features is not None and self.n_features < 1) or self.n_folds < 2:
            raise ValueError("n_features must be 1 or more, and n_folds 2 or more")
        rng, profile = np.random.default_rng(self.random_state), self.n_features is None
        sizes = (
            (3, 8, 20)
            if self.n_features is None
            else (-(-3 * self.n_features // 5), self.n_features)
        )
        scores = np.zeros((count_members(sizes, profile), len(data.y), data.k))
        relations = Relations(pairs=partners(data.X))
        for train, test in data.splits(self.n_folds, rng):
            members = fit_members(data.take(train), relations, sizes, profile, rng, Effort())
            scores[:, test] = [member.scores(data.X[test]) for member in members]
        mixing = Mixing.of(scores, data.y, 1 / np.bincount(data.y)[data.y], profile)
        return mixing.blends(fit_members(data, relations, sizes, profile, rng, Effort()))[-1]
