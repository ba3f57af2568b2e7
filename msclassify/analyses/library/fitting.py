"""From reference measurements to a library: its profiles, and the limits that go with them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.mixture_limit import HeldOut, learned_mixing
from msclassify.analyses.library.profiles import (
    distance,
    drawn,
    means,
    of_length_1,
    profiles_of,
    sums,
    unit,
    without_each,
)
from msclassify.analyses.library.ranks import ranks_of, with_min_score
from msclassify.analyses.library.references import References
from msclassify.analyses.library.score_limit import (
    FEWEST_TRIALS,
    ScoreLimit,
    assumed_limit,
    learned_limit,
    scatter_of,
    variety_of,
)
from msclassify.analyses.library.trials import in_their_span, trials
from msclassify.arrays import Floats, Ints
from msclassify.model.damping import Replicated, fit_damping

_MOST_STUDIED = 1000  # measurements from which the noise is learned
_MOST_TRIED = 200  # samples from which the limits for mixtures and ranks are learned


def fit_library(
    label: str, axis: Axis, references: References, groups: pd.DataFrame | None = None
) -> FrozenLibrary:
    """Align the references, learn their noise, and average them: by sample, then by entry.

    ``groups`` has a row for each entry's name, and a column for each higher rank.
    """
    references = references.in_order()
    axis = axis.fitted(references.lists)
    each = profiles_of(axis, references.lists)
    damping = fit_damping(_studied(axis, references, each))
    profiles = of_length_1(sums(references.codes()[0], references.shares()) @ each, axis, damping)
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
    return with_limits(library, each)


def with_limits(library: FrozenLibrary, each: csr_array) -> FrozenLibrary:
    """With every limit learned anew. ``each`` has the profile of each reference measurement."""
    axis, sample = library.axis, library.references.codes()[1]
    samples, entry = means(each, sample), library.references.entry_of_samples()
    variety = _variety(library, samples, entry)
    library = replace(library, limit=_score_limit(library, each), variety=variety)
    tried = np.sort(np.random.default_rng(0).permutation(len(entry))[:_MOST_TRIED])
    rows = np.flatnonzero(np.isin(sample, tried))
    spectra, code, own = each[rows], tried.searchsorted(sample[rows]), entry[tried]
    held = HeldOut(
        unit(drawn(samples[tried], axis)),
        own,
        unit(drawn(without_each(samples, entry, tried), axis)),
        library.match(spectra, code, (own, np.arange(len(library.entries)))).entry[:, 0],
    )
    ranks = []
    for rank in library.ranks:
        group, given = pd.factorize(rank.groups)[0], rank.groups != ""
        outside = library.match(spectra, code, (group[own], group))
        # An entry without a group may be of any, so it shows nothing about other groups.
        telling = given[own] & given[outside.entry[:, 0]]
        ranks.append(with_min_score(rank, outside.score[telling, 0]))
    return replace(library, mixing=learned_mixing(library, held), ranks=tuple(ranks))


def _score_limit(library: FrozenLibrary, each: csr_array) -> ScoreLimit:
    """From samples of one entry, or else from spectra of one sample, or else assumed."""
    axis, profiles = library.axis, library.profiles
    some = library.damped(profiles[:: -(-profiles.shape[0] // _MOST_STUDIED)])
    between = distance(some @ some.T)
    np.fill_diagonal(between, np.inf)
    gaps, known = np.sort(between.min(axis=1)), _studied(axis, library.references, each)
    if len(known.X):
        X, entries = in_their_span(known.X, profiles @ axis.spread)
        for basis, unit_of in (("samples", known.sample), ("spectra", np.arange(len(X)))):
            if len(found := trials(Replicated(X, unit_of, known.entry), entries)) >= FEWEST_TRIALS:
                return learned_limit(found, gaps, basis)
    return assumed_limit(gaps, axis.of_raw_spectra)


def _variety(library: FrozenLibrary, samples: csr_array, entry: Ints) -> Floats:
    scatter = np.zeros(len(library.entries))
    for number in np.flatnonzero(np.bincount(entry) > 1):
        own = samples[slice(*entry.searchsorted([number, number + 1]))]
        damped = library.damping.apply(drawn(own, library.axis))
        scatter[number] = scatter_of(damped, np.zeros(len(damped), dtype=int))[0]
    return variety_of(scatter)


def _studied(axis: Axis, references: References, each: csr_array) -> Replicated:
    """The rows that have replicates. Of too many, a few samples each of as many entries as fit."""
    entry, sample = references.codes()
    first, last = entry.searchsorted(entry), entry.searchsorted(entry, "right") - 1
    spectrum = np.arange(len(sample)) - sample.searchsorted(sample)
    turn = np.maximum((sample - sample[first]) // 4, spectrum // 8)
    shuffled = np.random.default_rng(0).permutation(entry[-1] + 1)[entry]
    order = np.lexsort((shuffled, turn, sample[first] == sample[last]))
    rows = np.sort(order[(last > first)[order]][:_MOST_STUDIED])
    return Replicated(drawn(each[rows], axis), sample[rows], entry[rows])
