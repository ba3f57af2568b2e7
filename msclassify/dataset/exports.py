"""A study's features and processed spectra, for other programs."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.config.file import Config
from msclassify.config.preprocessing import Preprocessing
from msclassify.dataset.base import Dataset
from msclassify.dataset.measurements import by_sample, of_the_study
from msclassify.dataset.opening import Input, open_dataset, read_feature_store
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.errors import InputError
from msclassify.io.h5ad import is_feature_store
from msclassify.io.hdf5 import format_of
from msclassify.io.sheet import as_text
from msclassify.io.tables import read_table
from msclassify.model import FrozenModel, PeakPreprocessor
from msclassify.spectrum import Spectrum
from msclassify.store import model
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable

_NO_SPECTRA = (
    "there is no spectra.h5 that belongs to this table",
    "single spectra can be exported only from the results of a study of spectra",
)


def features_of(input: Input, per_spectrum: bool) -> FeatureTable:
    """With text annotations: one row a sample, or one for each usable measurement."""
    table = _table(input)
    if per_spectrum and "front" in table.provenance:
        if not table.origin and "instrument" in table.provenance:
            raise InputError(*_NO_SPECTRA)
        return TableDataset.of(table).as_table()
    samples = as_text(table.samples)
    if per_spectrum or "sample" not in samples:
        return FeatureTable(table.X, samples, table.features)
    means = pd.DataFrame(table.X).groupby(samples["sample"].to_numpy(), sort=False).mean()
    return FeatureTable(means.to_numpy(), as_text(by_sample(samples)), table.features)


def spectra_of(input: Input) -> tuple[Iterator[Spectrum], int]:
    """The usable spectra, aligned and normalized, and their number."""
    if isinstance(input, str | os.PathLike):
        path = _stored(Path(input))
        beside = path if path.suffix == ".h5" else path.with_name("spectra.h5")
        if path != beside and not (is_feature_store(path) and beside.is_file()):
            raise InputError(*_NO_SPECTRA, file=path)
        data: Dataset = SpectraDataset(SpectraStore(beside))
    else:
        path, data = None, open_dataset(input)
    if not isinstance(data, SpectraDataset):
        raise InputError(*_NO_SPECTRA)
    peaks = _peaks(data)
    if path and path.suffix != ".h5" and peaks.names != list(read_table(path).features.index):
        raise InputError(f"{beside} and {path} come from different runs", "give spectra.h5 itself")
    return data.aligned(peaks), int(data.usable.sum())


def peaks_in(source: Input | FrozenModel, settings: Preprocessing) -> PeakPreprocessor:
    """The peak list of a model, or that which a processed study was measured on."""
    if settings != Preprocessing():
        raise InputError(
            "--peaks-from brings its own settings", "leave out [preprocessing]", option="peaks_from"
        )
    is_file = isinstance(source, str | os.PathLike) and Path(source).suffix == ".h5"
    if is_file and format_of(path := Path(str(source))) == model.FORMAT:
        source = model.read_model(path)
    if isinstance(source, FrozenModel):
        peaks = source.peaks
    else:
        peaks = (
            source if isinstance(source, TableDataset) else TableDataset.of(_table(source))
        ).table_peaks
    if peaks is None:
        raise InputError(
            "--peaks-from: this has no peak list",
            "give a model, an output folder or a feature table that was made from spectra",
            option="peaks_from",
        )
    return peaks


def _stored(path: Path) -> Path:
    if not path.exists():
        raise InputError("no such file or folder", file=path)
    if path.is_dir() and not (path / "features.h5ad").is_file():
        raise InputError(
            f"{path} holds no features.h5ad", "give the output of `msclassify process`", file=path
        )
    return path / "features.h5ad" if path.is_dir() else path


def _table(input: Input) -> FeatureTable:
    if isinstance(input, FeatureTable):
        return input
    if isinstance(input, str | os.PathLike):
        input = _stored(Path(input))
        if input.suffix != ".h5":
            return read_feature_store(input) if is_feature_store(input) else read_table(input)
    data = open_dataset(input)
    if isinstance(data, SpectraDataset):
        return data.measure(_peaks(data), Config()).table
    assert isinstance(data, TableDataset)
    return data.as_table()


def _peaks(data: SpectraDataset) -> PeakPreprocessor:
    if data.raw is None:
        return data.stored_peaks
    return data.peak_list(np.flatnonzero(of_the_study(data.sheet) & data.usable))
