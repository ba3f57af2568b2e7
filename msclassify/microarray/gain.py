"""A row's gain: the factor by which all its intensities differ from their usual levels."""

from dataclasses import dataclass, field, replace

import numpy as np

from msclassify.arrays import Floats, Mask, in_blocks
from msclassify.microarray.normalization import row_medians
from msclassify.record import ADDED, Record

LEAST_FEATURES = 8
"""With fewer, a change of gain cannot be told from a change of markers."""
PLENTY = 20  # among this many, a few markers hardly move the estimate
_SLIGHT = 0.3  # a factor of 1.23
_MOST_ROWS, _MOST_UNEXPLAINED = 500, 0.5
_SHARED = 0.25  # the share of their variance that the features of a panel are taken to share


@dataclass(frozen=True, eq=False)
class Gain(Record, kind="gain"):
    """Each feature's usual level and spread, as logarithms. A NaN level is a feature with no say.

    ``linear`` values are intensities, and others logarithms already. A gain within ``tolerance``
    is left as it is. ``between`` is the SD of the gains that were corrected in training, and
    ``contrast`` the range of the training rows' SDs over their features. With ``shape``, the part
    of a row's level that the pattern of its features explains is no gain; the last is a constant.
    """

    linear: bool
    levels: Floats
    spreads: Floats
    tolerance: float
    between: float
    contrast: Floats
    shape: Floats | None = field(default=None, metadata=ADDED)

    def of(self, X: Floats) -> Floats:
        """The logarithm of the gain to take out of each row."""
        gains = in_blocks(self._of, X)
        return np.where(np.abs(gains) > self.tolerance, gains, 0.0)

    def removed(self, X: Floats, gains: Floats) -> Floats:
        """The rows without these gains."""
        return np.asarray(X / np.exp2(gains)[:, None] if self.linear else X - gains[:, None])

    def evened(self, X: Floats, shown: bool) -> Floats:
        """The logarithms. If their gains are ``shown``, they are treated as in training, except
        that the gain which the rows share stays in."""
        logs = _logarithms(X, self.linear)
        if self.tolerance or not shown:
            return logs
        gains = self.of(X)
        return np.asarray(logs - (gains - gains.mean())[:, None])

    def shown_by(self, columns: Mask, panel: Mask) -> bool:
        """Whether a table of these ``columns`` has enough beside the ``panel`` to show its gain."""
        others = ~np.isnan(self.levels) & ~panel
        enough = (others & columns).sum() >= min(PLENTY, 0.8 * others.sum())
        return bool(enough and np.isfinite(self.tolerance))

    def guessed(self, X: Floats) -> tuple[Floats, Floats]:
        """For rows cut to a panel: the likeliest gains, given those of training, and their SDs."""
        excess = self._excess(X)
        weight = ~np.isnan(excess) / self.spreads**2
        count = np.maximum((weight > 0).sum(axis=1), 1)
        weight /= (1 + _SHARED * (count - 1))[:, None]
        variance = self.between**2 / (1 + self.between**2 * weight.sum(axis=1))
        return variance * np.nansum(weight * excess, axis=1), np.sqrt(variance)

    def is_off(self, X: Floats, n_samples: int) -> bool:
        """Whether rows cut to a panel lie higher or lower, as a whole, than their classes explain.

        One row cannot show it, as a control at twice the gain may look just like a case.
        """
        z = self._excess(X) / np.hypot(self.spreads, self.between)
        allowance = (1.0 if self.tolerance else 0.5) + 2.5 / np.sqrt(n_samples)
        return bool((~np.isnan(z)).any() and abs(np.nanmean(z)) > allowance)

    def on_another_scale(self, X: Floats) -> Mask:
        """The whole rows that are far flatter or steeper than any in training, as logged ones are.

        Taking out a gain could otherwise make them pass for ordinary rows.
        """
        own = in_blocks(lambda rows: _contrasts(self._excess(rows) + self.levels), X)
        return np.asarray((own < self.contrast[0] / 2) | (own > 2.5 * self.contrast[1]))

    def _of(self, X: Floats) -> Floats:
        level = _centres(excess := self._excess(X), self.spreads)
        if self.shape is None:
            return level
        explained = _pattern(excess, level, self.spreads) @ self.shape[:-1] + self.shape[-1]
        return np.asarray(level - explained * ((~np.isnan(excess)).sum(axis=1) >= LEAST_FEATURES))

    def _excess(self, X: Floats) -> Floats:
        return np.ascontiguousarray(_logarithms(X, self.linear) - self.levels)


