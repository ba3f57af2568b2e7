"""The reference masses of a cohort that has no calibrants."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.preprocessing.alignment import Landmarks, Reference, knot_mz, warp_peaks
from msclassify.preprocessing.common_peaks import frequent_peaks, peak_counts

_MIN_MATCHES = 4
_FAMILIES = 6


def consensus_reference(marks: Landmarks, grid: Floats, max_shift_ppm: float) -> Reference:
    """The landmarks that recur once the spectra are aligned, at their average observed m/z."""
    error = _family_warps(marks, grid, max_shift_ppm)
    reference = _recurring(marks, error, grid, max_shift_ppm)
    error = reference.warps(marks, grid, "quadratic").error
    return _recurring(marks, error - error.mean(axis=0), grid, max_shift_ppm)


def _family_warps(marks: Landmarks, grid: Floats, max_shift_ppm: float) -> Floats:
    """First warps, from aligning each family of like spectra to one of its members.

    Pooling unaligned peaks would list a peak twice if two batches differ by more than its width.
    """
    counts = (marks.weight > 0).sum(axis=1)
    error = np.zeros((len(counts), len(knot_mz(grid))))
    left = np.argsort(-marks.weight.sum(axis=1), kind="stable")
    for _ in range(_FAMILIES):
        if len(left) < 2:
            break
        seed = left[len(left) // 4]  # a good spectrum, but not an extreme one
        order = np.argsort(marks.mz[seed, : counts[seed]])
        own = Reference(marks.mz[seed, order], marks.weight[seed, order], max_shift_ppm, 1)
        warps = own.warps(marks[left], grid, "linear")
        enough = np.maximum(0.35 * np.minimum(counts[left], counts[seed]), _MIN_MATCHES)
        family = (warps.matched >= enough) | (left == seed)
        error[left[family]] = warps.error[family] - warps.error[family].mean(axis=0)
        left = left[~family]
    return error


def _recurring(marks: Landmarks, error: Floats, grid: Floats, max_shift_ppm: float) -> Reference:
    tables = [mz[weight > 0, None] for mz, weight in zip(marks.mz, marks.weight, strict=True)]
    counts = peak_counts(warp_peaks(tables, error, grid), grid)
    mz, found = frequent_peaks(counts, grid, min(max(0.04 * len(tables), 2), len(tables)))
    return Reference(mz, np.minimum(found / len(tables), 1), max_shift_ppm, _MIN_MATCHES)
