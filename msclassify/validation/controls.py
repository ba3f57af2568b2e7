"""Negative controls: what carries no biology must not tell the classes apart."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import bdtr, chdtrc, ndtr

from msclassify.arrays import Floats, Mask
from msclassify.validation.design import StudyDesign

ControlName: TypeAlias = Literal["calibration", "below_ions"]
CLEAR_P = 0.01
SEPARATING_AUC, SEPARATING_P = 0.9, 0.005
"""Runs 1.8 SDs apart give this AUC. The P is what it costs the power of a sound study."""
_SHARED = 0.6
"""A peak is shared if it is found in this part of every class."""


@dataclass(frozen=True, eq=False)
class Control:
    """``values`` has one for each unit of the design, or NaN.

    ``auc`` is the highest of a class against the rest, and ``p`` is for any difference at all.
    """

    name: ControlName
    values: Floats
    auc: float
    p: float
    differs: bool
    separates: bool


def calibration_control(errors: Floats, design: StudyDesign) -> Control | None:
    """From each sample's mass ``errors``, on the peaks that all classes share.

    A wrong calibration moves all peaks one way. Different molecules that only lie close together,
    and a mutation, do not. So a class's shift counts only if its peaks agree on the direction.
    """
    table = pd.DataFrame(errors).groupby(design.unit).mean()
    y = design.y[design.first]
    table = table.loc[:, table.notna().groupby(y).mean().min() >= _SHARED]
    if 2.0 ** (1 - table.shape[1]) > CLEAR_P:  # Even if all agreed, that might be chance.
        return None
    by_class = table.groupby(y).mean()
    above = (by_class > by_class.mean()).sum(axis=1).reindex(range(design.k), fill_value=0)
    agree = 2 * bdtr(np.minimum(above, table.shape[1] - above), table.shape[1], 0.5) <= CLEAR_P
    shifts = (table - by_class.mean()).median(axis=1).to_numpy()
    return _judged("calibration", shifts[:, None], design, np.asarray(agree))


def below_ions_control(shapes: Floats, design: StudyDesign) -> Control | None:
    """From each sample's spectrum below the lightest ions: the stretch that differs most."""
    table = pd.DataFrame(shapes).groupby(design.unit).mean().dropna(axis=1, how="all")
    return _judged("below_ions", table.to_numpy(), design, np.ones(design.k, dtype=bool))


def _judged(name: ControlName, X: Floats, design: StudyDesign, counts: Mask) -> Control | None:
    """Rank tests within batches (van Elteren), of the best column and the classes that count."""
    first = design.first
    member, batch = np.eye(design.k)[design.y[first]], design.batch[first]
    lead, pairs, variance = np.zeros((3, design.k, X.shape[1]))
    for one in np.unique(batch):
        ranks, own = pd.DataFrame(X[batch == one]).rank(), member[batch == one].T
        n, inside = ranks.count().to_numpy(), own @ ranks.notna().to_numpy()
        lead += own @ (ranks - (n + 1) / 2).fillna(0).to_numpy() / (n + 1)
        pairs += inside * (n - inside) / (n + 1)
        variance += inside * (n - inside) / (n + 1) / 12
    if not pairs.any():
        return None
    auc = 0.5 + np.abs(lead) / np.maximum(pairs, 1e-12)
    z = counts[:, None] * np.abs(lead) / np.sqrt(np.maximum(variance, 1e-12))
    k, tried = int(pairs.any(axis=1).sum()), X.shape[1]
    overall = (1 - member.mean(axis=0)) @ z**2
    best = int(overall.argmax())
    p = min(float(chdtrc(k - 1, overall[best])) * tried, 1.0)
    alone = 2 * ndtr(-z) * tried * (k if k > 2 else 1)
    separates = bool(((auc >= SEPARATING_AUC) & (alone <= SEPARATING_P)).any())
    return Control(
        name, X[:, best], float(auc[:, best].max()), p, separates or p <= CLEAR_P, separates
    )
