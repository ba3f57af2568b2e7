"""How a model knows its training samples again, without holding their names or their values.

It keeps hashes: of each measurement's content, and of a few sets of its features after each usual
kind of rounding. One set is the panel, so a table that was cut to the panel is known too.

A few values could be found again from a full hash by trying them all. Their hash is cut so short
that one value in 16 fits it, and only a whole cohort of fits shows anything.
"""

import hashlib
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask

BY_NAME = "row "
"""Begins the ``content_hash`` of a row whose values do not tell it from others."""
_DECIMALS, _DIGITS = range(7), range(2, 7)
_WITNESSES, _SETS, _MOST_IN_A_SET = 16, 3, 64
# How likely a new sample may be to agree with some training sample, for a full and a short hash.
_FULL_CHANCE, _SHORT_CHANCE = 1e-8, 0.1
_SPARE_BITS = 4
_FAR_FROM_A_TIE = 17
"""No new sample will equal one of training, if any two of those differ in so many features."""


def content_hashes(contents: Array) -> Ints:
    """One for each measurement's ``content_hash``. It is 0 where that is only a name."""
    digests = (
        b"" if text.startswith(BY_NAME) else hashlib.blake2b(text.encode(), digest_size=7).digest()
        for text in map(str, contents)
    )
    return np.array([int.from_bytes(digest) for digest in digests], dtype=np.int64)


def among(contents: Array, seen: Ints) -> Mask:
    """Which of these measurements a model with the hashes ``seen`` knows by their content."""
    hashes = content_hashes(contents)
    return np.asarray(np.isin(hashes, seen) & (hashes != 0))


def value_hashes(values: pd.DataFrame, inputs: Sequence[str], panel: Sequence[str]) -> Ints:
    """Those of training rows, at the roundings that still tell samples apart."""
    kept: list[Ints] = [np.empty(0, np.int64)]
    bits = len(values).bit_length() + _SPARE_BITS
    for kind, rounded in _roundings(values, inputs, panel):
        hashes, chance = _hashed(kind, rounded), len(rounded) * _chance_of_a_tie(rounded)
        if chance < _FULL_CHANCE and len(np.unique(hashes)) >= 0.99 * len(hashes):
            kept.append(hashes)
        elif chance < _SHORT_CHANCE and len(np.unique(hashes)) >= 0.9 * len(hashes) and kind < 100:
            kept.append(_short(kind, bits, hashes))
    return np.concatenate(kept)


def recognized(
    seen: Ints, values: pd.DataFrame, inputs: Sequence[str], panel: Sequence[str]
) -> Mask:
    """The rows of ``values`` that a model with the hashes ``seen`` was trained on."""
    found, lengths = np.zeros(len(values), dtype=bool), np.unique(~seen[seen < 0] >> 32 & 0xFF)
    known = pd.Index(seen).unique()
    for kind, rounded in _roundings(values, inputs, panel):
        hashes = _hashed(kind, rounded)
        found |= known.get_indexer(hashes) >= 0
        distinct = np.unique(hashes, return_index=True)[1]
        for bits in lengths:
            fits = known.get_indexer(_short(kind, int(bits), hashes)) >= 0
            if _beyond_chance(int(fits[distinct].sum()), len(distinct)):
                found |= fits
    return found


def _beyond_chance(fitting: int, count: int) -> bool:
    """Whether so many of ``count`` new rows would hardly fit short hashes by accident."""
    chance, least_p = 2.0**-_SPARE_BITS + _SHORT_CHANCE, 1e-6
    if chance**fitting >= least_p:  # P is at least this, so a few rows need not wait for scipy.
        return False
    from scipy.special import bdtrc

    return bool(bdtrc(fitting - 1, count, chance) < least_p)


def watched(inputs: Sequence[str], panel: Sequence[str]) -> list[list[str]]:
    """The sets of features that are hashed, the panel first."""
    spread = sorted(inputs)[:: max(len(inputs) // (_WITNESSES * _SETS), 1)]
    sets = [spread[start::_SETS][:_WITNESSES] for start in range(_SETS)]
    return [sorted(panel)[:_MOST_IN_A_SET], spread[:_MOST_IN_A_SET], *sets]


def _roundings(
    values: pd.DataFrame, inputs: Sequence[str], panel: Sequence[str]
) -> Iterator[tuple[int, Floats]]:
    """Each set at each rounding, with a number for that kind: below 100 for the panel."""
    for number, names in enumerate(watched(inputs, panel)):
        if not names or not set(names) <= set(values.columns):
            continue
        X = np.nan_to_num(values[names].to_numpy(dtype=float), nan=0.0)
        size = 10.0 ** np.floor(np.log10(np.abs(np.where(X == 0, 1, X))))
        for places in _DECIMALS:
            yield 100 * number + places, np.round(X, places)
        for digits in _DIGITS:
            yield 100 * number + 50 + digits, np.round(X / size, digits - 1) * size


def _chance_of_a_tie(X: Floats) -> float:
    """That two samples agree in all these features, from their ties, steps and correlation."""
    X = X[:200, np.ptp(X[:200], axis=0) > 0]  # A constant's SD may be 1e-16.
    if not X.size:
        return 1.0
    from scipy.spatial.distance import pdist

    differing = round(pdist(X, "hamming").min() * X.shape[1])
    if differing >= _FAR_FROM_A_TIE:  # as in a wide table of presence and absence
        return 0.0
    step = np.full(X.shape[1], 1e-6)
    for places in reversed(_DECIMALS):
        step[(np.abs(X - X.round(places)) <= 1e-12 * np.abs(X)).all(axis=0)] = 10.0**-places
    # Two tied pairs are no more than the steps alone may give.
    place, changes = np.arange(len(X))[:, None], np.diff(np.sort(X, axis=0), axis=0, prepend=np.nan)
    equal_before = place - np.maximum.accumulate(place * (changes != 0))
    ties = (2 * equal_before.sum(axis=0) - 4) / (len(X) * (len(X) - 1))
    each = np.minimum(np.maximum(ties, step / (2 * np.sqrt(np.pi) * X.std(axis=0))), 1)
    correlation = 0.9 * np.atleast_2d(np.corrcoef(X.T)) + 0.1 * np.eye(X.shape[1])
    return float(np.exp(np.log(each).sum() - np.linalg.slogdet(correlation)[1] / 2))


def _hashed(kind: int, rounded: Floats) -> Ints:
    # As float32, equal decimals are equal whatever arithmetic led to them. Adding 0 mends -0.
    with np.errstate(over="ignore"):
        cells = (rounded.astype("<f4") + np.float32(0)).view("<u4").astype(np.uint64)
    state = np.full(len(cells), kind + 1, np.uint64)
    for column in cells.T:
        state = (state ^ column) * np.uint64(0x9E3779B97F4A7C15)
        state ^= state >> np.uint64(29)
    return (state >> np.uint64(8)).astype(np.int64)


def _short(kind: int, bits: int, hashes: Ints) -> Ints:
    """Negative, unlike the full ones, and with its kind and length in it."""
    return ~(kind << 40 | bits << 32 | hashes >> (56 - bits))
