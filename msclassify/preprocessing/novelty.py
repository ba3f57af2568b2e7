"""Whether a sample resembles anything in training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.alignment import nearest
from msclassify.preprocessing.quantification import Windows
from msclassify.record import Record

STRETCHES = 128
_BATCH_ALLOWANCE = 0.08  # as if each peak changed by a factor with a spread of 2.2
_MOST_PROTOTYPES = 500


@dataclass(frozen=True)
class Novelty(Record, kind="novelty"):
    """Mean profiles of the groups seen in training, and how far from one a sample may lie.

    Distance is 1 minus the overlap sum(sqrt(p q)), the squared Hellinger distance: 0 for equal
    profiles, and 1 for those with no peak in common.
    """

    prototypes: Floats
    limit: float

    def distance(self, profiles: Floats) -> Floats:
        """The distance of each profile from its nearest prototype."""
        overlap = np.einsum("sp,kp->sk", np.sqrt(profiles), np.sqrt(self.prototypes))
        distance: Floats = 1 - overlap.max(axis=1)
        return distance


def whole_profiles(
    common: Windows, means: Floats, true_mz: Sequence[Floats], peaks: Sequence[Floats], grid: Floats
) -> Floats:
    """Each spectrum's signal as shares: of each common peak, then of all others by stretch of m/z.

    ``means`` are measured in the ``common`` windows; ``true_mz`` are the aligned ``peaks``.
    """
    mz, height = np.concatenate(true_mz), np.concatenate(peaks)[:, 1]
    closest = nearest(common.mz, mz)
    unlisted = np.abs(mz - common.mz[closest]) > common.width_da[closest]
    row = np.repeat(np.arange(len(peaks)), [len(table) for table in peaks])
    cell = row * STRETCHES + grid.searchsorted(mz) * STRETCHES // (len(grid) + 1)
    # A Gaussian's mean over its width is 0.81 of its height.
    others = np.bincount(cell, 0.81 * height * unlisted, len(peaks) * STRETCHES)
    # The floor keeps the square root from magnifying noise.
    listed = np.maximum(means, 0) + 3 * common.noise
    signal = np.hstack([listed, others.reshape(-1, STRETCHES) + common.noise.mean()])
    profiles: Floats = signal / signal.sum(axis=1, keepdims=True)
    return profiles


def fit_novelty(profiles: Floats, limit: float | None = None) -> Novelty:
    """Cover the training samples with prototypes, so that a rare class gets its own."""
    roots = np.sqrt(profiles)
    limit = limit or _limit(roots)
    # Farthest-first traversal (Gonzalez 1985), from the mean profile.
    distance = 1 - roots @ np.sqrt(profiles.mean(axis=0))
    group = np.zeros(len(roots), dtype=int)
    for number in range(1, _MOST_PROTOTYPES):
        farthest = distance.argmax()
        if distance[farthest] <= 0.5 * limit:
            break
        to_new = 1 - roots @ roots[farthest]
        to_new[farthest] = 0
        group[to_new < distance] = number
        distance = np.minimum(distance, to_new)
    return Novelty(np.array([profiles[group == k].mean(axis=0) for k in np.unique(group)]), limit)


def _limit(roots: Floats) -> float:
    """Well beyond the usual distance from a training sample to its nearest neighbour."""
    if len(roots) < 8:  # too few to show how samples vary
        return 2 * _BATCH_ALLOWANCE
    overlap = roots[:: -(-len(roots) // 200)] @ roots.T
    neighbour = 1 - np.partition(overlap, -2, axis=1)[:, -2]
    usual, far = np.quantile(neighbour, [0.75, 0.9], method="lower")
    return float(max(min(max(4 * usual, 2.5 * far), far + _BATCH_ALLOWANCE), 0.005))
