"""The classes' profiles, and a few scores that tell them apart."""

import numpy as np

from msclassify.arrays import Floats, Ints, in_blocks
from msclassify.core.forms.class_profiles import ClassProfiles
from msclassify.validation.design import StudyDesign

_FOLDS, _MOST_ROWS = 4, 600


def fit_class_profiles(X: Floats, design: StudyDesign) -> ClassProfiles:
    """Diagonal discriminants, with their true spread taken from folds."""
    rng, centre, k = np.random.default_rng(0), X.mean(axis=0), design.k
    sizes = np.bincount(design.y, minlength=k)
    most = max(_MOST_ROWS // k, _FOLDS)
    rows = np.concatenate([rng.permutation(np.flatnonzero(design.y == r))[:most] for r in range(k)])
    X, design, shares = X[rows] - centre, design.take(rows), sizes / sizes.sum()
    y, fold, scores = design.y, design.folds(_FOLDS, rng), np.empty((len(X), k))
    for number in np.unique(fold):
        held = fold == number
        scores[held] = X[held] @ _discriminants(X[~held], y[~held], shares)[1]
    means = _class_means(scores, y, k)
    variances, axes = np.linalg.eigh(np.cov((scores - means[y]).T) + 0.01 * np.eye(k))
    whitening = axes / np.sqrt(variances)
    means = (means - shares @ means) @ whitening
    between = np.linalg.svd(means, full_matrices=False)[2][: k - 1].T
    differences, weights = _discriminants(X, y, shares)
    return ClassProfiles(centre, differences, weights @ whitening @ between, means @ between)


def _discriminants(X: Floats, y: Ints, shares: Floats) -> tuple[Floats, Floats]:
    """The classes' differences without what chance explains, and a column of weights for each."""
    means = _class_means(X, y, len(shares))
    variance = in_blocks(lambda own, mean: (own - mean[:, y]).var(axis=1), X.T, means.T)
    variance += 0.1 * variance.mean() + 1e-24
    differences, counts = means - shares @ means, np.bincount(y, minlength=len(shares))
    chance = variance * (1 - shares[:, None]) / np.maximum(counts, 1)[:, None]
    t_squared = differences**2 / chance + 1e-12
    # Among many features, only the clear differences should carry weight.
    weights = differences * t_squared / (t_squared + 10) / variance
    weights /= np.sqrt((weights**2 * variance).sum(axis=1, keepdims=True)) + 1e-300
    return differences * np.maximum(1 - 1 / t_squared, 0), weights.T


def _class_means(X: Floats, y: Ints, k: int) -> Floats:
    member = np.eye(k)[y]
    return np.asarray(member.T @ X / np.maximum(member.sum(axis=0), 1)[:, None])
