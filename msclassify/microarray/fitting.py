"""Fitting the adapter to training samples. It never sees their classes."""

from dataclasses import replace

import numpy as np

from msclassify.arrays import Floats, Mask, in_blocks
from msclassify.config.microarray import Microarray
from msclassify.errors import InputError
from msclassify.microarray import normalization, scale
from msclassify.microarray.absence import undetected
from msclassify.microarray.adapter import Adapter
from msclassify.microarray.gain import fit_gain
from msclassify.table import ABUNDANCE, LOG2

_SMALLEST_ARRAY = 1000  # a table of fewer intensities is treated as peaks, whatever their names


def fit_adapter(
    X: Floats,
    settings: Microarray | None = None,
    *,
    peaks: bool = False,
    finished: bool = False,
    kind: str = "",
) -> Adapter:
    """Fit to the training rows ``X``, in which NaN is missing.

    Parameters
    ----------
    peaks
        The table is a peak table, in which a missing value means that the peak was not detected,
        and every row's gain is taken out.
    finished
        The table is on its final scale, so that by default missing values are only imputed.
    kind
        What the table's format says of its values, as under ``VALUE_KIND``.
    """
    settings, X = settings or Microarray(), np.asarray(X, dtype=np.float64)
    if not np.isfinite(X).any():
        raise InputError("the training samples have no values", "check the table")
    adapter = _fit_scale(X, settings, peaks, finished, logged=kind == LOG2)
    # A feature is a row of these.
    values = in_blocks(lambda rows: adapter.rescale(adapter.without_gain(rows)), X).T
    missing = np.isnan(values).mean(axis=1)
    lowest = np.fmin.reduce(values, axis=1)

    zeros = (X == 0).any(axis=0) & ~(X < 0).any(axis=0) & (adapter.scale == "linear")
    if settings.impute or finished or peaks or kind == ABUNDANCE:
        low = np.full(len(values), settings.impute == "low" if settings.impute else not finished)
    else:
        low = undetected(values) | zeros
    # Half the lowest detected intensity, which is one step down on a log2 scale; or else a zero.
    step = 1.0 if adapter.log or adapter.scale == "logged" else np.abs(lowest) / 2
    fill = np.where(low, lowest - step * ~zeros, in_blocks(normalization.row_medians, values))
    max_missing: float | Floats | None = settings.max_missing
    if max_missing is None:
        max_missing = np.where(low | finished, 1.0, 0.5)
    present = (missing <= max_missing) & (missing < 1)
    np.copyto(values, fill[:, None], where=np.isnan(values))
    keep = present & _passes_variation_filter(X, adapter, settings)
    if not finished:
        keep &= values.max(axis=1) > values.min(axis=1)
    kept = np.flatnonzero(keep)
    if 0 < settings.most_variable < len(kept):
        order = np.argsort(-in_blocks(lambda rows: rows.var(axis=1), values)[kept], kind="stable")
        kept = np.sort(kept[order[: settings.most_variable]])
    if not len(kept):
        raise InputError(
            "no feature is left: each is constant, too often missing, or fails the variation "
            "filter",
            "check the table, and the settings floor, min_fold and min_difference",
        )
    return replace(
        adapter,
        impute="low" if low[kept].all() else "median",
        missing_share=float(missing[kept].mean()),
        n_too_sparse=int((~present).sum()),
        kept=kept,
        fill=fill[kept],
        low=low[kept],
    )


def _fit_scale(
    X: Floats, settings: Microarray, peaks: bool, finished: bool, logged: bool = False
) -> Adapter:
    """An adapter that can rescale, but has yet to choose its columns."""
    typical = scale.typical_values(X)
    linear = bool(settings.log) or (not (finished or logged) and scale.is_linear(typical, peaks))
    log = linear if settings.log is None else settings.log
    floor = -np.inf if settings.floor is None else settings.floor
    ceiling = np.inf if settings.ceiling is None else settings.ceiling
    noise = smallest = 0.0
    if log:
        typical = np.clip(typical, floor, ceiling)
        if not (typical > 0).any():
            raise InputError(
                "no value is positive, so no logarithm can be taken", "set log = false"
            )
        noise = scale.noise_level(typical)
        smallest = max(float(np.min(X, where=X > 0, initial=typical.max())), floor) / 2
    adapter = Adapter(
        n_inputs=X.shape[1],
        scale="linear" if linear else "finished" if finished else "logged",
        floor=floor,
        ceiling=ceiling,
        log=log,
        noise=noise,
        smallest=smallest,
        normalize="none",
        reference=np.empty(0),
        impute="median",
        missing_share=0.0,
        n_too_sparse=0,
        kept=np.empty(0, dtype=np.intp),
        fill=np.empty(0),
    )
    if settings.normalize == "none" or (settings.normalize is None and finished):
        return adapter
    if settings.normalize is None or settings.normalize == "gain":
        gain = fit_gain(X, linear, always=peaks or settings.normalize == "gain")
        # With so wide a tolerance, twice the gain could go uncorrected.
        if gain and linear and gain.tolerance > 0.6 and X.shape[1] < _SMALLEST_ARRAY:
            gain = fit_gain(X, linear, always=True)
        if gain and log and not gain.tolerance:  # the noise level is that of the corrected rows
            plain = replace(settings, log=True, normalize="none")
            adapter = _fit_scale(gain.removed(X, gain.of(X)), plain, peaks, finished)
        return replace(adapter, gain=gain)
    reference = adapter.reference
    if settings.normalize == "median":
        reference = normalization.row_medians(
            normalization.array_levels(adapter.clip(X), linear)[None]
        )
    elif settings.normalize == "quantile":
        reference = normalization.mean_quantiles(adapter.rescale(X))
    return replace(adapter, normalize=settings.normalize, reference=reference)


def _passes_variation_filter(X: Floats, adapter: Adapter, settings: Microarray) -> Mask:
    """Logged input is taken to be in base 2 for ``min_fold``."""
    if settings.min_fold == 1 and settings.min_difference == 0:
        return np.ones(X.shape[1], dtype=bool)
    X = adapter.clip(adapter.without_gain(X))
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    if adapter.scale == "logged":
        folds = high - low >= np.log2(settings.min_fold)
    else:
        folds = high >= settings.min_fold * low
    return np.asarray(folds & (high - low >= settings.min_difference))
