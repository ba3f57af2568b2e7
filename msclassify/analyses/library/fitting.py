"""From reference measurements to a library: its profiles, and the limits that go with them."""

from collections.abc import Callable
from dataclasses import replace
from operator import call
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.damped import Damped
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.mixture_limit import HeldOut, learned_mixing
from msclassify.analyses.library.profiles import (
    BLOCK,
    distance,
    divided,
    means,
    profiles_of,
    sums,
    without_each,
)
from msclassify.analyses.library.ranks import ranks_of, with_min_score
from msclassify.analyses.library.references import References
from msclassify.analyses.library.review import Review, review_of
from msclassify.analyses.library.score_limit import (
    ScoreLimit,
    assumed_limit,
    learned_limit,
    variety_of,
)
from msclassify.analyses.library.trials import Trials, studied, trials
from msclassify.arrays import Floats, Ints
from msclassify.parallel import Workers

_MOST_COMPARED = 1000  # entries from which the usual gap between them is learned
_MOST_TRIED = 200  # samples from which the limits for mixtures and ranks are learned


def fit_library(
    label: str,
    axis: Axis,
    references: References,
    groups: pd.DataFrame | None = None,
    jobs: int | None = 1,
) -> tuple[FrozenLibrary, Review]:
    """Align the references, learn their noise, and average them: by sample, then by entry.

    ``groups`` has a row for each entry's name, and a column for each higher rank.
    """
    references = references.in_order()
    axis = axis.fitted(references.lists)
    each = profiles_of(axis, references.lists)
    study = studied(axis, references, each)
    damping, profiles = study.damping(), sums(references.codes()[0], references.shares()) @ each
    profiles = divided(profiles, lambda part: Damped.of(damping, part @ axis.spread).lengths)
    profiles.sort_indices()
    library = FrozenLibrary(
        label,
        axis,
        references,
        profiles.data,
        profiles.indices.astype(np.int32),
        profiles.indptr.astype(np.int32),
        damping,
        ScoreLimit(0.0, 0.0, 1.0, "none"),
        ranks=() if groups is None else ranks_of(groups, pd.unique(references.entry)),
    )
    tried = trials(library, study)
    library = _with_limits(library, each, tried, Workers(jobs))
    return library, review_of(library, each, tried)


def with_limits(library: FrozenLibrary) -> FrozenLibrary:
    """With every limit learned anew."""
    return _with_limits(library, *_tried(library), Workers(1))


def reviewed(library: FrozenLibrary) -> Review:
    """The review of one that was fitted earlier."""
    return review_of(library, *_tried(library))


def _tried(library: FrozenLibrary) -> tuple[csr_array, Trials]:
    each = library.measurements()
    return each, trials(library, studied(library.axis, library.references, each))


def _with_limits(
    library: FrozenLibrary, each: csr_array, held_out: Trials, workers: Workers
) -> FrozenLibrary:
    """``each`` has the profile of each reference measurement."""
    axis, (of_spectrum, sample) = library.axis, library.references.codes()
    samples, entry = means(each, sample), library.references.entry_of_samples()
    whole = samples, entry
    library = replace(library, limit=_score_limit(library, held_out))
    if library.limit.basis == "spectra":  # Then it is single spectra that can be held out.
        samples, entry, sample = each, of_spectrum, np.arange(len(sample))
    tried = np.sort(np.random.default_rng(0).permutation(len(entry))[:_MOST_TRIED])
    rows = np.flatnonzero(np.isin(sample, tried))
    spectra, code, own = each[rows], tried.searchsorted(sample[rows]), entry[tried]
    side_by_side: list[Callable[[], Any]] = [
        lambda: library.match(spectra, code, (own, np.arange(len(library.entries)))).entry[:, 0],
        lambda: without_each(samples, entry)(tried) @ axis.spread,
        lambda: _variety(library, *whole),
    ]
    other, rest, variety = workers.map(call, side_by_side, threads=True)
    library = replace(library, variety=variety)
    held = HeldOut(samples[tried] @ axis.spread, own, rest, np.bincount(entry)[own] > 1, other)
    ranks = []
    for rank in library.ranks:
        group, given = pd.factorize(rank.groups)[0], rank.groups != ""
        outside = library.match(spectra, code, (group[own], group))
        # An entry without a group may be of any, so it shows nothing about other groups.
        telling = given[own] & given[outside.entry[:, 0]]
        ranks.append(with_min_score(rank, outside.score[telling, 0]))
    return replace(library, mixing=learned_mixing(library, held, workers), ranks=tuple(ranks))


def _score_limit(library: FrozenLibrary, tried: Trials) -> ScoreLimit:
    profiles = library.profiles
    some = library.damped(profiles[:: -(-profiles.shape[0] // _MOST_COMPARED)])
    between = distance(some.scores())
    np.fill_diagonal(between, np.inf)
    between[between <= distance(np.ones(1))] = np.inf  # A copy under another name is no neighbour.
    gaps = np.sort(between.min(axis=1))
    if tried.basis == "none":
        return assumed_limit(gaps, library.axis.of_raw_spectra)
    return learned_limit(tried.found, gaps, tried.basis)


def _variety(library: FrozenLibrary, samples: csr_array, entry: Ints) -> Floats:
    scatter, several = np.zeros(len(library.entries)), np.flatnonzero(np.bincount(entry) > 1)
    for first in range(0, len(several), BLOCK):
        own = np.isin(entry, part := several[first : first + BLOCK])
        scatter[part] = library.damped(samples[own]).scatter(part.searchsorted(entry[own]))
    return variety_of(scatter)
