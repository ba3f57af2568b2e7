"""References that are held out, and matched to the library as a new sample would be."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.profiles import distance, drawn, unit
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import RANKS, scatter_of, variety_of
from msclassify.arrays import Floats, means_by
from msclassify.model.damping import Replicated, fit_damping

_FOLDS = 8
_FEWEST_TRIALS = 4
_COLUMNS = [
    *("sample", "distance", "other", "other_distance"),
    *("third", "n_spectra", "scatter", "n_samples", "spectrum_share", "variety"),
]
_MOST_STUDIED = 1000  # measurements from which the noise is learned
_BINS_AT_ONCE = 4096


def studied(axis: Axis, references: References, each: csr_array) -> Replicated:
    """The rows that have replicates. Of too many, a few samples each of as many entries as fit."""
    entry, sample = references.codes()
    first, last = entry.searchsorted(entry), entry.searchsorted(entry, "right") - 1
    spectrum = np.arange(len(sample)) - sample.searchsorted(sample)
    turn = np.maximum((sample - sample[first]) // 4, spectrum // 8)
    shuffled = np.random.default_rng(0).permutation(entry[-1] + 1)[entry]
    order = np.lexsort((shuffled, turn, sample[first] == sample[last]))
    rows = np.sort(order[(last > first)[order]][:_MOST_STUDIED])
    return Replicated(drawn(each[rows], axis), sample[rows], entry[rows])


def trials(library: FrozenLibrary, each: csr_array) -> tuple[str, pd.DataFrame]:
    """What could be held out often enough: "samples", "spectra" or "none". And those trials."""
    known = studied(library.axis, library.references, each)
    if len(known.X):
        X, entries = _in_their_span(known.X, library.profiles @ library.axis.spread)
        for basis, held in (("samples", known.sample), ("spectra", np.arange(len(X)))):
            if len(found := _held_out(Replicated(X, held, known.entry), entries)) >= _FEWEST_TRIALS:
                return basis, found
    return "none", pd.DataFrame(columns=_COLUMNS)


def _in_their_span(X: Floats, entries: csr_array) -> tuple[Floats, Floats]:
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


def _held_out(known: Replicated, entries: Floats) -> pd.DataFrame:
    """A row for each sample that can be matched to the rest of its entry, with no say in the fit.

    It has the ``distance`` to that rest, the nearest ``other`` entry and its distance, and all
    that the score needed depends on.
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
            distances[name] = np.inf
            nearest = distances.argmin(), distances.min()
            distances[name] = distance(unit(samples[others].mean(axis=0)) @ mean)
            third = np.sort(np.r_[distances, [np.inf] * RANKS])[RANKS - 1]
            scatter, k = scatter_of(damped, own.sample - sample)[0], others.sum()
            share = np.sum(1 / counts[others]) / k**2
            facts = third, len(own.X), scatter, k, share, variety[name]
            rows.append((sample, distances[name], *nearest, *facts))
    return pd.DataFrame(rows, columns=_COLUMNS)
