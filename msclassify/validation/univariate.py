"""Each feature on its own: fold change, AUC, P and q, on subjects and like with like."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

from msclassify.arrays import Floats, Ints, in_blocks, means_by
from msclassify.core.selection.korn import korn_adjusted
from msclassify.core.selection.sam import sam_q
from msclassify.core.solvers.statistics import class_moments
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.permutation import permuted_labels


def univariate_statistics(
    X: Floats,
    design: StudyDesign,
    positive: int | None,
    log_base: float,
    multiplicity: str = "bh",
    seed: int = 0,
    offset: Floats | float = 0.0,
) -> pd.DataFrame:
    """One row a feature. Fold change and AUC set the class ``compared`` against the others.

    That is the positive class; failing one, the second of two, or the highest of several.
    ``log_base`` is the scale of ``X``: 0 if linear, NaN if unknown. An ``offset`` that was added
    before the logarithm is taken out of the fold change.
    """
    X = means_by(X, design.unit)
    stratified = design.stratified
    design = design.take(design.first)
    batch = design.batch * stratified
    means = (np.eye(design.k)[design.y] * design.weights(stratified)[:, None]).T @ X
    if positive is None and design.k > 2:
        compared = means.argmax(axis=0)
    else:
        compared = np.full(X.shape[1], 1 if positive is None else positive)
    own = means[compared, np.arange(X.shape[1])]
    rest = (means.sum(axis=0) - own) / (design.k - 1)

    block = codes(np.where(design.paired, batch.max() + 1 + design.subject, batch))
    with np.errstate(all="ignore"):
        above, below = (m if log_base == 0 else log_base**m - offset for m in (own, rest))
        fold_change = np.where((above > 0) & (below > 0), above / below, np.nan)
        p = _p_values(X, design, block, batch)
    table = {
        "compared": design.classes[compared],
        "difference": own - rest,
        "fold_change": fold_change,
        "auc": in_blocks(partial(_aucs, design.y, batch), X.T, compared),
        "p": p,
        "q": stats.false_discovery_control(p),
    }
    if multiplicity != "bh":
        rng, within = np.random.default_rng([seed, 4]), X - means_by(X, block)[block]
        count, adjust = (200, sam_q) if multiplicity == "sam" else (1000, korn_adjusted)
        blocked = replace(design, batch=batch)
        permutations = np.array([permuted_labels(blocked, rng) for _ in range(count)])
        table[f"q_{multiplicity}"] = adjust(within, design.y, permutations)
    return pd.DataFrame(table)


def _aucs(y: Ints, batch: Ints, features: Floats, compared: Ints) -> Floats:
    X, case = features.T, y[:, None] == compared
    wins, total = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for rows in (batch == number for number in np.unique(batch)):
        n, n1 = rows.sum(), case[rows].sum(axis=0)
        wins += ((stats.rankdata(X[rows], axis=0) * case[rows]).sum(axis=0) - n1 * (n1 + 1) / 2) / n
        total += n1 * (n - n1) / n
    return wins / total


def _p_values(X: Floats, design: StudyDesign, block: Ints, batch: Ints) -> Floats:
    """Welch's t for two plain groups; else F for class, within pairs and batches."""
    if design.k == 2 and block.max() == 0:
        counts, means, squares = class_moments(X, design.y)
        deviations = np.sqrt(squares / (counts - 1)[:, None])
        moments = [each[label] for label in (0, 1) for each in (means, deviations, counts)]
        p = stats.ttest_ind_from_stats(*moments, equal_var=False).pvalue
    else:
        indicator = np.eye(design.k)[design.y]
        mixed = means_by(indicator, block).max(axis=1)[block] < 1
        values, block, indicator = X[mixed], codes(block[mixed]), indicator[mixed]
        nuisance = (indicator, np.eye(batch.max() + 1)[batch[mixed]], values)
        classes, batches, values = (part - means_by(part, block)[block] for part in nuisance)
        without, rank_without = _unexplained(batches, values)
        left, rank = _unexplained(np.column_stack([classes, batches]), values)
        tested, free = rank - rank_without, len(values) - block.max() - 1 - rank
        p = stats.f.sf((without - left) / tested / (left / free), tested, free)
    return np.where(np.isnan(p) | (np.ptp(X, axis=0) == 0), 1.0, p)


def _unexplained(model: Floats, values: Floats) -> tuple[Floats, int]:
    residuals = values - model @ (np.linalg.pinv(model, rcond=1e-8) @ values)
    return (residuals**2).sum(axis=0), int(np.linalg.matrix_rank(model, tol=1e-8))
