"""A library as its file holds it: a profile for each entry, and how samples are scored."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.damped import Damped
from msclassify.analyses.library.profiles import (
    BLOCK,
    distance,
    drawn,
    means,
    of_length_1,
    profiles_of,
    unit,
)
from msclassify.analyses.library.ranks import Rank
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import RANKS, Facts, ScoreLimit
from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.core.forms.damping import Damping
from msclassify.record import Record

# Where the next match is less than this many times as far, the best is right about half the time.
_TIE = 1.05
_TWIN_GAP = 1.3  # Twins are no further from each other than this, over a sample from its best.
_MOST_KEPT = 64


@dataclass(frozen=True, eq=False)
class MixtureLimit(Record, kind="mixture-limit"):
    """A further entry must explain the share ``distinct`` of a sample, if it has peaks of its own.

    If not, it must take the share ``close`` off the sample's distance. A pure sample may have the
    share ``unexplained`` of its signal in peaks that its entry lacks.
    """

    distinct: float
    close: float
    unexplained: float


@dataclass(frozen=True, eq=False)
class Matches:
    """A row for each sample: its best entries, with their scores and limits.

    ``tied`` marks the best, and those that the sample cannot tell from it.
    """

    entry: Ints
    score: Floats
    min_score: Floats
    tied: Mask


@dataclass(frozen=True, eq=False)
class FrozenLibrary(Record, kind="library"):
    """``label`` is the sheet's column that named the entries.

    ``values``, ``points`` and ``start`` are a sparse matrix of the entries' profiles, each scaled
    to have length 1 once it is drawn and damped. Version 1 lacks the fields that have defaults,
    and ``with_limits`` learns them.
    """

    label: str
    axis: Axis
    references: References
    values: Floats
    points: Ints
    start: Ints
    damping: Damping
    limit: ScoreLimit
    variety: Floats | float = 1.0
    mixing: MixtureLimit = MixtureLimit(1.0, 1.0, 1.0)
    ranks: tuple[Rank, ...] = ()

    @cached_property
    def profiles(self) -> csr_array:
        """Entries by the points of the axis."""
        shape = (len(self.start) - 1, self.axis.spread.shape[0])
        profiles = csr_array((self.values, self.points, self.start), shape=shape)
        profiles.check_format()  # scipy would follow a wrong index out of the array
        return profiles

    @cached_property
    def entries(self) -> pd.DataFrame:
        """By name: how many samples and spectra each has, and what its noise depends on."""
        entry = self.references.codes()[0]
        columns = {
            "n_samples": np.bincount(self.references.entry_of_samples()),
            "n_spectra": np.bincount(entry),
            "spectrum_share": np.bincount(entry, self.references.shares() ** 2),
            "variety": self.variety,
        }
        return pd.DataFrame(columns, pd.Index(pd.unique(self.references.entry), name="entry"))

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def names(self) -> Array:
        """Of the entries, in the order of ``profiles``."""
        return np.asarray(self.entries.index, dtype=object)

    def measurements(self) -> csr_array:
        """The profile of each reference measurement. One that is a whole entry is at hand."""
        entry = self.references.codes()[0]
        alone = np.bincount(entry)[entry] == 1
        parts = []
        if alone.any():
            parts.append(of_length_1(self.profiles[entry[alone]], self.axis))
        if not alone.all():
            parts.append(profiles_of(self.axis, self.references.take(np.flatnonzero(~alone)).lists))
        return csr_array(vstack(parts, "csr")[np.argsort(np.argsort(~alone, kind="stable"))])

    def damped(self, profiles: csr_array) -> Damped:
        """Drawn, and seen through the damping."""
        return Damped.of(self.damping, profiles @ self.axis.spread)

    def products(self, columns: Floats) -> Floats:
        """Of each entry's drawn profile with these columns over the bins."""
        if self._few_drawn is not None:
            return np.asarray(self._few_drawn @ columns)
        return np.asarray(self.profiles @ (self.axis.spread @ columns))

    @cached_property
    def _few_drawn(self) -> csr_array | None:
        """The drawn profiles, if the entries have fewer peaks than the axis has points."""
        few = self.profiles.nnz < self.profiles.shape[1]
        return self.profiles @ self.axis.spread if few else None

    @cached_property
    def entry(self) -> Callable[[int], Floats]:
        """An entry's drawn profile, of length 1. The same few are asked for again and again."""
        profiles, axis = self.profiles, self.axis
        return lru_cache(_MOST_KEPT)(lambda entry: unit(drawn(profiles[[entry]], axis)[0]))

    def match(
        self, each: csr_array, sample: Ints, without: tuple[Array, Array] | None = None
    ) -> Matches:
        """Score each ``sample`` code, from 0 up, by the mean of its measurements' profiles.

        ``without`` has a group for each sample and for each entry. Within one, the score is 0.
        """
        n_spectra = np.bincount(sample)
        scatter, shape = np.empty(len(n_spectra)), (len(n_spectra), min(RANKS, len(self.entries)))
        entry, score = np.empty(shape, dtype=np.intp), np.empty(shape)
        for first in range(0, len(n_spectra), BLOCK):
            part = slice(first, first + BLOCK)
            own = np.flatnonzero((sample >= first) & (sample < first + BLOCK))
            spectra, code = self.damped(each[own]), sample[own] - first
            scatter[part] = spectra.scatter(code)
            scores = self.products(spectra.means(code).probes()).T.copy()
            if without:
                scores[without[0][part, None] == without[1]] = -2
            rows = np.arange(len(scores))
            for rank in range(shape[1]):
                entry[part, rank] = best = scores.argmax(axis=1)
                score[part, rank], scores[rows, best] = scores[rows, best].clip(0, 1), -np.inf
        far, gap = distance(score), distance(self.between(entry))
        twin = self.limit.twins(gap, self.facts(entry[:, :1]), self.facts(entry))
        # A twin of the best match is close whatever the sample is, and says nothing against it.
        third = np.where(twin[:, -1:] | (shape[1] < RANKS), np.inf, far[:, -1:])
        of_sample = {"n_spectra": n_spectra[:, None], "scatter": scatter[:, None], "third": third}
        if self.limit.tall is not None:
            of_sample["in_tall_peaks"] = self._by_tall_peaks(means(each, sample), entry) / far
        least = self.limit.min_score({**self.facts(entry), **of_sample})
        if self.limit.basis != "samples":
            # Twins by guessed noise need the sample's word too: it is about as far from them as
            # they are from each other, and in the middle half between them.
            twin &= (gap < _TWIN_GAP * far[:, :1]) & (far - far[:, :1] < gap / 2)
        tied = twin | (far < _TIE * far[:, :1])
        return Matches(entry, score, least, tied)

    def facts(self, entry: Ints) -> Facts:
        """What the noise of these entries depends on."""
        return {name: self.entries[name].to_numpy()[entry] for name in self.entries}

    def _by_tall_peaks(self, samples: csr_array, entry: Ints) -> Floats:
        """The distance from each sample to the entries of its row, with heights' square roots."""
        scores = np.empty(entry.shape)
        for row, entries in enumerate(entry):
            own, others = (
                unit(drawn(p, self.axis) ** 2) for p in (samples[[row]], self.profiles[entries])
            )
            scores[row] = others @ own[0]
        return distance(scores)

    def between(self, entry: Ints) -> Floats:
        """The score of the first entry of each row against each of the row."""
        scores = np.empty(entry.shape)
        for first in range(0, len(entry), BLOCK):
            used, place = np.unique(part := entry[first : first + BLOCK], return_inverse=True)
            among, place = self.damped(self.profiles[used]).scores(), place.reshape(part.shape)
            scores[first : first + BLOCK] = among[place[:, :1], place]
        return scores.clip(0, 1)
