"""Which entries together explain a sample.

Entries are added one at a time by least squares, as in orthogonal matching pursuit. All profiles
here are drawn, have length 1, and are not damped: a peak is there or it is not.

The slide, the least gain and the shares of signal were chosen on the public study
bacterial_mixtures, against the pure cultures of isolates, species, micromass and acinetobacter.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import islice

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.damped import Damped
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.profiles import ROOT, distance, unit
from msclassify.arrays import Floats, Ints, Mask

MOST_COMPONENTS = 6
LEAST_GAIN = 0.005
"""Less is never worth an entry."""
_SHORTLIST = 12
_MOST_UNEXPLAINED = 0.5  # Entries that leave most of the signal are not what a sample is made of.
# Shares of a peak in a profile. It is present at a hundredth of its height, as a minor component's
# may be, and explained at a sixteenth.
_PRESENT, EXPLAINED = 0.3, 0.5
# Of a distinct entry's signal, the sample shows the first share, and the second in peaks that the
# other components lack. A stranger shows less of its relatives, and what sets close relatives apart
# in a pure culture is faint.
_SHOWN_SIGNAL, _OWN_SIGNAL = 0.45, 0.15


@dataclass(frozen=True, eq=False)
class Blend:
    """``entries`` fitted to a ``sample``. Their ``profiles`` are moved by ``slides`` bins.

    ``gain`` is the share of the sample's squares that the last one explains beyond the others.
    """

    axis: Axis
    sample: Floats
    entries: Ints
    slides: Ints
    profiles: Floats
    gain: float

    @classmethod
    def of(cls, axis: Axis, sample: Floats, entry: int, profile: Floats) -> "Blend":
        """With one entry."""
        none = np.empty(0, dtype=int)
        empty = cls(axis, sample, none, none, np.empty((0, len(sample)), sample.dtype), 0.0)
        return next(empty.extended(np.array([entry]), [profile]))

    @cached_property
    def weights(self) -> Floats:
        """Of the profiles."""
        products = np.vecdot(self.profiles[:, None], self.profiles)
        return np.asarray(np.linalg.lstsq(products, self.profiles @ self.sample)[0])

    @property
    def residual(self) -> Floats:
        """What the entries leave of the sample."""
        return np.asarray(self.sample - np.dot(self.weights, self.profiles))

    @property
    def _basis(self) -> Floats:
        """Orthonormal rows that span the profiles. A single one has length 1 as it is."""
        return self.profiles if len(self.profiles) < 2 else np.linalg.qr(self.profiles.T)[0].T

    @property
    def distinct(self) -> bool:
        """Whether the sample shows each entry, with clear peaks that no other of them has."""
        for number in reversed(range(len(self.entries))):  # The newest is the likeliest to fail.
            own, width = self.profiles[number], self.axis.slide
            bins = np.flatnonzero(own > 0)
            shown = reaches(self.sample, own, _PRESENT, width, bins)
            if _signal(own[bins], shown) < _SHOWN_SIGNAL:
                return False
            others = np.delete(self.profiles, number, axis=0).max(axis=0)
            shown &= ~reaches(others, own, _PRESENT, width, bins)
            if _signal(own[bins], shown) < _OWN_SIGNAL:
                return False
        return True

    @property
    def unexplained(self) -> float:
        """The share of the sample's signal that lies in peaks that none of the entries has."""
        theirs, bins = self.profiles.max(axis=0), np.flatnonzero(self.sample > 0)
        shown = reaches(theirs, self.sample, EXPLAINED, self.axis.slide, bins)
        return _signal(self.sample[bins], ~shown)

    def extended(self, entries: Ints, profiles: Sequence[Floats]) -> Iterator["Blend"]:
        """With each of these entries in turn, the one that gains most first."""
        reach, basis = self.axis.slide, self._basis
        # Sliding the fit one way is sliding the entries the other way, and less work.
        slid = _slid(np.vstack([self.sample - np.dot(basis @ self.sample, basis), basis]), reach)
        products = np.stack([np.vecdot(slid, profile).T for profile in profiles])
        new = np.maximum(1 - (products[..., 1:] ** 2).sum(axis=2), 1e-5)
        gains = products[..., 0].clip(0) ** 2 / new
        # Of equal gains, the one that needs no slide.
        steps = (gains - 1e-9 * abs(np.arange(-reach, reach + 1))).argmax(axis=1)
        for i in np.argsort(-gains.max(axis=1), kind="stable"):
            moved = _slid(profiles[i][None], reach)[0, 2 * reach - steps[i]]
            yield Blend(
                self.axis,
                self.sample,
                np.append(self.entries, entries[i]),
                np.append(self.slides, steps[i] - reach),
                np.vstack([self.profiles, moved]),
                float(gains[i].max()),
            )


