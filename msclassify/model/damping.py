"""Which differences between profiles are noise, as replicates show it."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.core.forms.damping import Damping, replicate_deviations

_MOST_AXES = 256
_SHRINKAGE = 0.5  # the noise that all directions are taken to have, over the mean of those seen


@dataclass(frozen=True, eq=False)
class Replicated:
    """Measurements ``X``. The codes ``sample`` and ``entry`` ascend."""

    X: Floats
    sample: Ints
    entry: Ints

    def __getitem__(self, rows: Mask) -> "Replicated":
        return Replicated(self.X[rows], self.sample[rows], self.entry[rows])


def fit_damping(known: Replicated) -> Damping:
    """By the differences within entries."""
    _, first, sample = np.unique(known.sample, return_index=True, return_inverse=True)
    # A sample's mean has less of the noise between its spectra than each of them has.
    parts = [
        0.5 * replicate_deviations(known.X, sample),
        replicate_deviations(means_by(known.X, sample), known.entry[first]),
    ]
    return Damping.of(np.concatenate(parts, dtype=np.float32), _SHRINKAGE, _MOST_AXES)
