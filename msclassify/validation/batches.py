"""Batches from acquisition days, and training data freed of its tie between batch and class."""

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.validation.design import StudyDesign, codes

_LONGEST_PAUSE_DAYS = (14, 90)
"""A pause is long beyond three times the usual one, kept within these limits."""


def merge_days(days: StudyDesign, dates: Floats) -> Ints:
    """Join sparse days to their nearest neighbours. ``dates`` has each batch's, in days, ascending.

    Permuting within tiny batches has little power. But where whole days go with a class, joining
    a day of cases to a day of controls would hide the very effect feared, so then only days of a
    single subject are joined. Nor is a long pause ever bridged.
    """
    least = 2 if days.association_p <= 0.05 else 8
    gaps, sizes = np.diff(dates), days.counts.sum(axis=1)
    longest = np.clip(3 * np.median(gaps), *_LONGEST_PAUSE_DAYS) if len(gaps) else 0
    merged = np.arange(len(dates))
    for length in np.unique(gaps[gaps <= longest]):
        # Among equal gaps, each batch is first filled up in turn; then what is left joins in.
        for looked_at in (1, 2):
            for gap in np.flatnonzero(gaps == length):
                sides = [merged == merged[day] for day in (gap, gap + 1)]
                if min(sizes[side].sum() for side in sides[:looked_at]) < least:
                    merged[sides[1]] = merged[gap]
    return codes(merged)[days.batch]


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
