"""Peak lists as sparse rows over an axis, their means, and the distance between them.

The root, the faintest peak and the damping were chosen on isolates, species and micromass.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array, diags_array

from msclassify.analyses.library.axes import Axis
from msclassify.arrays import Floats, Ints
from msclassify.preprocessing.peak_lists import PeakLists

BLOCK = 256
"""How many profiles are drawn at once."""
ROOT = 4
"""Profiles hold this root of the heights, so that many small peaks outvote a few large ones."""
_BINS_AT_ONCE = 2048


def profiles_of(axis: Axis, lists: PeakLists) -> csr_array:
    """A row for each list, which has length 1 once it is drawn."""
    _, height, snr = lists.peaks.T
    noise = height / snr
    # A peak fades out as it nears the noise, so that it matters little whether it was listed.
    values = (height + noise) ** (1 / ROOT) - noise ** (1 / ROOT)
    shape = (len(lists), axis.spread.shape[0])
    return of_length_1(csr_array((values, (lists.owner, axis.placed(lists))), shape=shape), axis)


def of_length_1(profiles: csr_array, axis: Axis) -> csr_array:
    """Scaled to have that length once they are drawn."""
    return divided(profiles, lambda part: np.sqrt(squares_of(part @ axis.spread)))


def divided(profiles: csr_array, lengths: Callable[[csr_array], Floats]) -> csr_array:
    """By what a function gives for them, a block at a time."""
    parts = [lengths(profiles[i : i + BLOCK]) for i in range(0, profiles.shape[0], BLOCK)]
    return csr_array(diags_array(1 / np.concatenate(parts)) @ profiles, dtype=np.float32)


def drawn(profiles: csr_array, axis: Axis) -> Floats:
    """Over the bins, where peaks have their width."""
    return np.asarray((profiles @ axis.spread).toarray())


def filled_columns(rows: csr_array) -> Iterator[tuple[Ints, Floats]]:
    """The columns that are not empty, some at a time: their numbers, and their values."""
    columns = rows.tocsc()
    filled = np.flatnonzero(np.diff(columns.indptr))
    for first in range(0, len(filled), _BINS_AT_ONCE):
        bins = filled[first : first + _BINS_AT_ONCE]
        yield bins, columns[:, bins].toarray()


def squares_of(rows: csr_array) -> Floats:
    """Each row's sum of them."""
    squares = csr_array((np.square(rows.data, dtype=float), rows.indices, rows.indptr), rows.shape)
    return np.asarray(squares.sum(axis=1))


def unit(X: Floats) -> Floats:
    """Each row with length 1."""
    return np.asarray(X / np.linalg.norm(X, axis=-1, keepdims=True))


def distance(score: Floats) -> Floats:
    """-ln(score). On that scale, independent noises add up.

    It is never quite 0, so that rounding cannot put a copy beyond a limit that copies gave.
    """
    return np.asarray(-np.log(np.asarray(score, dtype=float).clip(0.01, 1 - 1e-5)))


def sums(code: Ints, weight: Floats, dtype: DTypeLike = np.float32) -> csr_array:
    """The matrix that adds up the rows of each ``code`` from 0 up, with these weights."""
    return csr_array((weight, (code, np.arange(len(code)))), dtype=dtype)


def means(profiles: csr_array, code: Ints) -> csr_array:
    """The mean row of each ``code`` from 0 up."""
    return csr_array(sums(code, 1 / np.bincount(code)[code], profiles.dtype) @ profiles)


def without_each(samples: csr_array, entry: Ints) -> Callable[[Ints], csr_array]:
    """For some of the samples, the sum of their entry's others. A lone sample stands in."""
    totals, several = sums(entry, np.ones(len(entry)), float) @ samples, np.bincount(entry) > 1

    def rests(chosen: Ints) -> csr_array:
        own = diags_array(several[entry[chosen]].astype(float)) @ samples[chosen]
        return csr_array(totals[entry[chosen]] - own, dtype=np.float32)

    return rests
