"""The default classifier: three kinds of model on one ranking, weighted by their held-out loss.

Picking the best of a few noisy losses is mostly luck. A weighted mean keeps what each model sees.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.lda import linear_discriminant
from msclassify.core.classification.probability import SoftmaxClassifier
from msclassify.core.classification.ridge import ridge_form
from msclassify.core.forms.base import Chain, Columns, Scorer, Standardize
from msclassify.core.forms.blend import Blended, LogShares
from msclassify.core.forms.rule import Calibration, softmax
from msclassify.core.solvers.calibration import calibrate
from msclassify.core.solvers.extra_trees import forest
from msclassify.core.solvers.joint_ranking import STEPS, joint_ranking
from msclassify.core.solvers.ridge import PENALTIES
from msclassify.estimator import Training

_PANEL_MEMBERS, _WIDE_MEMBERS = 3, 2
MIDDLE_SIZE = 120
# The weight that the profile's members have before any loss is known: all panels together, the
# middle size, and all features.
_PROFILE_PRIOR = (0.3, 0.25, 0.45)
# Weights fall as exp(-sharpness x loss x root of n), so the data decide more in a larger study.
_PANEL_SHARPNESS, _PROFILE_SHARPNESS = 2.0, 1.0
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Effort:
    """How many trees a member and a step of the ranking have, and what else is tried."""

    trees: int = 60
    ranking_trees: int = 40
    steps: tuple[int, ...] = STEPS
    penalties: tuple[float, ...] = PENALTIES
    sampled: bool = False


def fit_members(
    data: Training,
    sizes: Sequence[int],
    profile: bool,
    rng: np.random.Generator,
    effort: Effort,
    eligible: Ints | None = None,
) -> list[Scorer]:
    """Three for each panel size: linear, two-sided and trees. Then the ``profile``'s own four.

    If only some columns are ``eligible`` for a panel, the others rank last.
    """
    scale = Standardize.of(data.X)
    data = data.with_features(scale.apply(data.X))
    smallest = max((step for step in effort.steps if step <= min(sizes)), default=0)
    steps = [step for step in effort.steps if step >= smallest]
    X = data.X if eligible is None else data.X.take(eligible, axis=1)
    order = joint_ranking(X, data.y, rng, steps, effort.ranking_trees)
    if eligible is not None:
        order = np.r_[eligible[order], np.setdiff1d(np.arange(data.X.shape[1]), eligible)]

    def on_best(size: int, wide: bool) -> list[Scorer]:
        columns, times = np.sort(order[:size]), 2 if wide else 1
        part = data.with_features(data.X.take(columns, axis=1)) if size < len(order) else data
        tries = round(times * len(columns) ** 0.5)
        forms = [
            *([] if wide else [linear_discriminant(part, None, "equal")]),
            ridge_form(part, not wide, effort.penalties),
            LogShares(
                forest(part.X, part.y, times * effort.trees, tries, rng, effort.sampled)[0],
                0.1 / data.k,
            ),
        ]
        first = (Columns(columns), Standardize(scale.centre[columns], scale.scale[columns]))
        return [Chain(first, form) for form in forms]

    members = [member for size in sizes for member in on_best(min(size, X.shape[1]), False)]
    if profile:
        members += on_best(MIDDLE_SIZE, True)
        members += on_best(len(order), True) if len(order) > MIDDLE_SIZE else members[-2:]
    return members


def count_members(sizes: Sequence[object], profile: bool) -> int:
    """How many ``fit_members`` gives."""
    return _PANEL_MEMBERS * len(sizes) + 2 * _WIDE_MEMBERS * profile


@dataclass(frozen=True, eq=False)
class Mixing:
    """``weights`` has a row for each panel size and then the profile, and a column a member.

    ``scores`` are those blends' held-out scores.
    """

    calibrations: list[Calibration]
    weights: Floats
    scores: Floats

    @classmethod
    def of(cls, scores: Floats, y: Ints, row_weights: Floats, profile: bool) -> "Mixing":
        """From the members' held-out ``scores``. Each panel takes in the next smaller one."""
        calibrations, losses = calibrate(scores, y, row_weights)
        loss = losses @ row_weights / row_weights.sum()
        n = row_weights.sum() ** 2 / (row_weights**2).sum()
        in_panels = len(scores) - count_members((), profile)
        size = np.arange(len(scores)) // _PANEL_MEMBERS
        priors = [(s - 1 <= size) & (size <= s) for s in range(in_panels // _PANEL_MEMBERS)]
        sharpness = [_PANEL_SHARPNESS] * len(priors)
        if profile:
            counts = (in_panels, _WIDE_MEMBERS, _WIDE_MEMBERS)
            priors.append(np.repeat(np.divide(_PROFILE_PRIOR, counts), counts))
            sharpness.append(_PROFILE_SHARPNESS)
        with np.errstate(divide="ignore"):
            weights = softmax(
                np.log(np.array(priors, dtype=float)) - np.outer(sharpness, loss) * np.sqrt(n)
            )
        weights[weights < _LEAST_WEIGHT] = 0
        weights /= weights.sum(axis=1, keepdims=True)
        logits = np.array([c.logits(each) for c, each in zip(calibrations, scores, strict=True)])
        return cls(calibrations, weights, np.tensordot(weights, logits, 1))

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

    It standardizes by itself, and weighs its members by ``n_folds`` inner folds. With
    ``n_features=None`` it is the whole-profile model, which adds members on all features.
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
        for train, test in data.splits(self.n_folds, rng):
            members = fit_members(data.take(train), sizes, profile, rng, Effort())
            scores[:, test] = [member.scores(data.X[test]) for member in members]
        mixing = Mixing.of(scores, data.y, 1 / np.bincount(data.y)[data.y], profile)
        return mixing.blends(fit_members(data, sizes, profile, rng, Effort()))[-1]
