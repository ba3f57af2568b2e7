"""Whether a panel adds anything to traits, such as age, that go with class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata, t

from msclassify.arrays import Floats, means_by
from msclassify.validation.design import StudyDesign, codes

# Held-out scores share training data, so on noise they vary more than a regression expects.
ADDS_P = 0.01


@dataclass(frozen=True)
class BeyondConfounders:
    """``p`` is for the held-out scores differing by class among subjects alike in ``columns``."""

    columns: list[str]
    p: float
    adds: bool


def check_confounders(
    traits: pd.DataFrame, design: StudyDesign, probabilities: Floats
) -> BeyondConfounders | None:
    """Regress each class's held-out score, as ranks, on class, the traits and any batches."""
    if traits.empty:
        return None
    first = design.first
    y, scores = design.y[first], rankdata(means_by(probabilities, design.unit), axis=0)
    batch = codes(design.batch[first] * design.stratified)
    known = np.column_stack(
        [np.eye(batch.max() + 1)[batch], *(_terms(traits[n].iloc[first]) for n in traits)]
    )
    unexplained = np.eye(design.k)[y], scores
    member, score = (
        part - known @ np.linalg.lstsq(known, part, rcond=1e-9)[0] for part in unexplained
    )
    freedom = len(y) - np.linalg.matrix_rank(known, tol=1e-7) - 1
    tested = [r for r in range(design.k == 2, design.k) if member[:, r] @ member[:, r] > 1e-6]
    p = 1.0
    for r in tested if freedom > 0 else ():
        r2 = (
            member[:, r]
            @ score[:, r]
            / max(np.linalg.norm(member[:, r]) * np.linalg.norm(score[:, r]), 1e-12)
        )
        p = min(
            p, len(tested) * float(t.sf(r2 * np.sqrt(freedom / max(1 - r2**2, 1e-12)), freedom))
        )
    return BeyondConfounders(list(traits), p, p <= ADDS_P)


def _terms(trait: pd.Series) -> Floats:
    """Indicators of categories. For numbers a cubic, as scores need not be linear in age."""
    if not pd.api.types.is_numeric_dtype(trait):
        return np.asarray(pd.get_dummies(trait), dtype=float)
    unknown = trait.isna().to_numpy()
    z = ((trait - trait.mean()) / (trait.std() or 1)).fillna(0).to_numpy()
    return np.column_stack([z, z**2, z**3, unknown])
