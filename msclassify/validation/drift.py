"""Whether run order goes with class, and whether drift can account for the difference."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import kruskal, rankdata, t

from msclassify.arrays import Floats, Ints, means_by
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.random_walk import random_walk_accounts


@dataclass(frozen=True)
class RunOrder:
    """``explained`` is the share of the class difference that drift within classes predicts.

    A study is ``blocked`` if each class is one stretch of the whole run.
    """

    p: float
    associated: bool
    explained: float | None = None
    accounts: bool = False
    blocked: bool = False


def contrast_scores(train: Floats, design: StudyDesign, test: Floats) -> Floats:
    """Test rows along each class's mean difference from the others, in training SDs.

    A classifier's own score may saturate, which would hide drift within a class. These cannot.
    """
    centre, scale = train.mean(axis=0), train.std(axis=0) + 1e-12
    means = means_by((train - centre) / scale, design.y)
    directions = means - means.mean(axis=0)
    scores = (test - centre) / scale @ directions.T
    return np.asarray(scores / (((train - centre) / scale @ directions.T).std(axis=0) + 1e-12))


def runs_p(y: Ints, order: Floats) -> float:
    """P for the class changing so seldom along ``order``: the runs test, by permutation."""
    rng = np.random.default_rng(0)
    in_turn = y[np.lexsort((rng.random(len(y)), order))]
    changes = [
        (np.diff(labels) != 0).sum()
        for labels in (in_turn, *(rng.permutation(y) for _ in range(399)))
    ]
    return float(np.mean(np.array(changes) <= changes[0]))


def blocked_run(order: Floats, design: StudyDesign) -> RunOrder | None:
    """The check's result if each class is one stretch of the run, but for a few out of turn.

    A change in the instrument between the stretches looks just like a marker, and 5% of the
    samples out of turn are too few to tell the two apart.
    """
    classes = sorted(np.unique(design.y), key=lambda label: np.median(order[design.y == label]))
    places, rank = np.unique(order, return_inverse=True)
    # For each place where the stretches might end, the most samples that lie in their own.
    most = np.zeros(len(places) + 1)
    for label in classes:
        own = np.r_[0, np.bincount(rank[design.y == label], minlength=len(places)).cumsum()]
        most = own + np.maximum.accumulate(most - own)
    smallest = min((design.y == label).sum() for label in classes)
    strays = min(0.05 * len(order), 0.1 * smallest * (len(classes) - 1))
    if len(classes) < 2 or len(order) - most[-1] > strays:
        return None
    p = kruskal(*(order[design.y == label] for label in classes)).pvalue
    return RunOrder(float(p), associated=True, blocked=True)


def check_run_order(
    order: Floats, design: StudyDesign, contrasts: Floats, features: Floats | None = None
) -> RunOrder | None:
    """Judge held-out ``contrasts`` against position in the batch. None if order does not vary.

    If the contrasts were fitted to these samples' classes, ``features`` has what they were made of.

    An order goes with class if one class tends to come earlier (Kruskal-Wallis), or the class
    changes too seldom (the runs test). Smooth drift then accounts for the difference if a
    quadratic along the run predicts a third of it, or leaves neighbours alike, and what remains is
    not clear. Where order goes clearly with class, a random walk is tried too.
    """
    if (blocked := blocked_run(order, design)) is not None:
        return blocked
    position: Floats = np.zeros(len(design))
    for batch in np.unique(design.batch):
        rows = design.batch == batch
        position[rows] = (rankdata(order[rows]) - 0.5) / rows.sum() - 0.5
    first = design.first
    position, contrasts = (
        means_by(position[:, None], design.unit)[:, 0],
        means_by(contrasts, design.unit),
    )
    y, batch = design.y[first], codes(design.batch[first])
    if np.ptp(position) == 0:
        return None
    p = float(kruskal(*(position[y == label] for label in np.unique(y))).pvalue)
    # A few long stretches of each class can balance in position, yet not in a drift that wanders.
    if (few_changes := runs_p(y, batch + position)) <= 0.01:
        p = min(p, few_changes)
    if p > 0.05:
        return RunOrder(p, associated=False)

    classes, batches = np.eye(design.k)[y], np.eye(batch.max() + 1)[batch]
    plain = np.column_stack([classes, batches[:, 1:]])
    drifting = np.column_stack([plain, batches * position[:, None], position**2])
    in_time = np.lexsort((position, batch))
    shares, differs, remains, wanders = [], [], [], []
    for r in range(design.k == 2, design.k):
        contrast = (np.arange(design.k) == r) * design.k / (design.k - 1) - 1 / (design.k - 1)
        raw, p_raw, alike = _effect(plain[in_time], contrasts[in_time, r], contrast)
        left, p_left, _ = _effect(drifting[in_time], contrasts[in_time, r], contrast)
        shares.append(float(np.clip(1 - left / raw, 0, 1)) if raw > 0 else 1.0)
        wanders.append(alike * np.sqrt(len(y)) > 2.5)
        differs.append(p_raw <= 0.1)
        remains.append(p_left * (design.k - (design.k == 2)) <= 0.005)
    explained = float(np.mean(shares))
    accounts = any(differs) and not any(remains) and (explained >= 1 / 3 or any(wanders))
    if any(differs) and not accounts and p <= 0.01:
        values = contrasts if features is None else means_by(features, design.unit)
        accounts = random_walk_accounts(values[in_time], y[in_time], batch[in_time])
    return RunOrder(p, True, explained, accounts)


def _effect(model: Floats, score: Floats, contrast: Floats) -> tuple[float, float, float]:
    """A contrast of the first coefficients, its one-sided P, and the residuals' autocorrelation.

    Drift that wanders leaves neighbouring residuals alike, which widens the error.
    """
    inverse = np.linalg.pinv(model)
    residual = score - model @ (inverse @ score)
    weights = contrast @ inverse[: len(contrast)]
    freedom = max(len(score) - np.linalg.matrix_rank(model), 1)
    squares = residual @ residual + 1e-24
    alike = np.clip((residual[1:] @ residual[:-1]) / squares + len(contrast) / len(score), 0, 0.9)
    error = np.sqrt(squares / freedom * (weights @ weights) * (1 + alike) / (1 - alike))
    return float(weights @ score), float(t.sf(weights @ score / error, freedom)), float(alike)
