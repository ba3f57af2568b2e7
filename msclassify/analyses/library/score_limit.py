"""The score below which a sample is unknown, from how well replicates match their own entries.

The constants were chosen on the public study isolates, so that just under a tenth of its known
samples are declined, and checked on species, micromass and acinetobacter.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask, means_by
from msclassify.record import Record

RANKS = 3
"""How many matches a sample gets."""
# The limit is the trials' median times this power of the ratio of their quartiles. Nearly nine in
# ten of a log-normal pass that, and a few bad references do not move it. It is at least the margin.
_SPREAD, _MARGIN = 0.9, 1.26
# Spectra that disagree more than this, over the usual, are no replicates, and earn no more slack.
_MOST_SCATTER = 4.0
# A few samples show only roughly how varied an entry is, so it counts by this power, within bounds.
_VARIETY, _MOST_VARIETY = 0.4, 3.0
# A stranger is about as close to several entries as to its best. So the limit grows with this
# power of the distance to the third, until that is this many times the expected distance.
_STANDING_OUT, _CLEAR = 0.2, 8.0
# Where entries are far apart, the limit may grow this much, and up to this share of the gap.
_MOST_WIDENING, _SHARE_OF_GAP = 3.0, 0.25
# Two entries of one kind lie as far apart as their noise puts them, give or take this factor.
_TWINS = 1.3
# How much samples are taken to differ where none shows it, over how much their spectra do.
_ASSUMED_SAMPLE_SHARE = 0.15
_ASSUMED_SCORE = 0.7
# Two raw spectra of one culture differ mostly in faint peaks: over nine in ten reach this by the
# square roots of their heights. What other software has picked comes and goes at any height.
_ASSUMED_OF_TALL_PEAKS = 0.9

#: Arrays that broadcast, by name. Of a sample: ``n_spectra``, their ``scatter``, and the distance
#: to its ``third`` match. Of an entry: ``n_samples``, their ``variety``, and ``spectrum_share``,
#: which is how much of one spectrum's noise is left in its profile. Of both, where a limit has
#: ``tall``: ``in_tall_peaks``, their distance by square roots of the heights over that by fourth.
Facts = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class ScoreLimit(Record, kind="score-limit"):
    """The usual noise of one sample and of one spectrum, and how many times that is allowed.

    ``basis`` says what showed them: "samples" of one entry, "spectra" of one sample, or "none".
    With none, ``tall`` may limit the distance by the square roots of the heights too.
    """

    between_samples: float
    between_spectra: float
    factor: float
    basis: str
    tall: float | None = None

    def min_score(self, facts: Facts) -> Floats:
        """For a sample and an entry."""
        expected = self._of_entry(facts) + self._of_sample(facts)
        variety = facts["variety"].clip(1 / _MOST_VARIETY, _MOST_VARIETY) ** _VARIETY
        most = self.factor * variety * expected
        if self.basis == "samples":
            # Few spectra are far from every entry. That noise is swapped for a steady part, so
            # that a single spot stands out as much as four do.
            steady = self.between_samples + self._of_entry(facts)
            swap = steady - self.between_spectra / facts["n_spectra"]
            clear = (facts["third"] + swap) / (variety * np.maximum(expected + swap, steady))
            most = most * clear.clip(1, _CLEAR) ** _STANDING_OUT
        if self.tall is not None:
            most = np.minimum(most, self.tall / facts["in_tall_peaks"])
        return np.asarray(np.exp(-most))

    def twins(self, gap: Floats, one: Facts, other: Facts) -> Mask:
        """Whether noise alone may put this distance between two entries."""
        noise = self._of_entry(one) + self._of_entry(other)
        # Noise that is guessed has its slack already.
        return np.asarray(gap <= noise * (_TWINS if self.basis == "samples" else 1))

    def _of_entry(self, facts: Facts) -> Floats:
        of_spectra = self.between_spectra * facts["spectrum_share"]
        return np.asarray(self.between_samples / facts["n_samples"] + of_spectra)

    def _of_sample(self, facts: Facts) -> Floats:
        """A lone spectrum has the usual scatter."""
        usual, count = self.between_spectra, facts["n_spectra"]
        own = np.where(count > 1, np.minimum(facts["scatter"], _MOST_SCATTER * usual), usual)
        return np.asarray(self.between_samples + own / count)


def scatter_of(damped: Floats, sample: Ints) -> Floats:
    """For each ``sample`` code from 0 up, the distance that noise puts on one of its spectra."""
    centres, count = means_by(damped, sample), np.bincount(sample)
    squares = np.bincount(sample, ((damped - centres[sample]) ** 2).sum(axis=1))
    return scatter_from(squares, count, (centres**2).sum(axis=1))


def scatter_from(squares: Array, count: Ints, of_centre: Floats) -> Floats:
    """From the ``squares`` of ``count`` spectra about their centre, and those ``of_centre``."""
    return np.asarray(squares / np.maximum(count - 1, 1) / (2 * of_centre))


def variety_of(scatter: Floats) -> Floats:
    """From the scatter of each entry's samples: that over the usual. One sample gives 1."""
    shown = scatter > 0
    return np.where(shown, scatter / np.median(scatter[shown]) if shown.any() else 1, 1.0)


def facts_of(table: pd.DataFrame) -> Facts:
    """Its columns."""
    return {str(name): column.to_numpy() for name, column in table.items()}


def assumed_limit(gaps: Floats, raw: bool) -> ScoreLimit:
    """Without replicates. ``gaps`` run from each entry to its nearest, and ascend."""
    # Well beyond the usual gap between neighbouring entries, a sample belongs to none.
    limit = min(-np.log(_ASSUMED_SCORE), 1.5 * gaps[len(gaps) // 2])
    tall = _widened(-np.log(_ASSUMED_OF_TALL_PEAKS), gaps) if raw else None
    return ScoreLimit(float(limit / 2), 0.0, 1.0, "none", tall)


def learned_limit(trials: pd.DataFrame, gaps: Floats, basis: str) -> ScoreLimit:
    """``trials`` have the ``distance`` of each held-out sample or spectrum, and its ``Facts``."""
    facts = facts_of(trials)
    distance, several = facts["distance"], facts["n_spectra"] > 1
    spectra = float(np.median(facts["scatter"][several])) if several.any() else 0.0
    limit = ScoreLimit(0.0, spectra, 1.0, basis)
    left = distance - limit._of_entry(facts) - limit._of_sample(facts)
    samples = max(np.median(left / (1 + 1 / facts["n_samples"])), 0.02 * np.median(distance))
    limit = replace(limit, between_samples=float(samples))
    expected = -np.log(limit.min_score(facts))
    low, median, high = np.quantile(distance / expected, [0.25, 0.5, 0.75])
    # Few trials show the median less surely, and the quartiles hardly.
    n = len(trials)
    factor = median * max(_MARGIN * (1 + 1 / n), (high / low) ** (_SPREAD * n / (n + 3)))
    if len(gaps) > 2:
        factor = _widened(factor, gaps / np.median(expected))
    if basis == "spectra":
        samples, spectra = _ASSUMED_SAMPLE_SHARE * samples, samples
    return ScoreLimit(float(samples), float(spectra), float(factor), basis)


def _widened(limit: float, gaps: Floats) -> float:
    return float(np.clip(_SHARE_OF_GAP * gaps[len(gaps) // 4], limit, _MOST_WIDENING * limit))