def explained(library: FrozenLibrary, sample: Floats, best: int, needed: float) -> Blend:
    """The ``best`` match, and any entries that are mixed with it.

    ``needed`` is the score that the best match needs.
    """
    limit = library.mixing
    blend = alone = Blend.of(library.axis, sample, best, library.entry(best))
    while len(blend.entries) < MOST_COMPONENTS:
        more = next((b for b in candidates(library, blend, limit.distinct) if b.distinct), None)
        if more is None:
            break
        blend = more
    if blend.unexplained > _MOST_UNEXPLAINED:
        return alone
    if blend is alone and limit.close < 1:
        # Close relatives have few peaks of their own. Together they must fit, and far better.
        for pair in islice(candidates(library, alone, LEAST_GAIN), 1):
            score, closer = as_pairs(library, pair_rows(pair))
            if score[0] >= needed and closer[0] >= limit.close:
                return pair
    return blend


def candidates(
    library: FrozenLibrary, blend: Blend, least: float, barred: Sequence[int] = ()
) -> Iterator[Blend]:
    """The blend with each further entry that gains at least this much, the best first."""
    axis, residual = library.axis, blend.residual
    others = np.delete(np.arange(len(library.entries)), [*blend.entries, *barred])
    if residual @ residual < least or not len(others):
        return
    if len(others) > _SHORTLIST:
        promise = library.products(_widened(residual, axis.slide))
        others = others[np.argpartition(-promise[others], _SHORTLIST)[:_SHORTLIST]]
    for more in blend.extended(others, [library.entry(other) for other in others.tolist()]):
        if more.gain < least:
            break
        if (more.weights > 0).all():
            yield more


def mixed(profiles: Floats) -> Floats:
    """The profile of their mixture. It is heights that add up, and not their roots."""
    heights = _heights(profiles).sum(axis=0)
    filled = np.flatnonzero(heights > 0)
    heights[filled] **= 1 / ROOT
    return unit(heights)


def pair_rows(pair: Blend) -> csr_array:
    """The sample, its first entry, and the mixture of its two."""
    rows = np.stack([pair.sample, pair.profiles[0], mixed(pair.weights[:, None] * pair.profiles)])
    filled = np.flatnonzero(rows > 0)
    starts = filled.searchsorted(np.arange(4) * rows.shape[1])
    return csr_array((rows.ravel()[filled], filled % rows.shape[1], starts), rows.shape)


def as_pairs(library: FrozenLibrary, rows: csr_array) -> tuple[Floats, Floats]:
    """Each sample's score against the mixture of its two entries, and what the second is worth.

    That is the share that it takes off the distance from the first. ``rows`` has the
    ``pair_rows`` of one or more samples.
    """
    damped = Damped.of(library.damping, rows)
    alone, together = (damped[::3].scores_with(damped[k::3]) for k in (1, 2))
    return together, 1 - distance(together) / distance(alone)


def reaches(profile: Floats, peaks: Floats, share: float, width: int, at: Ints) -> Mask:
    """Whether a profile has this share of ``peaks``, give or take half the ``width`` of a peak."""
    near = at + np.arange(-(width // 2), width // 2 + 1)[:, None]
    return np.asarray(profile.take(near, mode="clip").max(axis=0) > share * peaks[at])


def _widened(profile: Floats, reach: int) -> Floats:
    """The greatest value within ``reach`` of each bin."""
    return np.asarray(reduce(np.maximum, _slid(profile[None], reach)[0]))


def _heights(profiles: Floats) -> Floats:
    return (profiles**2) ** (ROOT // 2)


def _signal(profile: Floats, bins: Mask) -> float:
    heights = _heights(profile)
    return float(heights @ bins / heights.sum())


def _slid(rows: Floats, reach: int) -> Floats:
    """With a new middle axis, along which each row moves to the left by single bins."""
    margin = np.zeros((len(rows), reach), rows.dtype)
    return sliding_window_view(np.hstack([margin, rows, margin]), rows.shape[1], axis=1)
