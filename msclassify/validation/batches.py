"""Batches from acquisition days, and training data freed of its tie between batch and class."""

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.validation.design import StudyDesign, codes


def merge_days(days: StudyDesign) -> Ints:
    """Join sparse days (``days.batch``, in time order) to their neighbours.

    Permuting within tiny batches has little power. But where whole days go with a class, joining
    a day of cases to a day of controls would hide the very effect feared, so then only days of a
    single subject are joined.
    """
    least = 2 if days.association_p <= 0.01 else 8
    merged = np.zeros(len(days.counts), dtype=np.intp)
    current, held = 0, 0.0
    for day, size in enumerate(days.counts.sum(axis=1)):
        if held >= least:
            current, held = current + 1, 0.0
        merged[day] = current
        held += size
    if held < least:
        merged[merged == current] = max(current - 1, 0)
    return merged[days.batch]


def decouple(X: Floats, design: StudyDesign, rng: np.random.Generator) -> Floats:
    """Take each batch's effect out of its samples, and deal the effects out evenly over classes.

    Effects are estimated with class in the model, so real differences stay. Putting them back at
    random shows the classifier how much a feature varies between batches: it will meet that in
    new samples, whose batch it is not told.
    """
    batch, indicator = codes(design.batch), np.eye(design.k)[design.y]
    sizes = np.bincount(batch)
    X_means, class_shares = means_by(X, batch), means_by(indicator, batch)
    within, contrast = X - X_means[batch], indicator - class_shares[batch]
    class_effects = np.linalg.pinv(contrast, rcond=1e-8) @ within
    effects = X_means - class_shares @ class_effects
    effects -= sizes @ effects / len(X)

    # Only the part of the effects that exceeds their sampling noise goes back in.
    noise = ((within - contrast @ class_effects) ** 2).sum(axis=0) / max(len(X) - len(sizes) - 1, 1)
    spread = sizes @ effects**2 / max(len(sizes) - 1, 1)
    real = np.sqrt(np.clip(1 - noise / np.maximum(spread, 1e-300), 0, 1))

    dealt, in_order = np.empty_like(batch), np.sort(batch)
    for label in np.unique(design.y):
        rows = rng.permutation(np.flatnonzero(design.y == label))
        dealt[rows] = in_order[((np.arange(len(rows)) + 0.5) * len(X) / len(rows)).astype(int)]
    return np.asarray(X - effects[batch] + real * effects[dealt])
