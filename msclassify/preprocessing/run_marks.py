"""What a run leaves in its spectra that carries no biology: the negative controls."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.preprocessing.alignment import nearest
from msclassify.preprocessing.resampling import width_at

LIGHTEST_ION_MZ = 15.0
"""That of a methyl group. No molecule gives a lighter ion."""
STRETCHES = 16


@dataclass(frozen=True, eq=False)
class RunMarks:
    """A row for each measurement, with NaN for what it does not show. Either may have no columns.

    ``mass_errors`` are in ppm, for each peak that spectra are aligned to. ``below_ions`` is the
    shape of the spectrum below the lightest ions.
    """

    mass_errors: Floats
    below_ions: Floats

    @classmethod
    def none(cls, n_rows: int) -> "RunMarks":
        """For measurements that show nothing of their run."""
        return cls(np.empty((n_rows, 0)), np.empty((n_rows, 0)))

    def take(self, rows: Ints | Mask) -> "RunMarks":
        """Some of the rows."""
        return RunMarks(self.mass_errors[rows], self.below_ions[rows])


def mass_errors(
    peaks: Sequence[Floats], true_mz: Sequence[Floats], reference: Floats, grid: Floats
) -> Floats:
    """How far each spectrum's peaks lay from the ``reference`` masses to which they are aligned."""
    errors = np.full((len(peaks), len(reference)), np.nan, np.float32)
    reach = width_at(reference, grid) / 2
    for row, (table, aligned) in enumerate(zip(peaks, true_mz, strict=True)):
        if len(aligned):
            own = nearest(aligned, reference)
            found = np.abs(aligned[own] - reference) < reach
            errors[row, found] = 1e6 * (table[own[found], 0] / reference[found] - 1)
    return errors


def below_ions(mz: Floats, X: Floats) -> Floats:
    """Each row's means in equal stretches of flight time; no columns unless half have a point.

    They are z-scores within the row, since its gain and level may follow from the sample.
    """
    if not len(mz) or mz.min() >= LIGHTEST_ION_MZ:
        return np.empty((len(X), 0))
    inside = (mz > 0) & (mz < LIGHTEST_ION_MZ)
    stretch = (STRETCHES * np.sqrt(mz[inside] / LIGHTEST_ION_MZ)).astype(np.intp)
    if 2 * len(filled := np.unique(stretch)) < STRETCHES:
        return np.empty((len(X), 0))
    means = np.column_stack([X[:, inside][:, stretch == one].mean(axis=1) for one in filled])
    spread = means.std(axis=1, keepdims=True)
    varies = spread > 1e-9 * np.abs(means).max(axis=1, keepdims=True)
    shape = np.full((len(X), STRETCHES), np.nan)
    shape[:, filled] = (means - means.mean(axis=1, keepdims=True)) / np.where(
        varies, spread, np.nan
    )
    return shape
