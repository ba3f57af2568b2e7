"""What makes a mixture in this library, from its held-out references, pure and mixed."""

from dataclasses import dataclass

import numpy as np

from msclassify.analyses.library.frozen import FrozenLibrary, MixtureLimit
from msclassify.analyses.library.mixture import (
    LEAST_GAIN,
    Blend,
    as_pairs,
    candidates,
    entry_of,
    mixed,
)
from msclassify.arrays import Floats, Ints, Mask

# A limit lies this far beyond what all but this share of the pure samples stay under.
_MARGIN, _MISTAKEN = 1.25, 0.02
# A second entry must gain at least the first of these shares of what it gains in an even mixture.
# It need never gain more than the second, so that a few mixed references cannot blind a library.
_LEAST_OF_EVEN, _MOST_OF_EVEN = 0.035, 0.5
# Likewise for the unexplained signal: with replicates, and where none shows what is usual.
_UNEXPLAINED_OF_EVEN, _ASSUMED_UNEXPLAINED = 0.25, 0.25
_OF_UNRELATED = 0.5  # both figures, for an even mixture of entries without a common peak
_LEAST_CLOSER = 0.3  # A second profile of the same entry may take a quarter, by averaging noise.


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Reference ``samples`` of an ``entry`` each, and the ``rest`` of that, as for a ``Blend``.

    A sample stands in for a rest that it lacks. ``other`` is its best match among the other
    entries, if there are any.
    """

    samples: Floats
    entry: Ints
    rest: Floats
    has_rest: Mask
    other: Ints


def learned_mixing(library: FrozenLibrary, held: HeldOut) -> MixtureLimit:
    """Pure samples are tried with their own entry in the library, and as strangers without it."""
    axis = library.axis
    distinct, pairs, unexplained = list[float](), list[Blend](), list[float]()
    for i, (sample, entry) in enumerate(zip(held.samples, held.entry, strict=True)):
        if held.has_rest[i]:
            known = Blend.of(axis, sample, entry, held.rest[i])
            distinct.append(_distinct_gain(candidates(library, known, LEAST_GAIN)))
            unexplained.append(known.unexplained)
        if (best := held.other[i]) != entry:
            stranger = Blend.of(axis, sample, best, entry_of(library, best))
            options = candidates(library, stranger, LEAST_GAIN, barred=[entry])
            distinct.append(_distinct_gain(options))
            pairs += options[:1]
    gain, foreign = _of_even_mixtures(library, held)
    # Without samples that show the noise, two close entries may always fit better than one.
    measured = library.limit.basis == "samples"
    usual = max(_beyond(unexplained), 0.0 if measured else _ASSUMED_UNEXPLAINED)
    closer = list(as_pairs(library, pairs)[1]) if measured and pairs else []
    return MixtureLimit(
        float(np.clip(_beyond(distinct), _LEAST_OF_EVEN * gain, _MOST_OF_EVEN * gain)),
        max(_beyond(closer), _LEAST_CLOSER) if measured else 1.0,
        max(usual, _UNEXPLAINED_OF_EVEN * foreign),
    )


def _of_even_mixtures(library: FrozenLibrary, held: HeldOut) -> tuple[float, float]:
    """The usual gain of the second entry, and the signal that the first leaves unexplained."""
    figures = []
    for a, b in enumerate(np.random.default_rng(0).permutation(len(held.entry))):
        if held.entry[a] != held.entry[b]:
            one = Blend.of(library.axis, mixed(held.samples[[a, b]]), held.entry[a], held.rest[a])
            if (both := next(one.extended(held.entry[[b]], held.rest[[b]]))).distinct:
                figures.append((both.gain, one.unexplained))
    gain, foreign = np.median(figures or [(_OF_UNRELATED, _OF_UNRELATED)], axis=0)
    return float(gain), float(foreign)


def _distinct_gain(options: list[Blend]) -> float:
    return next((blend.gain for blend in options if blend.distinct), 0.0)


def _beyond(pure: list[float]) -> float:
    return _MARGIN * float(np.quantile(pure or [0.0], 1 - _MISTAKEN, method="lower"))
