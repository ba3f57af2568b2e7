"""A study as a library needs it: opened with the library's instrument, and as lists of peaks."""

from dataclasses import dataclass, replace

import numpy as np

from msclassify.analyses.library.axes import Axis, FeatureAxis, MassAxis
from msclassify.arrays import Array, Floats, Ints
from msclassify.dataset.base import Dataset, Request
from msclassify.dataset.measurements import EXCLUDED
from msclassify.dataset.opening import Input, open_for
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.microarray.scale import is_linear, typical_values
from msclassify.model.training_hashes import content_hashes
from msclassify.phrases import listing
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.peak_lists import PeakLists, with_faint_peaks
from msclassify.preprocessing.processed import FAILED
from msclassify.record import fingerprint

_LARGEST_LOGARITHM = 100
_LEAST_RANGE = 0.9  # of the library's. Peaks beyond a spectrum's ends count as absent.
_OF_SPECTRA = ("the library was made from spectra, and this is a table", "give the raw spectra")
_OF_A_TABLE = (
    "the library was made from a table, and these are spectra",
    "give a table like that one",
)


@dataclass(frozen=True, eq=False)
class Listed:
    """The peaks and hashes of the usable ``rows``. ``data`` says why any other is excluded."""

    data: Dataset
    rows: Ints
    lists: PeakLists
    content: Ints


@dataclass(frozen=True, eq=False)
class _Needs:
    """All that opening asks of a model or a peak list, answered for a library."""

    axis: Axis

    @property
    def inputs(self) -> Array | None:
        return self.axis.names if isinstance(self.axis, FeatureAxis) else None

    @property
    def peaks(self) -> "_Needs":
        return self

    @property
    def instrument(self) -> Instrument:
        if isinstance(self.axis, FeatureAxis):
            raise InputError(*_OF_A_TABLE)
        return replace(self.axis.instrument, least_range=_LEAST_RANGE)

    def for_new_spectra(self) -> "_Needs":
        return self

    def reads(self, instrument: Instrument) -> bool:
        alike = replace(instrument, least_range=_LEAST_RANGE)
        return fingerprint(alike) == fingerprint(self.instrument)


def open_for_library(
    input: Input, samples: Samples | None, request: Request, axis: Axis, *, adding: bool
) -> Dataset:
    """Spectra are processed as the library's were.

    Without a sheet they are named as by ``discover`` when ``adding``, and else as by ``predict``.
    """
    needs = _Needs(axis)
    model = None if adding and needs.inputs is None else needs
    return open_for(input, samples, replace(request, screen=None, peaks=needs, model=model))


def axis_of(data: Dataset) -> Axis:
    """That of a new library of these measurements."""
    if isinstance(data, SpectraDataset):
        return MassAxis(data.store.instrument, PeakLists.of([]))
    assert isinstance(data, TableDataset)
    return FeatureAxis(data.features.index.to_numpy(dtype=object), _is_logged(data))


def listed(data: Dataset, axis: Axis) -> Listed:
    """Each usable measurement's peaks on a library's axis."""
    rows = np.flatnonzero(data.usable)
    if isinstance(axis, MassAxis):
        if not isinstance(data, SpectraDataset):
            raise InputError(*_OF_SPECTRA)
        blocks = data.store.blocks(rows)
        lists = [peaks for block in blocks for peaks in with_faint_peaks(axis.instrument, block)]
        return Listed(data, rows, PeakLists.of(lists), content_hashes(data.content[rows]))
    assert isinstance(data, TableDataset)
    heights = _heights(data, axis)
    empty = data.usable & ~heights.any(axis=1)
    data = data.take(np.arange(len(data)))
    data.measurements = data.measurements.assign(
        **{EXCLUDED: np.where(empty, f"{FAILED}: no peaks", data.problems)}
    )
    rows = np.flatnonzero(data.usable)
    lists = [
        np.column_stack([found, heights[row, found], np.full(len(found), np.inf)])
        for row in rows
        for found in [np.flatnonzero(heights[row])]
    ]
    content = content_hashes(np.array([fingerprint(peaks) for peaks in lists]))
    return Listed(data, rows, PeakLists.of(lists), content)


def _is_logged(data: TableDataset) -> bool:
    """Many zeros mark counts or presence, however small the other values are."""
    values = typical_values(data.X)
    peaks = "mz" in data.features and not data.made_by
    return bool(len(values) and np.mean(values == 0) < 0.05 and not is_linear(values, peaks))


def _heights(data: TableDataset, axis: FeatureAxis) -> Floats:
    """In the library's order of features. A gap, or a height below 0, is no peak."""
    found = data.features.index.get_indexer(axis.names)
    if (found < 0).any():
        raise InputError(
            f"the table lacks {listing(axis.names[found < 0])} of the library's features, which "
            "are matched by name",
            "give it all of them, with 0 where a peak is absent",
        )
    X = data.X[:, found]
    if (X > _LARGEST_LOGARITHM).any() if axis.logged else data.made_by and _is_logged(data):
        scales = ["intensities", "logarithms"]
        raise InputError(
            f"the library was made from {scales[axis.logged]}, and this table holds "
            f"{scales[not axis.logged]}",
            "give it on the library's scale",
        )
    heights = np.exp2(X.clip(-_LARGEST_LOGARITHM)) if axis.logged else X
    return np.asarray(np.where(heights > 0, heights, 0), dtype=np.float32)
