"""References that are held out, and matched to the library as a new sample would be."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.profiles import distance, unit
from msclassify.analyses.library.score_limit import RANKS, scatter_of, variety_of
from msclassify.arrays import Floats, means_by
from msclassify.model.damping import Replicated, fit_damping

_FOLDS = 8
_COLUMNS = ["distance", "third", "n_spectra", "scatter", "n_samples", "spectrum_share", "variety"]
_BINS_AT_ONCE = 4096


def in_their_span(X: Floats, entries: csr_array) -> tuple[Floats, Floats]:
    """Both in coordinates that keep each length, and each product with a row of ``X``.

    That is all that trials need, and there are far fewer measurements than bins. The last
    coordinate holds what an entry has outside the span.
    """
    products, across = np.zeros((len(X), len(X))), np.zeros((entries.shape[0], len(X)))
    columns = entries.astype(float).tocsc()
    for first in range(0, X.shape[1], _BINS_AT_ONCE):
        part = X[:, first : first + _BINS_AT_ONCE].astype(float)
        products += part @ part.T
        across += columns[:, first : first + _BINS_AT_ONCE] @ part.T
    squares, vectors = np.linalg.eigh(products)
    real = squares > 1e-10 * squares.max(initial=0)
    basis = vectors[:, real] / np.sqrt(squares[real])
    inside = across @ basis
    outside = np.sqrt((columns.power(2).sum(axis=1) - (inside**2).sum(axis=1)).clip(0))
    return np.c_[products @ basis, np.zeros(len(X))], np.c_[inside, outside]


def trials(known: Replicated, entries: Floats) -> pd.DataFrame:
    """A row for each sample that can be matched to the rest of its entry, with no say in the fit.

    It has the ``distance`` to that rest, and all that the score needed depends on.
    """
    rows = []
    for fold in range(_FOLDS):
        held = known.sample % _FOLDS == fold
        tried = np.unique(known.sample[held & np.isin(known.entry, known.entry[~held])])
        if not len(tried):
            continue
        rest = known[~held]
        damping = fit_damping(rest)
        rivals = unit(damping.apply(entries))
        samples = damping.apply(means_by(rest.X, rest.sample))
        _, first, counts = np.unique(rest.sample, return_index=True, return_counts=True)
        entry = rest.entry[first]
        present, code = np.unique(entry, return_inverse=True)
        variety = dict(zip(present, variety_of(scatter_of(samples, code)), strict=True))
        for sample in tried:
            own = known[known.sample == sample]
            others = entry == (name := own.entry[0])
            damped = damping.apply(own.X)
            mean = unit(damped.mean(axis=0))
            distances = distance(rivals @ mean)
            distances[name] = distance(unit(samples[others].mean(axis=0)) @ mean)
            third = np.sort(np.r_[distances, [np.inf] * RANKS])[RANKS - 1]
            scatter, k = scatter_of(damped, own.sample - sample)[0], others.sum()
            share = np.sum(1 / counts[others]) / k**2
            rows.append((distances[name], third, len(own.X), scatter, k, share, variety[name]))
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=float)
