"""Samples on their principal axes. Nothing here may import scikit-learn: ``process`` uses it."""

import numpy as np

from msclassify.arrays import Floats, in_blocks
from msclassify.core.forms.base import Standardize
from msclassify.core.solvers.principal import principal_axes

_MOST_VIEWED = 2000
_MOST_FITTED = 400


def viewed(X: Floats) -> Floats:
    """The most variable features, standardized. No label has a say in which they are."""
    X = X[
        :, np.argsort(-in_blocks(lambda rows: rows.var(axis=1), X.T), kind="stable")[:_MOST_VIEWED]
    ]
    return Standardize.of(X).apply(X)


def two_columns(points: Floats) -> Floats:
    """The first two coordinates; zeros stand in where there is only one."""
    return np.column_stack([points, np.zeros((len(points), 2))])[:, :2]


def principal_view(Z: Floats) -> tuple[Floats, list[str]]:
    """Centred rows on their first two principal axes, and the axes' names."""
    points = two_columns(Z @ principal_axes(Z[:: -(-len(Z) // _MOST_FITTED)], 2)[1])
    shares = (points**2).sum(axis=0) / max((Z**2).sum(), 1e-300)
    return points, [f"PC {n} ({share:.0%} of the variance)" for n, share in enumerate(shares, 1)]
