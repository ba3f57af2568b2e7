"""One bounded pass over the stored spectra, for the figures that show them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.model import PeakPreprocessor
from msclassify.spectrum import Spectrum
from msclassify.store.spectra import SpectraStore

GEL_ROWS = 160
_GEL_COLUMNS = 1100


@dataclass(frozen=True, eq=False)
class Profiles:
    """Aligned, normalized spectra in ``groups``, which are classes where there are any.

    ``mean`` and ``sd`` are groups by ``mz``. ``gel`` has a row for some of the spectra, in even
    steps of m/z, and ``gel_group`` says whose it is. ``stages`` are one spectrum after each step.
    """

    mz: Floats
    groups: list[str]
    mean: Floats
    sd: Floats
    gel: Floats
    gel_group: Ints
    stages: dict[str, Spectrum]


def evenly(group: Ints, most: int) -> Ints:
    """About ``most`` positions at the most, spread evenly through each group, group by group."""
    members = [np.flatnonzero(group == number) for number in np.unique(group)]
    each = len(group) if len(group) <= most else max(most // len(members), 1)
    return np.concatenate(
        [own[np.linspace(0, len(own) - 1, min(len(own), each)).astype(int)] for own in members]
    )


def gather_profiles(
    store: SpectraStore,
    peaks: PeakPreprocessor,
    rows: Ints,
    group: Ints,
    names: Sequence[str],
    weight: Floats,
    most: int,
) -> Profiles:
    """From at most ``most`` of ``rows``, each with a ``group`` in ``names`` and a ``weight``."""
    picked = evenly(group, most)
    rows, group, weight = rows[picked], group[picked], weight[picked]
    mz, shown = peaks.instrument.mz, evenly(group, GEL_ROWS)
    starts = mz.searchsorted(np.linspace(mz[0], mz[-1], _GEL_COLUMNS, endpoint=False))
    shares = np.eye(len(names))[group] * (weight + 1e-12 * weight.max())[:, None]
    shares = (shares / np.maximum(shares.sum(axis=0), 1e-300)).astype(np.float32)
    mean, square = np.zeros((2, len(names), len(mz)))
    gel, order = np.empty((len(rows), _GEL_COLUMNS), np.float32), np.argsort(rows)
    for block in store.blocks(rows[order]):
        part = order[rows[order].searchsorted(block.rows)]
        aligned = peaks.cohort.aligned(peaks.instrument, block)
        mean += shares[part].T @ aligned
        square += shares[part].T @ aligned**2
        gel[part] = np.maximum.reduceat(aligned, starts, axis=1)
    sd = np.sqrt(np.maximum(square - mean**2, 0))
    stages = {} if store.example is None else peaks.instrument.stages(store.example)
    return Profiles(mz, list(names), mean, sd, gel[shown], group[shown], stages)
