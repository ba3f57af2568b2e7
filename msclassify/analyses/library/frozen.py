"""A library as its file holds it: a profile for each entry, and how samples are scored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import ScoreLimit, fit_limit, scatter_of
from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.model.damping import Damping, Replicated, fit_damping
from msclassify.preprocessing.peak_lists import PeakLists
from msclassify.record import Record

RANKS = 3
_BLOCK = 256
_MOST_STUDIED = 1000  # measurements from which the noise is learned


@dataclass(frozen=True, eq=False)
class Matches:
    """A row for each sample: its best entries, their scores and limits, and its own profile."""

    entry: Ints
    score: Floats
    min_score: Floats
    profiles: csr_array


@dataclass(frozen=True, eq=False)
class FrozenLibrary(Record, kind="library"):
    """``label`` is the sheet's column that named the entries.

    ``values``, ``points`` and ``start`` are a sparse matrix of the entries' profiles, each scaled
    to have length 1 once it is drawn and damped.
    """

    label: str
    axis: Axis
    references: References
    values: Floats
    points: Ints
    start: Ints
    damping: Damping
    limit: ScoreLimit

    @cached_property
    def profiles(self) -> csr_array:
        """Entries by the points of the axis."""
        shape = (len(self.start) - 1, self.axis.spread.shape[0])
        profiles = csr_array((self.values, self.points, self.start), shape=shape)
        profiles.check_format()  # scipy would follow a wrong index out of the array
        return profiles

    @cached_property
    def entries(self) -> pd.DataFrame:
        """By name: how many samples and spectra each has, and its ``spectrum_share`` of noise."""
        entry, sample = self.references.codes()
        n_samples = np.bincount(entry[np.unique(sample, return_index=True)[1]])
        columns = {
            "n_samples": n_samples,
            "n_spectra": np.bincount(entry),
            "spectrum_share": np.bincount(entry, _weights(entry, sample) ** 2),
        }
        return pd.DataFrame(columns, pd.Index(pd.unique(self.references.entry), name="entry"))

    @property
    def names(self) -> Array:
        """Of the entries, in the order of ``profiles``."""
        return np.asarray(self.entries.index, dtype=object)

    def match(self, lists: PeakLists, sample: Ints) -> Matches:
        """Score each ``sample`` code, from 0 up, by the mean of its measurements ``lists``."""
        n_spectra, spread = np.bincount(sample), self.axis.spread
        each, scatter = _profiles(self.axis, lists), np.empty(len(n_spectra))
        shape = (len(n_spectra), min(RANKS, len(self.entries)))
        entry, score = np.empty(shape, dtype=np.intp), np.empty(shape)
        for first in range(0, len(n_spectra), _BLOCK):
            part = slice(first, first + _BLOCK)
            own = np.flatnonzero((sample >= first) & (sample < first + _BLOCK))
            spectra = self.damping.apply((each[own] @ spread).toarray())
            scatter[part] = scatter_of(spectra, sample[own] - first)
            damped = means_by(spectra, sample[own]).astype(np.float32)
            damped /= np.linalg.norm(damped, axis=1, keepdims=True)
            # Damping is symmetric, so the sample can take the entries' turn and they stay sparse.
            scores = (self.profiles @ (spread @ self.damping.apply(damped).T)).T.copy()
            rows = np.arange(len(scores))
            for rank in range(shape[1]):
                entry[part, rank] = best = scores.argmax(axis=1)
                score[part, rank], scores[rows, best] = scores[rows, best].clip(0, 1), -np.inf
        n_samples, share = (
            self.entries[n].to_numpy()[entry] for n in ("n_samples", "spectrum_share")
        )
        least = self.limit.min_score(n_spectra[:, None], scatter[:, None], n_samples, share)
        return Matches(entry, score, least, _sums(sample, 1 / n_spectra[sample]) @ each)


def fit_library(label: str, axis: Axis, references: References) -> FrozenLibrary:
    """Align the references, learn their noise, and average them: by sample, then by entry."""
    references = references.in_order()
    axis, (entry, sample) = axis.fitted(references.lists), references.codes()
    each, rows = _profiles(axis, references.lists), _studied(entry, sample)
    known = Replicated((each[rows] @ axis.spread).toarray(), sample[rows], entry[rows])
    damping, means = fit_damping(known), _sums(entry, _weights(entry, sample)) @ each
    some = damping.apply((means[:: -(-means.shape[0] // _MOST_STUDIED)] @ axis.spread).toarray())
    profiles = _of_length_1(means, axis, damping)
    profiles.sort_indices()
    return FrozenLibrary(
        label,
        axis,
        references,
        profiles.data,
        profiles.indices.astype(np.int32),
        profiles.indptr.astype(np.int32),
        damping,
        fit_limit(known, some),
    )


def _profiles(axis: Axis, lists: PeakLists) -> csr_array:
    """A row for each list. The fourth root lets many small peaks outvote a few large ones."""
    _, height, snr = lists.peaks.T
    noise = height / snr
    # A peak fades out as it nears the noise, so that it matters little whether it was listed.
    values = (height + noise) ** 0.25 - noise**0.25
    shape = (len(lists), axis.spread.shape[0])
    return _of_length_1(csr_array((values, (lists.owner, axis.placed(lists))), shape=shape), axis)


def _of_length_1(profiles: csr_array, axis: Axis, damping: Damping | None = None) -> csr_array:
    lengths = []
    for first in range(0, profiles.shape[0], _BLOCK):
        drawn = (profiles[first : first + _BLOCK] @ axis.spread).toarray()
        lengths.append(np.linalg.norm(damping.apply(drawn) if damping else drawn, axis=1))
    return csr_array(diags_array(1 / np.concatenate(lengths)) @ profiles, dtype=np.float32)


def _weights(entry: Ints, sample: Ints) -> Floats:
    """Each measurement's share of its entry, in which all samples count the same."""
    of_sample = 1 / np.bincount(sample)[sample]
    return np.asarray(of_sample / np.bincount(entry, of_sample)[entry])


def _sums(code: Ints, weight: Floats) -> csr_array:
    return csr_array((weight, (code, np.arange(len(code)))), dtype=np.float32)


def _studied(entry: Ints, sample: Ints) -> Ints:
    """The rows that have replicates. Of too many, a few samples each of as many entries as fit."""
    first, last = entry.searchsorted(entry), entry.searchsorted(entry, "right") - 1
    spectrum = np.arange(len(sample)) - sample.searchsorted(sample)
    turn = np.maximum((sample - sample[first]) // 4, spectrum // 8)
    shuffled = np.random.default_rng(0).permutation(entry[-1] + 1)[entry]
    order = np.lexsort((shuffled, turn, sample[first] == sample[last]))
    return np.sort(order[(last > first)[order]][:_MOST_STUDIED])
