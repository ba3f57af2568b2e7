"""One ranking from three kinds of evidence: linear, from trees, and in the spread of a feature."""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri

from msclassify.arrays import Floats, Ints
from msclassify.compiled import kernel
from msclassify.core.forms.blend import Clipped
from msclassify.core.solvers.extra_trees import importances
from msclassify.core.solvers.ridge import ShrinkingRidge

STEPS = (1000, 400, 160, 80, 50, 35, 27, 20, 14, 10, 7, 5, 3, 1)
FOR_LINES, FOR_TREES = Clipped(2.0), Clipped(3.0)
"""In standard deviations. A peak that is missing or swamped in a few spectra would rule a linear
fit, and most of a tree's random cuts would fall between those spectra and the rest."""
_FARTHEST = 2.5
"""In standard deviations. A value beyond it counts as no farther, so outliers make no spread."""


def joint_ranking(
    X: Floats, y: Ints, rng: np.random.Generator, steps: Sequence[int] = STEPS, trees: int = 40
) -> Ints:
    """Standardized columns, best first. The weakest go in ``steps``, and the rest are judged anew.

    Ridge weights see features that work together, and trees see thresholds. Each kind's
    importances sum to 1, so neither has more say.
    """
    kept, dropped = np.arange(X.shape[1]), []
    limit = chdtri(y.max(), 0.5 / X.shape[1])  # The best chi-square that noise gives.
    spread, shift = np.maximum(_chi_squares(X, y.astype(np.intp), int(y.max()) + 1) - limit, 0)
    ridge, X = ShrinkingRidge(y), FOR_TREES.apply(X)
    # Among hundreds of features, a step that drops few is not worth its time.
    for size in [size for size in steps if size < len(kept) * (1 if size < 100 else 0.7)]:
        linear = (ridge.weights(FOR_LINES.apply(X)) ** 2).sum(axis=1)
        cuts = importances(X, y, trees, round(len(kept) ** 0.5), rng)
        importance = linear / (linear.sum() or 1) + cuts / (cuts.sum() or 1)
        # Where the means differ plainly, spread only follows them, and so counts for little.
        importance += spread[kept] / (spread[kept].sum() + shift[kept].sum() + 10)
        order = np.argsort(-importance, kind="stable")
        dropped.append(kept[order[size:]])
        kept, X = kept[order[:size]], X.take(order[:size], axis=1)
        ridge.keep(order[:size])
    return np.concatenate([kept, *reversed(dropped)])


@kernel
def _chi_squares(X: Floats, y: Ints, k: int) -> Floats:
    """For each feature, of the classes' difference in spread (row 0) and in mean (row 1).

    A marker that rises in some cases and falls in others differs in spread alone. About the
    class's own mean a shift is no spread, and about the common one a class's may hide: the lesser
    of the two counts.
    """
    n, p = X.shape
    sizes, sums, squares = np.zeros(k), np.zeros((3, k, p)), np.zeros((3, p))
    for i in range(n):
        sizes[y[i]] += 1
        for j in range(p):
            sums[0, y[i], j] += X[i, j]
            squares[0, j] += X[i, j] ** 2
    for i in range(n):
        row, own = X[i], sums[0, y[i]]
        for kind in range(1, 3):
            share, total, square = (kind == 1) / sizes[y[i]], sums[kind, y[i]], squares[kind]
            for j in range(p):
                distance = min(abs(row[j] - share * own[j]), _FARTHEST)
                total[j] += distance
                square[j] += distance * distance
    chi = np.empty((3, p))
    for kind in range(3):
        for j in range(p):
            mean = between = 0.0
            for r in range(k):
                mean += sums[kind, r, j] / n
            for r in range(k):
                between += (sums[kind, r, j] - sizes[r] * mean) ** 2 / sizes[r]
            chi[kind, j] = between / (max(squares[kind, j] / n - mean**2, 0.0) + 1e-12)
    for j in range(p):
        chi[1, j], chi[2, j] = min(chi[1, j], chi[2, j]), chi[0, j]
    return chi[1:]
