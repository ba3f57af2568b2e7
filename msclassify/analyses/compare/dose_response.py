"""The four-parameter curve of a dose series, with a profile-likelihood interval for its EC50.

intensity = bottom + (top - bottom) / (1 + (EC50 / dose) ** hill). It is fitted on the scale of the
values, where the scatter is even, so the EC50 lies halfway in intensity and not in its logarithm.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats
from scipy.special import expit

from msclassify.analyses.compare.least_squares import rank, without
from msclassify.arrays import Floats

LEAST_DOSES, MOST_DOSES = 5, 30
"""Four parameters need a fifth dose to be tested. With many more, the column is no series."""
LEAST_EXPLAINED = 0.8
"""The share of the variation between doses that a curve must account for."""
_HILLS = np.geomspace(0.1, 10, 48)
"""Wider than real slopes, so that an interval closes for the data and not for the grid."""
_EC50S = 300
_NEWTON_STEPS = 5
_MOST_LOG_RATIO = 15.0


@dataclass(frozen=True)
class Curve:
    """``bottom`` is the value without any dose, and ``top`` the one at saturation."""

    ec50: float
    ec50_low: float
    ec50_high: float
    hill: float
    bottom: float
    top: float
    explained: float

    def at(self, doses: Floats, log_base: float) -> Floats:
        """The fitted values."""
        share = _saturation(doses, np.log(self.ec50), self.hill)
        return self.bottom + _rise(share, self.top - self.bottom, log_base)[0]


@dataclass(frozen=True, eq=False)
class DoseSeries:
    """Each unit's ``dose`` and ``nuisance`` columns. ``log_base`` is as in ``Scale``.

    EC50 and slope are searched on a grid, which cannot miss the best fit and gives the whole
    profile of the likelihood. Only the curve's height is solved for.
    """

    dose: Floats
    nuisance: Floats
    log_base: float

    @cached_property
    def doses(self) -> Floats:
        """The distinct ones."""
        return np.unique(self.dose)

    @property
    def possible(self) -> bool:
        """Whether the doses are enough, and can be told from all that is allowed for."""
        if not (LEAST_DOSES <= len(self.doses) <= MOST_DOSES and self.doses[0] >= 0):
            return False
        apart = rank(self._member, self.nuisance) - rank(self.nuisance)
        return apart + 1 >= LEAST_DOSES

    def of_measured(self, values: Floats) -> Curve | None:
        """The ``curve`` through the values that are no gaps, if those are enough."""
        if (seen := ~np.isnan(values)).all():
            return self.curve(values)
        series = DoseSeries(self.dose[seen], self.nuisance[seen], self.log_base)
        return series.curve(values[seen]) if series.possible else None

    def curve(self, values: Floats) -> Curve | None:
        """None unless it fits, and the EC50's whole interval lies among the doses tried."""
        left = without(self.nuisance, values)
        levels = np.linalg.lstsq(self._contrasts, left, rcond=1e-9)[0]
        between = levels @ self._weight @ levels
        scatter = max(left @ left - between, 0)
        heights, misfit = self._fits(levels)
        profile, (at, hill) = misfit.min(axis=1), np.unravel_index(misfit.argmin(), misfit.shape)
        df, least = len(values) - rank(self.nuisance) - 3, profile[at]
        inside = np.flatnonzero(
            profile <= least + (least + scatter) * stats.f.ppf(0.95, 1, df) / df
        )
        # The limits lie between two points of the grid, so the outer ones are given.
        low, high = inside[0] - 1, inside[-1] + 1
        if low < 0 or high == _EC50S or least > (1 - LEAST_EXPLAINED) * between:
            return None
        height = heights[at, hill]
        rise = _rise(self._shares[at, hill], height, self.log_base)[0]
        bottom = float(np.mean(values - self._member @ rise))
        ec50, lowest, highest = np.exp(self._log_ec50s[[at, low, high]])
        return Curve(
            ec50, lowest, highest, _HILLS[hill], bottom, bottom + height, 1 - least / between
        )

    def _fits(self, levels: Floats) -> tuple[Floats, Floats]:
        """EC50s by slopes: the best height by Gauss and Newton, and the squares that it leaves."""
        heights = np.full((*self._shares.shape[:2], 1), levels[-1] - levels[0])
        for _ in range(_NEWTON_STEPS):
            rise, slope = _rise(self._shares, heights, self.log_base)
            weighted = slope @ self._weight
            along, steepness = (weighted * (levels - rise)).sum(-1), (weighted * slope).sum(-1)
            heights += (along / np.maximum(steepness, 1e-12))[..., None]
            if self.log_base > 0:
                heights = np.clip(heights, -_MOST_LOG_RATIO, _MOST_LOG_RATIO)
        residual = levels - _rise(self._shares, heights, self.log_base)[0]
        return heights[..., 0], ((residual @ self._weight) * residual).sum(-1)

    @cached_property
    def _member(self) -> Floats:
        return np.asarray(self.dose[:, None] == self.doses, dtype=float)

    @cached_property
    def _contrasts(self) -> Floats:
        return without(self.nuisance, self._member)

    @cached_property
    def _weight(self) -> Floats:
        """Turns a misfit at each dose into a sum of squares over units."""
        return self._contrasts.T @ self._contrasts

    @cached_property
    def _log_ec50s(self) -> Floats:
        least = self.doses[self.doses > 0][0]
        return np.linspace(float(np.log(least)), float(np.log(self.doses[-1])), _EC50S)

    @cached_property
    def _shares(self) -> Floats:
        return _saturation(self.doses, self._log_ec50s[:, None, None], _HILLS[:, None])


def _saturation(doses: Floats, log_ec50: Floats | float, hill: Floats | float) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(expit(hill * (np.log(doses) - log_ec50)))


def _rise(share: Floats, height: Floats | float, log_base: float) -> tuple[Floats, Floats]:
    """The value above the bottom at this share of saturation, and its derivative by ``height``."""
    if not log_base > 0:
        return share * height, share
    upper = share * log_base**height
    return np.log(1 - share + upper) / np.log(log_base), upper / (1 - share + upper)
