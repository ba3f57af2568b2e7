"""What a library's own references say of it: which entries are confused, and which mislabelled.

The limits were chosen on isolates, micromass, and the algae of Baumeister et al. 2020.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.profiles import BLOCK, distance, means, without_each
from msclassify.analyses.library.score_limit import facts_of
from msclassify.analyses.library.trials import Trials
from msclassify.arrays import Floats
from msclassify.finding import Finding
from msclassify.phrases import counted, listing

_CLEARLY = 1.5  # times as far from its own entry as from another, for a sample to be misplaced


class Review(NamedTuple):
    """The tables that ``Library`` has under these names."""

    confused: pd.DataFrame
    mislabelled: pd.DataFrame


def review_of(library: FrozenLibrary, each: csr_array, tried: Trials) -> Review:
    """Each reference sample is matched to the rest of its entry, and to all other entries."""
    references, names = library.references, library.names
    sample, entry = references.codes()[1], references.entry_of_samples()
    own, other, score, passes = _matches(library, each, tried).T
    other, passes = other.astype(int), (passes > 0) & (other != entry)
    between = library.between(np.c_[entry, other])[:, 1]
    twins = library.limit.twins(distance(between), library.facts(entry), library.facts(other))
    misplaced = passes & ~twins & (distance(own) > _CLEARLY * distance(score))
    taken = passes & ~misplaced & (score > own)
    pairs = pd.DataFrame(
        {
            "entry": names[np.minimum(entry, other)],
            "other": names[np.maximum(entry, other)],
            "score": between,
            "n_mistaken": taken.astype(int),
        }
    )[taken | (twins & (other != entry))]
    confused = pairs.groupby(["entry", "other"], as_index=False).agg(
        {"score": "first", "n_mistaken": "sum"}
    )
    mislabelled = pd.DataFrame(
        {
            "sample": references.sample[np.unique(sample, return_index=True)[1]],
            "entry": names[entry],
            "own_score": own,
            "resembles": names[other],
            "score": score,
        }
    )[misplaced]
    return Review(
        confused.sort_values("score", ascending=False, kind="stable", ignore_index=True).round(6),
        mislabelled.reset_index(drop=True).round(6),
    )


def _matches(library: FrozenLibrary, each: csr_array, tried: Trials) -> Floats:
    """For each sample: its own score, the best other entry, that score, and whether it is enough.

    Damping hides the odd sample that it was learned from. So those are held out from it.
    """
    sample, entry = library.references.codes()[1], library.references.entry_of_samples()
    rows = np.full((len(entry), 4), np.nan)
    if library.limit.basis == "samples":
        held = tried.found
        own, score = np.exp(-held[["distance", "other_distance"]].to_numpy().T)
        passes = score >= library.limit.min_score(facts_of(held))
        rows[held["sample"]] = np.c_[own, held["other"], score, passes]
    samples, left = means(each, sample), np.flatnonzero(np.isnan(rows[:, 0]))
    rests = without_each(samples, entry)
    for first in range(0, len(left), BLOCK):
        part = left[first : first + BLOCK]
        spectra, without = np.isin(sample, part), (entry[part], np.arange(len(library.entries)))
        found = library.match(each[spectra], part.searchsorted(sample[spectra]), without)
        rows[part, 1:] = np.c_[
            found.entry[:, 0], found.score[:, 0], (found.score >= found.min_score)[:, 0]
        ]
        if len(part := part[np.bincount(entry)[entry[part]] > 1]):
            rest = library.damped(rests(part))
            rows[part, 0] = library.damped(samples[part]).scores_with(rest).clip(0, 1)
    return rows


def review_notes(confused: pd.DataFrame, mislabelled: pd.DataFrame) -> Iterator[Finding]:
    """The same in words."""
    pairs = [
        f"{row.entry} with {row.other}"
        + f" ({counted(row.n_mistaken, 'sample')} mistaken)" * bool(row.n_mistaken)
        for row in confused.itertuples()
    ]
    if pairs:
        yield Finding(kind="confused", message=f"Can be confused: {listing(pairs, 10)}.")
    rows = mislabelled.itertuples()
    if samples := [f"{row.sample} of {row.entry} resembles {row.resembles}" for row in rows]:
        yield Finding(kind="mislabelled", message=f"Probably mislabelled: {listing(samples, 10)}.")