def fit_gain(X: Floats, linear: bool, always: bool) -> Gain | None:
    """Learn from the training rows. None if they have no gain, being centred, ranks or counts.

    Unless ``always``, only a gain beyond those of training will be corrected.
    """
    logs = in_blocks(lambda rows: _logarithms(rows, linear), X)
    usable = (~np.isnan(logs)).sum(axis=0) >= max(3, 0.1 * len(X))
    if not usable.any():
        return None
    logs = logs if usable.all() else logs.compress(usable, axis=1)
    levels, spreads = plain = _levels(logs, 0.0)
    if not np.median(spreads) > 1e-9 or not (linear or _has_levels(logs, levels, spreads)):
        return None
    for _ in range(2 if always else 1):
        # No feature may rule the estimate because it happened to vary little.
        spreads = np.maximum(spreads, 0.7 * np.median(spreads) + 1e-9)
        gains = _gains(logs, levels, spreads)
        levels, spreads = _levels(logs, gains) if always else plain
    spreads = np.maximum(spreads, 0.7 * np.median(spreads) + 1e-9)
    contrasts = in_blocks(_contrasts, logs)
    gain = Gain(
        linear,
        np.full(X.shape[1], np.nan),
        np.ones(X.shape[1]),
        tolerance=0.0,
        between=0.0,
        contrast=np.array([np.fmin.reduce(contrasts), np.fmax.reduce(contrasts)]),
    )
    gain.levels[usable], gain.spreads[usable] = levels, spreads
    if always and usable.sum() >= PLENTY:
        # What two halves of the features agree on is gain, and not the estimate's own noise.
        halves = [_gains(logs[:, k::2], levels[k::2], spreads[k::2]) for k in (0, 1)]
        return _with_shape(replace(gain, between=float(np.sqrt(max(np.cov(halves)[0, 1], 0)))), X)
    if always:
        return fit_gain(X, linear, always=False)
    widest = max(3 * gains.std(), 1.1 * np.abs(gains).max(), _SLIGHT)
    return replace(gain, tolerance=float(widest) if usable.sum() >= LEAST_FEATURES else np.inf)


def _with_shape(gain: Gain, X: Floats) -> Gain:
    """By ridge regression, if the pattern explains most of the level of rows that are left out.

    It does in a table that was normalized already. What looks like gain there is a group of peaks
    that rise together, and taking it out would add their noise to all the others. No gain changes
    a row's pattern, so a doubled row still comes out the same.
    """
    excess = gain._excess(X[:: -(-len(X) // _MOST_ROWS)])
    level = _centres(excess, gain.spreads)
    pattern = _pattern(excess, level, gain.spreads)
    usual = pattern.mean(axis=0)
    gram = (pattern - usual) @ (pattern - usual).T
    penalty = max(np.trace(gram) / min(pattern.shape), 1e-9)
    inverse = np.linalg.inv(gram + penalty * np.eye(len(gram)))
    inverse -= inverse.mean(axis=0)  # for the constant
    dual = inverse @ level
    left = np.mean((dual / np.diag(inverse)) ** 2) / max(level.var(), 1e-18)
    if len(level) < PLENTY or left > _MOST_UNEXPLAINED:
        return gain
    weights = (pattern - usual).T @ dual
    shape = np.append(weights, -usual @ weights)
    return replace(gain, shape=shape, between=float(gain.between * np.sqrt(left)))


def _pattern(excess: Floats, level: Floats, spreads: Floats) -> Floats:
    return np.nan_to_num((excess - level[:, None]) / spreads).clip(-3, 3)


def _levels(logs: Floats, gains: Floats | float) -> tuple[Floats, Floats]:
    """Each feature's mean and SD, without the rows' gains."""

    def moments(features: Floats) -> Floats:
        even = features - gains
        return np.column_stack([np.nanmean(even, axis=1), np.nanstd(even, axis=1)])

    both = in_blocks(moments, logs.T)
    return both[:, 0].copy(), both[:, 1].copy()


def _gains(logs: Floats, levels: Floats, spreads: Floats) -> Floats:
    return in_blocks(lambda rows: _centres(rows - levels, spreads), logs)


def _has_levels(logs: Floats, levels: Floats, spreads: Floats) -> bool:
    """Whether these are logged intensities, rather than centred values, scores or presence."""
    varied = len(np.unique(logs[:50, :50])) > min(20, logs.size / 2)
    return bool(varied and np.mean(logs == 0) < 0.01 and np.mean(np.abs(levels) > spreads) > 0.5)


def _logarithms(X: Floats, linear: bool) -> Floats:
    """NaN for what was not detected."""
    known = np.where(np.isfinite(X) & (X > 0 if linear else True), X, np.nan)
    return np.log2(known) if linear else known


def _centres(excess: Floats, spreads: Floats) -> Floats:
    """Each row's robust mean, in which steady features weigh most; 0 if it has too few values."""
    known = ~np.isnan(excess)
    centre = np.nan_to_num(row_medians(excess))
    excess, precision = np.where(known, excess, 0), known / spreads**2
    for _ in range(2):
        weight = precision / (1 + precision * (excess - centre[:, None]) ** 2 / 4)
        centre = (weight * excess).sum(axis=1) / np.maximum(weight.sum(axis=1), 1e-300)
    return np.where(known.sum(axis=1) >= LEAST_FEATURES, centre, 0.0)


def _contrasts(logs: Floats) -> Floats:
    contrasts, enough = np.full(len(logs), np.nan), (~np.isnan(logs)).sum(axis=1) >= LEAST_FEATURES
    contrasts[enough] = np.nanstd(logs[enough], axis=1)
    return contrasts
