"""Where isotopes are resolved, one feature for each molecule, measured over its peaks."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.preprocessing.isotopes import (
    ISOTOPE_STEP_DA,
    Molecule,
    Peaks,
    molecules,
    shows_isotopes,
)
from msclassify.preprocessing.quantification import Windows
from msclassify.record import Record

RESOLVED_DA = 1.0
"""Only narrower peaks can show their isotopes."""
_RIPPLE_STEP_DA = 1.0005
_ABOVE_RIPPLE = 2.5
"""Chemical noise has a peak at every mass. A molecule's is so many times the lower ones nearby."""


@dataclass(frozen=True, eq=False)
class Envelopes(Record, kind="envelopes"):
    """Each ``feature`` is the sum of its entries' ``weight`` times that common ``peak``."""

    feature: Ints
    peak: Ints
    weight: Floats

    @property
    def joins_peaks(self) -> bool:
        """Or else it only leaves out chemical noise."""
        return bool(len(self.peak) > self.feature[-1] + 1)

    def apply(self, values: Floats) -> Floats:
        """From rows of the common peaks to rows of the features."""
        starts = np.flatnonzero(np.diff(self.feature, prepend=-1))
        return np.add.reduceat(values[:, self.peak] * self.weight, starts, axis=1)

    def noise(self, of_peaks: Floats) -> Floats:
        """That of the features."""
        return np.sqrt(np.bincount(self.feature, (of_peaks[self.peak] * self.weight) ** 2))


def find_envelopes(
    common: Windows, X: Floats, grid: Floats, mean: Floats, forced: bool
) -> tuple[Windows, Envelopes] | None:
    """The molecules among the ``common`` peaks; None if each peak is one.

    ``X`` has each spectrum's means in those windows, and ``mean`` is the mean spectrum.
    """
    if not (resolved := common.width_da < RESOLVED_DA).any():
        return None

    def around(steps: Floats) -> Floats:
        at = common.mz[:, None] + steps
        mirrored = np.where((at < grid[0]) | (at > grid[-1]), at - 2 * steps, at)
        return np.interp(mirrored, grid, mean).clip(0)

    top, height = around(np.zeros(1))[:, 0] + 1e-300, X.mean(axis=0, dtype=float)
    ripple = np.quantile(around(_RIPPLE_STEP_DA * np.r_[-8:0, 1:9]), 0.3, axis=1) / top
    below = (around(-ISOTOPE_STEP_DA * np.array([2.0, 1.0])) / top[:, None] - ripple[:, None]).clip(
        0
    )
    clear = np.flatnonzero(resolved & (_ABOVE_RIPPLE * ripple < 1) & (height > 0))
    found = [Molecule(common.mz[j], [int(j)], [1.0]) for j in np.flatnonzero(~resolved)]
    if len(clear):
        peaks = Peaks(
            common.mz[clear],
            (height * (1 - ripple))[clear],
            np.clip(common.width_da[clear] / 2, 0.005, 0.2),
            np.maximum(common.noise, height * ripple)[clear],
            (below * height[:, None])[clear],
            X[:, clear],
        )
        if forced or shows_isotopes(peaks):
            found += [Molecule(m.mz, clear[m.peaks].tolist(), m.heights) for m in molecules(peaks)]
        else:
            found += [Molecule(common.mz[j], [int(j)], [1.0]) for j in clear]
    if not found or (len(found) == len(height) == sum(len(each.peaks) for each in found)):
        return None
    found.sort(key=lambda each: each.mz)
    first, mz = [each.peaks[0] for each in found], np.array([each.mz for each in found])
    return Windows(mz, common.width_da[first], common.noise[first]), _unmixed(found)


def _unmixed(found: list[Molecule]) -> Envelopes:
    """Least squares for each molecule's total, together with those that share its peaks."""
    groups, owner = list[list[int]](), dict[int, list[int]]()
    for number, each in enumerate(found):
        if (group := owner.get(each.peaks[0])) is None:
            groups.append(group := [])
        group.append(number)
        owner |= dict.fromkeys(each.peaks, group)
    entries = []
    for group in groups:
        peaks = np.unique([peak for number in group for peak in found[number].peaks])
        shares = np.zeros((len(peaks), len(group)))
        for column, number in enumerate(group):
            shares[peaks.searchsorted(found[number].peaks), column] = found[number].heights
        for number, weights in zip(group, np.linalg.pinv(shares / shares.sum(axis=0)), strict=True):
            entries += [
                (number, j, w) for j, w in zip(peaks, weights, strict=True) if abs(w) > 0.01
            ]
    feature, peak, weight = zip(*sorted(entries), strict=True)
    return Envelopes(np.array(feature), np.array(peak), np.array(weight))
