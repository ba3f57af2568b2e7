"""Whether run order goes with class, and whether drift can account for the difference."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import kruskal, rankdata, t

from msclassify.arrays import Floats, means_by
from msclassify.validation.design import StudyDesign, codes


@dataclass(frozen=True)
class RunOrder:
    """``explained`` is the share of the class difference that drift within classes predicts."""

    p: float
    associated: bool
    explained: float | None = None
    accounts: bool = False


def contrast_scores(train: Floats, design: StudyDesign, test: Floats) -> Floats:
    """Test rows along each class's mean difference from the others, in training SDs.

    A classifier's own score may saturate, which would hide drift within a class. These cannot.
    """
    centre, scale = train.mean(axis=0), train.std(axis=0) + 1e-12
    means = means_by((train - centre) / scale, design.y)
    directions = means - means.mean(axis=0)
    scores = (test - centre) / scale @ directions.T
    return np.asarray(scores / (((train - centre) / scale @ directions.T).std(axis=0) + 1e-12))


def check_run_order(order: Floats, design: StudyDesign, contrasts: Floats) -> RunOrder | None:
    """Judge held-out ``contrasts`` against position in the batch. None if order does not vary."""
    position: Floats = np.zeros(len(design))
    for batch in np.unique(design.batch):
        rows = design.batch == batch
        position[rows] = (rankdata(order[rows]) - 0.5) / rows.sum() - 0.5
    first = np.unique(design.unit, return_index=True)[1]
    position, contrasts = (
        means_by(position[:, None], design.unit)[:, 0],
        means_by(contrasts, design.unit),
    )
    y, batch = design.y[first], codes(design.batch[first])
    if np.ptp(position) == 0:
        return None
    p = float(kruskal(*(position[y == label] for label in np.unique(y))).pvalue)
    if p > 0.05:
        return RunOrder(p, associated=False)

    classes, batches = np.eye(design.k)[y], np.eye(batch.max() + 1)[batch]
    plain = np.column_stack([classes, batches[:, 1:]])
    drifting = np.column_stack([plain, batches * position[:, None], position**2])
    in_time = np.lexsort((position, batch))
    shares, differs, remains = [], [], []
    for r in range(design.k == 2, design.k):
        contrast = (np.arange(design.k) == r) * design.k / (design.k - 1) - 1 / (design.k - 1)
        raw, p_raw = _effect(plain[in_time], contrasts[in_time, r], contrast)
        left, p_left = _effect(drifting[in_time], contrasts[in_time, r], contrast)
        shares.append(float(np.clip(1 - left / raw, 0, 1)) if raw > 0 else 1.0)
        differs.append(p_raw <= 0.1)
        remains.append(p_left * (design.k - (design.k == 2)) <= 0.005)
    explained = float(np.mean(shares))
    accounts = any(differs) and not any(remains) and explained >= 1 / 3
    return RunOrder(p, True, explained, accounts)


def _effect(model: Floats, score: Floats, contrast: Floats) -> tuple[float, float]:
    """A contrast of the first coefficients, and its one-sided P-value.

    Drift that wanders leaves neighbouring residuals alike, which widens the error.
    """
    inverse = np.linalg.pinv(model)
    residual = score - model @ (inverse @ score)
    weights = contrast @ inverse[: len(contrast)]
    freedom = max(len(score) - np.linalg.matrix_rank(model), 1)
    squares = residual @ residual + 1e-24
    alike = np.clip((residual[1:] @ residual[:-1]) / squares + len(contrast) / len(score), 0, 0.9)
    error = np.sqrt(squares / freedom * (weights @ weights) * (1 + alike) / (1 - alike))
    return float(weights @ score), float(t.sf(weights @ score / error, freedom))
