"""How far each feature lies, at another site, from where it lay in training."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints

_LEAST_VALUES = 3  # so that no shift is one sample's measurement
_STEPS = 4


@dataclass(frozen=True, eq=False)
class Mix:
    """The local samples' classes, and each class's share in training. Unlabelled is one class.

    Then ``expected`` says, by feature, how far their mix of classes alone puts them from training.
    """

    y: Ints
    shares: Floats
    expected: pd.Series | None = None

    def at_home(self, means: Floats, names: Iterable[str]) -> Floats:
        """What the ``means`` of training would have been with this mix."""
        if self.expected is None:
            return means
        return np.asarray(means + self.expected.reindex(list(names), fill_value=0).to_numpy())

    @property
    def weights(self) -> Floats:
        """Those that give the local samples the classes' shares of training."""
        return np.asarray(self.shares[self.y] / np.bincount(self.y)[self.y])


def site_shift(
    values_at: Callable[[Floats], Floats], home: Floats, mix: Mix, logged: bool = True
) -> Floats:
    """The shift of each feature, as a logarithm, that brings its local mean to that at ``home``.

    ``values_at`` gives the samples' features, NaN where unknown, with a shift taken out. They need
    not follow it one to one, as values near the noise do not, so the shift is found in steps.
    """
    shift = np.zeros(len(home))
    excess, variance = _excess(values_at(shift), home, mix, logged)
    known = np.isfinite(excess) & np.isfinite(variance)
    if not known.any():
        return shift
    for _ in range(_STEPS):
        tried = shift + np.where(known, excess, 0)
        left, its_variance = _excess(values_at(tried), home, mix, logged)
        if not np.nanmean(np.abs(left)) < np.nanmean(np.abs(excess)):
            break
        shift, excess = tried, np.nan_to_num(left)
        variance = np.where(np.isfinite(its_variance), its_variance, variance)
    return _shrunk(np.where(known, shift, np.nan), variance)


def _excess(values: Floats, home: Floats, mix: Mix, logged: bool) -> tuple[Floats, Floats]:
    """Each feature's weighted mean over that at home, and the variance of this estimate."""
    known = np.isfinite(values)
    values, member = np.where(known, values, 0), np.eye(len(mix.shares))[mix.y]
    counts = member.T @ known
    with np.errstate(divide="ignore", invalid="ignore"):
        weight = known * mix.weights[:, None]
        weight /= weight.sum(axis=0)
        mean = np.where(known.sum(axis=0) >= _LEAST_VALUES, (weight * values).sum(axis=0), np.nan)
        residuals = known * (values - member @ (member.T @ values / np.maximum(counts, 1)))
        freedom = np.maximum(known.sum(axis=0) - (counts > 0).sum(axis=0), 1)
        variance = (residuals**2).sum(axis=0) / freedom * (weight**2).sum(axis=0)
        if logged:
            return mean - home, variance
        ratio = np.where((mean > 0) & (home > 0), mean / home, np.nan)
        return np.log2(ratio), variance / (mean * np.log(2)) ** 2


def _shrunk(shift: Floats, variance: Floats) -> Floats:
    """Drawn to the common shift as far as chance explains their spread (empirical Bayes).

    So a site that hardly differs is hardly corrected. A shift far beyond chance stays.
    """
    common = np.nanmedian(shift)
    squares = (shift - common) ** 2
    between = np.maximum(max(float(np.nanmean(squares - variance)), 0), squares - 6 * variance)
    kept = between / np.maximum(between + variance, 1e-300)
    return np.asarray(common + np.nan_to_num(kept * (shift - common)))
