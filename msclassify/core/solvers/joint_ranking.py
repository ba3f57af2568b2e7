"""One ranking from three kinds of evidence: linear, from trees, and in the spread of a feature."""

import numpy as np
from scipy.special import chdtri

from msclassify.arrays import Floats, Ints, means_by
from msclassify.core.solvers.extra_trees import forest
from msclassify.core.solvers.ridge import ridge

_STEPS = (1000, 400, 160, 80, 50, 35, 27, 20, 12, 8, 5, 3, 1)
_TREES = 40


def joint_ranking(X: Floats, y: Ints, rng: np.random.Generator) -> Ints:
    """Standardized columns, best first. The weakest go in steps, and the rest are judged anew.

    Ridge weights see features that work together, and trees see thresholds. Each kind's
    importances sum to 1, so neither has more say.
    """
    kept, dropped = np.arange(X.shape[1]), np.empty(0, np.intp)
    spread, shift = _beyond_chance(X, y)
    for size in (size for size in _STEPS if size < X.shape[1]):
        Z = X[:, kept]
        linear = (ridge(Z, y, (1.0,))[0] ** 2).sum(axis=1)
        trees = forest(Z, y, _TREES, round(np.sqrt(len(kept))), rng)[1]
        importance = linear / (linear.sum() or 1) + trees / (trees.sum() or 1)
        # Where the means differ plainly, spread only follows them, and so counts for little.
        importance += spread[kept] / (spread[kept].sum() + shift[kept].sum() + 10)
        order = kept[np.argsort(-importance, kind="stable")]
        kept, dropped = order[:size], np.r_[order[size:], dropped]
    return np.concatenate([kept, dropped])


def _beyond_chance(X: Floats, y: Ints) -> tuple[Floats, Floats]:
    """By how much each feature's chi-square for spread, and for mean, exceeds the best of noise.

    A marker that rises in some cases and falls in others differs in spread alone.
    """
    sizes = np.bincount(y)

    def chi_square(values: Floats) -> Floats:
        values = values - values.mean(axis=0)
        return np.asarray(sizes @ means_by(values, y) ** 2 / ((values**2).mean(axis=0) + 1e-12))

    # About the class's own mean, a shift is no spread; about the common one, one class's may hide.
    about = (np.minimum(np.abs(X - centre), 2.5) for centre in (means_by(X, y)[y], 0))
    limit = chdtri(len(sizes) - 1, 0.5 / X.shape[1])
    spread = np.minimum(*map(chi_square, about))
    return np.maximum(spread - limit, 0), np.maximum(chi_square(X) - limit, 0)
