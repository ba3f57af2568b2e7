"""References that are held out, and matched to the library as a new sample would be."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.profiles import distance, filled_columns, squares_of, unit
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import RANKS, scatter_of, variety_of
from msclassify.arrays import Floats, means_by
from msclassify.core.forms.damping import Damping
from msclassify.model.damping import Replicated, fit_damping

_FOLDS = 8
_FEWEST_TRIALS = 4
_COLUMNS = [
    *("sample", "distance", "other", "other_distance"),
    *("third", "n_spectra", "scatter", "n_samples", "spectrum_share", "variety"),
]
_MOST_STUDIED = 1000  # measurements from which the noise is learned


@dataclass(frozen=True, eq=False)
class Studied:
    """Drawn ``rows``, and the same as ``known``, in coordinates of their span.

    Those keep each length and each product, and there are far fewer measurements than bins. The
    directions are ``basis.T @ rows``. A last coordinate holds what lies outside the span.
    """

    rows: csr_array
    known: Replicated
    basis: Floats

    def damping(self) -> Damping:
        """Over the bins."""
        within = fit_damping(self.known)
        weights = within.axes[:, :-1] @ self.basis.T
        axes = np.zeros((len(weights), self.rows.shape[1]), np.float32)
        for bins, part in filled_columns(self.rows):
            axes[:, bins] = weights @ part
        return replace(within, axes=axes)

    def placed(self, others: csr_array) -> Floats:
        """The coordinates of other drawn profiles."""
        across, columns = np.zeros((others.shape[0], self.rows.shape[0])), others.tocsc()
        for bins, part in filled_columns(self.rows):
            across += columns[:, bins] @ part.T
        inside = across @ self.basis
        outside = np.sqrt((squares_of(others) - (inside**2).sum(axis=1)).clip(0))
        return np.asarray(np.c_[inside, outside])


class Trials(NamedTuple):
    """What could be held out often enough: "samples", "spectra" or "none". And those trials."""

    basis: str
    found: pd.DataFrame


def studied(axis: Axis, references: References, each: csr_array) -> Studied:
    """The rows that have replicates. Of too many, a few samples each of as many entries as fit."""
    entry, sample = references.codes()
    first, last = entry.searchsorted(entry), entry.searchsorted(entry, "right") - 1
    spectrum = np.arange(len(sample)) - sample.searchsorted(sample)
    turn = np.maximum((sample - sample[first]) // 4, spectrum // 8)
    shuffled = np.random.default_rng(0).permutation(entry[-1] + 1)[entry]
    order = np.lexsort((shuffled, turn, sample[first] == sample[last]))
    chosen = np.sort(order[(last > first)[order]][:_MOST_STUDIED])
    rows, products = (each[chosen] @ axis.spread).astype(float), np.zeros((len(chosen),) * 2)
    for _, part in filled_columns(rows):
        products += part @ part.T
    squares, vectors = np.linalg.eigh(products)
    real = squares > 1e-10 * squares.max(initial=0)
    basis = vectors[:, real] / np.sqrt(squares[real])
    X = np.c_[products @ basis, np.zeros(len(chosen))]
    return Studied(rows, Replicated(X, sample[chosen], entry[chosen]), basis)


def trials(library: FrozenLibrary, study: Studied) -> Trials:
    """Of samples if there are enough, and else of single spectra."""
    if len((known := study.known).X):
        entries = study.placed(library.profiles @ library.axis.spread)
        for basis, held in (("samples", known.sample), ("spectra", np.arange(len(known.X)))):
            if len(found := _held_out(replace(known, sample=held), entries)) >= _FEWEST_TRIALS:
                return Trials(basis, found)
    return Trials("none", pd.DataFrame(columns=_COLUMNS))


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
