"""Which peaks are the isotopes of one singly charged molecule."""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from msclassify.arrays import Floats, Ints, Mask
from msclassify.preprocessing.alignment import nearest

ISOTOPE_STEP_DA = 1.003
_RICHNESS = (0.7, 1.45)
"""Heavy atoms per Da, against an average peptide's: from sugars to hydrocarbons."""
_RICHER = 1.2
"""A molecule may have so many times the heavy atoms that are usual in its study."""
_STRAY = 0.04
"""Of an envelope's top: what sulphur, potassium or a tail may add to any of its peaks."""
_IN_STEP, _FEWEST_SPECTRA = 0.95, 8
"""A peak that follows its neighbour this closely may be taller than expected, as with chlorine."""


@dataclass(frozen=True, eq=False)
class Peaks:
    """Ascending peaks. ``noise`` is the least height that counts, and ``X`` has spectra by peaks.

    ``below`` has the heights 2 and 1 Da below each, where a weak first isotope may lie unlisted.
    """

    mz: Floats
    height: Floats
    tolerance_da: Floats
    noise: Floats
    below: Floats
    X: Floats

    def following(self) -> Ints:
        """For each peak, the one that lies an isotope step above it, or -1."""
        after = nearest(self.mz, self.mz + ISOTOPE_STEP_DA)
        fits = np.abs(self.mz[after] - self.mz - ISOTOPE_STEP_DA) < self.tolerance_da
        return np.where(fits, after, -1)


@dataclass
class Molecule:
    """Its monoisotopic ``mz``, and the height that it gives each of its ``peaks``."""

    mz: float
    peaks: list[int] = field(default_factory=list)
    heights: list[float] = field(default_factory=list)


def monoisotopic(mz: Floats, height: Floats, tolerance_da: float = 0.1) -> Mask:
    """Which of the ascending peaks are not explained as isotopes of a lighter one."""
    n = len(mz)
    peaks = Peaks(mz, height, np.full(n, tolerance_da), np.zeros(n), np.zeros((n, 2)), np.empty(0))
    return np.isin(np.arange(n), [each.peaks[0] for each in molecules(peaks)])


def shows_isotopes(peaks: Peaks) -> bool:
    """Whether the tall peaks come with neighbours. In a list that is deisotoped, few do."""
    after = peaks.following()
    paired = (after >= 0) | np.isin(np.arange(len(after)), after)
    return bool(paired[peaks.height >= np.quantile(peaks.height, 0.75)].mean() >= 0.5)


def molecules(peaks: Peaks) -> list[Molecule]:
    """From the lightest peak up, each starts a molecule unless the earlier ones explain it."""
    after, found = peaks.following(), list[Molecule]()
    richness = _usual_richness(peaks, after)
    expected, allowed, top = np.zeros((3, len(after)))
    before = {int(j): i for i, j in enumerate(after) if j >= 0}
    for first, height in enumerate(peaks.height):
        if expected[first] and height <= allowed[first] + peaks.noise[first]:
            continue
        if height < top[first] and _in_step(peaks.X, before[first], first):
            continue
        shape, run = pattern(richness * peaks.mz[first]), [first]
        while after[run[-1]] >= 0 and len(run) < len(shape):
            run.append(after[run[-1]])
        own = np.maximum(peaks.height[run] - expected[run], 1e-6 * height)
        unlisted = 0 if expected[first] else _unlisted(peaks.below[first], own, shape)
        shape = shape[unlisted:][: len(run)]
        run, own, step = run[: len(shape)], own[: len(shape)], np.arange(len(shape))
        # Another molecule can only add to a peak, so the lowest of the main ones gives the amount.
        main = (step <= shape.argmax()) & (shape >= shape.max() / 2)
        heights = shape * (own / shape)[main].min()
        expected[run] += heights
        top[run] = np.maximum(top[run], _RICHER * heights.max())
        leeway = _RICHER ** np.maximum(step - main.argmax(), 1)
        allowed[run] += heights * leeway + _STRAY * heights.max()
        found.append(Molecule(peaks.mz[first] - unlisted * ISOTOPE_STEP_DA, run, heights.tolist()))
    return found


def pattern(mass: float) -> Floats:
    """The shares of an average peptide's isotopes, as far as they can be seen."""
    return _pattern(max(round(mass / 10), 2) * 10)


@cache
def _pattern(mass: int) -> Floats:
    from pyopenms import CoarseIsotopePatternGenerator

    made = CoarseIsotopePatternGenerator(6 + mass // 600).estimateFromPeptideWeight(float(mass))
    shares = np.array([peak.getIntensity() for peak in made.getContainer()])
    return np.asarray(shares.clip(1e-6))


def _usual_richness(peaks: Peaks, after: Ints) -> float:
    """From the second isotope of the taller envelopes."""
    starts = np.setdiff1d(np.flatnonzero(after >= 0), after)
    starts = starts[np.argsort(-peaks.height[starts])][: max(len(starts) // 2, 5)]
    if len(starts) < 5:
        return 1.0
    usual = np.array([pattern(mz)[1] / pattern(mz)[0] for mz in peaks.mz[starts]])
    ratios = peaks.height[after[starts]] / peaks.height[starts] / usual
    return float(np.clip(np.median(ratios), *_RICHNESS))


def _unlisted(below: Floats, own: Floats, shape: Floats) -> int:
    """How many isotopes before the top were too weak to be listed: the number that fits best."""
    seen = np.r_[below, own, np.zeros(len(shape))]
    shifts = range(min(int(shape.argmax()), len(below)) + 1)
    return max(shifts, key=lambda k: seen[len(below) - k :][: len(shape)] @ shape)


def _in_step(X: Floats, first: int, second: int) -> bool:
    if len(X) < _FEWEST_SPECTRA:
        return False
    a, b = X[:, first] - X[:, first].mean(), X[:, second] - X[:, second].mean()
    return bool(a @ b > _IN_STEP * np.linalg.norm(a) * np.linalg.norm(b))
