"""What makes a mixture in this library, from its held-out references, pure and mixed."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import numpy as np
from scipy.sparse import csr_array, vstack

from msclassify.analyses.library.frozen import FrozenLibrary, MixtureLimit
from msclassify.analyses.library.mixture import (
    LEAST_GAIN,
    Blend,
    as_pairs,
    candidates,
    mixed,
    pair_rows,
)
from msclassify.analyses.library.profiles import unit
from msclassify.arrays import Floats, Ints, Mask
from msclassify.parallel import Workers

# A limit lies this far beyond what all but this share of the pure samples stay under.
_MARGIN, _MISTAKEN = 1.25, 0.02
# A second entry must gain at least the first of these shares of what it gains in an even mixture.
# It need never gain more than the second, so that a few mixed references cannot blind a library.
_LEAST_OF_EVEN, _MOST_OF_EVEN = 0.035, 0.5
# Likewise for the unexplained signal: with replicates, and where none shows what is usual.
_UNEXPLAINED_OF_EVEN, _ASSUMED_UNEXPLAINED = 0.25, 0.25
_OF_UNRELATED = 0.5  # both figures, for an even mixture of entries without a common peak
_LEAST_CLOSER = 0.3  # A second profile of the same entry may take a quarter, by averaging noise.
_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Reference ``samples`` of an ``entry`` each, and the ``rest`` of that, over the bins.

    A sample stands in for a rest that it lacks. ``other`` is its best match among the other
    entries, if there are any.
    """

    samples: csr_array
    entry: Ints
    rest: csr_array
    has_rest: Mask
    other: Ints


def learned_mixing(library: FrozenLibrary, held: HeldOut, workers: Workers) -> MixtureLimit:
    """Pure samples are tried with their own entry in the library, and as strangers without it."""
    # Without samples that show the noise, two close entries may always fit better than one.
    measured, rows = library.limit.basis == "samples", range(len(held.entry))
    parts = (rows[first : first + _AT_ONCE] for first in rows[::_AT_ONCE])
    tried = workers.map(partial(_of_pure_samples, library, held, measured), parts, threads=True)
    distinct, unexplained, closer = (list(chain(*each)) for each in zip(*tried, strict=True))
    gain, foreign = _of_even_mixtures(library, held)
    usual = max(_beyond(unexplained), 0.0 if measured else _ASSUMED_UNEXPLAINED)
    return MixtureLimit(
        float(np.clip(_beyond(distinct), _LEAST_OF_EVEN * gain, _MOST_OF_EVEN * gain)),
        max(_beyond(closer), _LEAST_CLOSER) if measured else 1.0,
        max(usual, _UNEXPLAINED_OF_EVEN * foreign),
    )


def _of_pure_samples(
    library: FrozenLibrary, held: HeldOut, paired: bool, rows: range
) -> tuple[list[float], list[float], list[float]]:
    """What a distinct second entry gains, what is unexplained, and what a close one is worth."""
    distinct, unexplained, pairs = list[float](), list[float](), list[csr_array]()
    for i in rows:
        sample, entry = _row(held.samples, i), held.entry[i]
        if held.has_rest[i]:
            known = Blend.of(library.axis, sample, entry, _row(held.rest, i))
            distinct.append(_distinct_gain(candidates(library, known, LEAST_GAIN)))
            unexplained.append(known.unexplained)
        if (best := held.other[i]) != entry:
            stranger = Blend.of(library.axis, sample, best, library.entry(best))
            options = candidates(library, stranger, LEAST_GAIN, barred=[entry])
            first = list(islice(options, 1))
            distinct.append(_distinct_gain(chain(first, options)))
            pairs += map(pair_rows, first if paired else [])
    return distinct, unexplained, list(as_pairs(library, vstack(pairs, "csr"))[1]) if pairs else []


def _of_even_mixtures(library: FrozenLibrary, held: HeldOut) -> tuple[float, float]:
    """The usual gain of the second entry, and the signal that the first leaves unexplained."""
    figures = []
    for a, b in enumerate(np.random.default_rng(0).permutation(len(held.entry))):
        if held.entry[a] != held.entry[b]:
            even = mixed(np.stack([_row(held.samples, a), _row(held.samples, b)]))
            one = Blend.of(library.axis, even, held.entry[a], _row(held.rest, a))
            if (both := next(one.extended(held.entry[[b]], [_row(held.rest, b)]))).distinct:
                figures.append((both.gain, one.unexplained))
    gain, foreign = np.median(figures or [(_OF_UNRELATED, _OF_UNRELATED)], axis=0)
    return float(gain), float(foreign)


def _row(rows: csr_array, number: int) -> Floats:
    return unit(rows[number : number + 1].toarray()[0])


def _distinct_gain(options: Iterable[Blend]) -> float:
    return next((blend.gain for blend in options if blend.distinct), 0.0)


def _beyond(pure: list[float]) -> float:
    return _MARGIN * float(np.quantile(pure or [0.0], 1 - _MISTAKEN, method="lower"))
