"""How far from the classes a sample may lie, from training samples that are held out in turn.

The limit goes between those and samples that must get no call: rows whose columns are shuffled or
shifted and, where classes may be missing, each class as if it had not been in training.
"""

from dataclasses import replace

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.core.forms.resemblance import Resemblance
from msclassify.validation.design import StudyDesign, codes

_FEWEST_SUBJECTS, _FEWEST_FEATURES = 10, 10
_MOST_FEATURES, _MOST_ROWS, _MOST_AXES = 1500, 240, 20
_FOLDS = 4
_MANY_CLASSES = 5
_KEPT, _KEPT_AMONG_RELATIVES = 0.985, (0.75, 0.95)
"""The shares of held-out samples that must get a call. The least is for the smallest classes,
which the final model knows much better than the folds do."""
_GENEROUS = 4.0
"""In mean squares: where nothing speaks for less, twice as far as the held-out samples lie."""


def fit_resemblance(
    X: Floats, design: StudyDesign, noise: Floats | None, replicates: float, strangers: bool
) -> Resemblance | None:
    """None if there is too little to go by.

    ``noise`` is each feature's variance between replicates. With ``strangers``, a new sample may
    be of a class that training lacks.
    """
    if len(np.unique(design.subject)) < _FEWEST_SUBJECTS or X.shape[1] < _FEWEST_FEATURES:
        return None
    rng = np.random.default_rng(0)
    columns = np.arange(X.shape[1])[:: -(-X.shape[1] // _MOST_FEATURES)]
    X, fold = X[:, columns], design.folds(_FOLDS, rng)
    parts = []
    for number in np.unique(fold):
        rest, held = fold != number, rng.permutation(np.flatnonzero(fold == number))[:_MOST_ROWS]
        seen = np.unique(design.y[rest])
        held = held[np.isin(design.y[held], seen)]
        part, few = _fitted(X[rest], codes(design.y[rest])), X[held[: _MOST_ROWS // 16]]
        apart = _both(part, X[held])
        others = np.where(seen == design.y[held, None], np.inf, apart)
        spoiled = np.vstack([rng.permuted(few, axis=1), np.roll(few, 1, axis=1)])
        parts.append([each.min(axis=2) for each in (apart, others, _both(part, spoiled))])
    known, unseen, spoiled = (np.hstack(each) for each in zip(*parts, strict=True))
    bad, kept = spoiled, _KEPT
    if among_relatives := strangers and design.k >= _MANY_CLASSES:
        size = design.counts.sum() / design.k
        bad, kept = unseen, float(np.clip(1 - 1 / size, *_KEPT_AMONG_RELATIVES))
    least = np.quantile(known, kept, axis=1, method="higher")
    # In a sparse table, squares count a row's peaks, and only its shape says where they are.
    by_squares, by_shapes = (bad > least[:, None]).mean(axis=1)
    way = int(by_shapes > max(by_squares + 0.02, 0.5) and not among_relatives)
    limit = _GENEROUS * least[way]
    if np.median(bad[way]) > least[way]:
        limit = np.clip(np.sqrt(least[way] * np.quantile(bad[way], 0.05)), least[way], limit)
    whole = _fitted(X, design.y)
    return replace(
        whole,
        columns=columns,
        by_shape=bool(way),
        limit=float(limit) or np.inf,
        noise=0.0 if noise is None else float(np.mean(noise[columns] / whole.scale**2)),
        replicates=replicates,
        to_called=among_relatives,
    )


def _both(classes: Resemblance, X: Floats) -> Floats:
    return np.array([classes.squares(X), classes.shapes(X)])


def _fitted(X: Floats, y: Ints) -> Resemblance:
    centre, means = X.mean(axis=0), means_by(X, y)
    within = X[:: -(-len(X) // _MOST_ROWS)] - means[y[:: -(-len(X) // _MOST_ROWS)]]
    variance = (within**2).mean(axis=0)
    # No feature may rule the distance because it happened to vary little.
    scale = np.sqrt(variance + variance.mean() + 1e-3 * means.var(axis=0).mean() + 1e-24)
    within = within / scale
    squares, left = np.linalg.eigh(within @ within.T)
    # Few axes for many samples, so that none can be worked out from them.
    count = min((len(within) - len(means)) // 3, X.shape[1] // 4, _MOST_AXES)
    squares, left = squares[::-1][:count].clip(1e-12), left[:, ::-1][:, :count]
    usual = (within**2).sum() / min(within.shape)
    axes = (left.T @ within) / np.sqrt(squares)[:, None]
    damped = squares / (squares + 0.3 * usual)
    return Resemblance(np.arange(X.shape[1]), centre, scale, (means - centre) / scale, axes, damped)
