"""Monoisotopic peaks of singly charged peptides."""

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.preprocessing.alignment import nearest

ISOTOPE_STEP_DA = 1.00235
HEAVY_ATOMS_PER_DA = 1 / 1800  # of an average peptide


def monoisotopic(mz: Floats, height: Floats, tolerance_da: float = 0.1) -> Mask:
    """Which of the ascending peaks are not explained as isotopes of a lighter one.

    Isotope heights are about Poisson (after Breen 2000): h[k] = h[k - 1] * rate / k. A peak far
    above that starts an envelope of its own, overlapping the first.
    """
    before = nearest(mz, mz - ISOTOPE_STEP_DA)
    follows = np.abs(mz - mz[before] - ISOTOPE_STEP_DA) < tolerance_da
    rank = np.zeros(len(mz), dtype=int)
    for peak in np.flatnonzero(follows):
        k = rank[before[peak]] + 1
        expected = height[before[peak]] * mz[peak] * HEAVY_ATOMS_PER_DA / k
        if height[peak] < 3 * expected or (k > 2 and height[peak] < height[before[peak]]):
            rank[peak] = k
    first: Mask = rank == 0
    return first
