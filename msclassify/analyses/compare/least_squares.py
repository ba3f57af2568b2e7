"""A linear model for each feature, fitted to the units in which that feature was measured."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import orth

from msclassify.arrays import Floats, Ints, Mask

ROUNDING = 1e-9
"""A residual of this share of the values' size is what arithmetic leaves of an exact fit."""
_RIDGE = 1e-12
"""Keeps the equations solvable where a pair or a batch has no value left."""
_VALUES_AT_ONCE = 1_000_000


def without(nuisance: Floats, values: Floats) -> Floats:
    """What the columns of ``nuisance`` leave unexplained of each column of ``values``."""
    basis = orth(nuisance, rcond=ROUNDING)
    return np.asarray(values - basis @ (basis.T @ values))


def rank(*blocks: Floats) -> int:
    """The number of independent columns in the blocks, side by side."""
    return int(orth(np.column_stack(blocks), rcond=ROUNDING).shape[1])


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """``effects`` are tested columns by features, NaN where the measured values cannot give one.
    ``unscaled`` is their variance over that of one value.

    Each feature's effects account for the sum of squares ``explained``, on ``tested_df`` degrees of
    freedom. ``left`` is that of its residuals, on ``residual_df``.
    """

    effects: Floats
    unscaled: Floats
    explained: Floats
    left: Floats
    tested_df: Ints
    residual_df: Ints

    @classmethod
    def of(cls, X: Floats, tested: Floats, nuisance: Floats) -> "LeastSquares":
        """``X`` is units by features, with NaN for gaps. ``nuisance`` may repeat itself."""
        basis, gaps = orth(nuisance, rcond=ROUNDING), np.isnan(X)
        whole, gappy = np.flatnonzero(~gaps.any(axis=0)), np.flatnonzero(gaps.any(axis=0))
        step = max(_VALUES_AT_ONCE // (basis.size + tested.size), 1)
        parts = [_fitted(np.ones((1, len(X)), dtype=bool), X[None, :, whole], tested, basis)]
        for start in range(0, len(gappy), step):
            rows = X[:, gappy[start : start + step]].T
            parts.append(_fitted(~np.isnan(rows), np.nan_to_num(rows)[..., None], tested, basis))
        order = np.argsort(np.r_[whole, gappy])
        effects, unscaled, explained, left, *df = (
            np.concatenate(each, axis=-1)[..., order] for each in zip(*parts, strict=True)
        )
        return cls(effects, unscaled, explained, left, *(each.astype(np.intp) for each in df))


def _fitted(seen: Mask, X: Floats, tested: Floats, basis: Floats) -> list[Floats]:
    """The fields of ``LeastSquares``. ``X`` is patterns by units by the features of that pattern,
    and ``seen`` has the units of each pattern.
    """
    (patterns, _, features), k, r = X.shape, tested.shape[1], basis.shape[1]
    basis, both = seen[..., None] * basis, np.concatenate([seen[..., None] * tested, X], axis=2)
    across = basis.transpose(0, 2, 1)
    gram = across @ basis
    solved = np.linalg.solve(gram + _RIDGE * np.eye(r), np.concatenate([gram, across @ both], 2))
    allowed_df = np.einsum("pii->p", solved[..., :r]).round()
    tested, X = np.split(both - basis @ solved[..., r:], [k], axis=2)

    across = tested.transpose(0, 2, 1)
    weights, axes = np.linalg.eigh(across @ tested)
    known = weights > ROUNDING
    inverse = axes * (known / np.maximum(weights, ROUNDING))[:, None] @ axes.transpose(0, 2, 1)
    effects = inverse @ (across @ X)
    fitted = tested @ effects
    # An effect is lost if it has a part in a direction that the measured units say nothing of.
    lost = np.where((axes**2 * ~known[:, None]).sum(axis=2) > ROUNDING, np.nan, 0)
    return [
        (effects + lost[..., None]).transpose(1, 0, 2).reshape(k, patterns * features),
        (np.einsum("pii->pi", inverse) + lost).T.repeat(features, axis=1),
        (fitted**2).sum(axis=1).ravel(),
        ((X - fitted) ** 2).sum(axis=1).ravel(),
        known.sum(axis=1).repeat(features),
        (seen.sum(axis=1) - allowed_df - known.sum(axis=1)).repeat(features),
    ]
