"""Whether a sample resembles anything in training."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats
from msclassify.record import Record

_LEAST_LIMIT = 0.1
_MOST_PROTOTYPES = 500


@dataclass(frozen=True)
class Novelty(Record, kind="novelty"):
    """Mean profiles of the groups seen in training, and how far from one a sample may lie.

    A profile gives each common peak's share of the signal. Distance is 1 minus the overlap
    sum(sqrt(p q)), the squared Hellinger distance: 0 for equal profiles, 1 for no peak in common.
    Signal outside the common peaks overlaps with nothing.
    """

    prototypes: Floats
    limit: float

    def distance(self, profiles: Floats) -> Floats:
        """The distance of each profile from its nearest prototype."""
        overlap = np.einsum("sp,kp->sk", np.sqrt(profiles), np.sqrt(self.prototypes))
        distance: Floats = 1 - overlap.max(axis=1)
        return distance


def fit_novelty(profiles: Floats) -> Novelty:
    """Cover the training samples with prototypes, so that a rare class gets its own."""
    roots = np.sqrt(profiles)
    limit = _LEAST_LIMIT
    if len(roots) > 2:
        overlap = roots[:: -(-len(roots) // 200)] @ roots.T
        neighbour = 1 - np.partition(overlap, -2, axis=1)[:, -2]
        limit = float(np.clip(2 * np.quantile(neighbour, 0.9), limit, 0.6))
    # Farthest-first traversal (Gonzalez 1985), from the mean profile.
    distance = 1 - roots @ np.sqrt(profiles.mean(axis=0))
    group = np.zeros(len(roots), dtype=int)
    for number in range(1, _MOST_PROTOTYPES):
        farthest = distance.argmax()
        if distance[farthest] <= 0.7 * limit:
            break
        to_new = 1 - roots @ roots[farthest]
        to_new[farthest] = 0
        group[to_new < distance] = number
        distance = np.minimum(distance, to_new)
    return Novelty(np.array([profiles[group == k].mean(axis=0) for k in np.unique(group)]), limit)
