"""From any input to a ``Dataset``."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from msclassify.arrays import Array
from msclassify.config.file import Config, ConfigSource, load_config
from msclassify.dataset.base import Dataset, Request
from msclassify.dataset.guesses import GUESSED, about_guesses
from msclassify.dataset.ingest import RawInput
from msclassify.dataset.measurements import JOINT, of_the_study
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.errors import InputError
from msclassify.io.h5ad import is_feature_store
from msclassify.io.hdf5 import format_of
from msclassify.io.several_sheets import as_one_sheet
from msclassify.io.sheet import NO_SHEET, Samples, find_sheet, path_of, read_sheet, stated_sheet
from msclassify.io.spectra import matrix
from msclassify.io.spectra.columns import Columns, StatedColumns
from msclassify.io.study import holds_spectra
from msclassify.io.study.modes import split_modes
from msclassify.io.study.table_folder import table_in, unread_beside
from msclassify.io.tables import Orientation, read_table, table_from_memory
from msclassify.io.tables.memory import is_anndata
from msclassify.model import PeakPreprocessor
from msclassify.parallel import Workers
from msclassify.scratch import Scratch
from msclassify.spectrum import Spectrum, is_openms
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable


class AnnDataLike(Protocol):
    """An AnnData, without msclassify having to import it."""

    @property
    def obs(self) -> object: ...

    @property
    def var(self) -> object: ...


class OpenMSLike(Protocol):
    """An ``MSExperiment`` or ``MSSpectrum``, without msclassify having to import pyopenms."""

    def getMaxMZ(self) -> float: ...


_IN_MEMORY = Path("the input")

#: What every function takes as its input.
Input: TypeAlias = (
    str
    | os.PathLike[str]
    | Dataset
    | FeatureTable
    | pd.DataFrame
    | AnnDataLike
    | Array
    | Spectrum
    | Iterable[Spectrum]
    | OpenMSLike
    | Iterable[OpenMSLike]
    | tuple[ArrayLike, ArrayLike]
    | Iterable[str | os.PathLike[str]]
    | Iterable[Iterable[float]]
)


def open_dataset(
    input: Input,
    samples: Samples | None = None,
    *,
    config: ConfigSource | None = None,
    orientation: Orientation | None = None,
    annotations: Iterable[str] = (),
    columns: Columns | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Dataset:
    """Open a study once, to give it to ``discover``, ``evaluate`` and the others.

    Raw spectra are processed into a temporary store, which lasts as long as the dataset.

    Parameters
    ----------
    input
        A folder, archive or file of spectra; a sample sheet; an output folder, ``spectra.h5`` or
        ``.h5ad``; a table's file; a ``FeatureTable``, data frame, array or AnnData; a list of
        ``Spectrum`` or of paths; a pair of m/z and a matrix of intensities; or pyopenms's
        ``MSExperiment`` or ``MSSpectrum``, alone or in a list. A file, frame or array whose rows or
        columns are whole spectra is read as spectra.
    samples
        A sheet's file, a data frame, or just the classes. Several sheets in a list are joined by
        the samples' names. A frame or series joins a frame by
        index, and files by name. It joins an array or a list by position.
    config
        A TOML file or its tables, for the settings under ``[preprocessing]``.
    orientation, annotations
        As for ``read_table``.
    columns
        Where m/z and intensity are in text files that do not say: ``"mz=1,intensity=2"``, or the
        same as a dictionary. Give numbers from 1, or headers.
    jobs, scheduler
        How many cores to use (by default all), or the address of a Dask cluster.

    Returns
    -------
    Dataset
        The measurements, with all that is known of them.
    """
    scratch = Scratch()
    request = Request(
        Path(scratch.name),
        Workers(jobs, scheduler),
        load_config(config).preprocessing,
        screen=of_the_study,
        annotations=list(annotations),
        orientation=orientation,
        columns=columns,
    )
    try:
        data = open_for(input, samples, request)
    except BaseException:
        scratch.cleanup()
        raise
    if isinstance(data, SpectraDataset) and data.store.path.is_relative_to(scratch.name):
        data.own(scratch)
    else:
        scratch.cleanup()
    return data


def open_for(input: Any, samples: Samples | None, request: Request) -> Dataset:
    """Open any input as a command needs it."""
    data = _opened(input, as_one_sheet(samples), request)
    others = [finding for finding in data.findings if finding["kind"] != GUESSED]
    data.findings = [*others, *about_guesses(data.measurements)]
    return data


def _opened(input: Any, samples: Samples | None, request: Request) -> Dataset:
    if isinstance(input, str | os.PathLike):
        return _open_path(Path(input), samples, request)
    samples = None if samples is NO_SHEET else samples  # Nothing lies beside what is in memory.
    if isinstance(input, FeatureTable):
        input = TableDataset.of(input)
    if isinstance(input, Dataset):
        return (input if samples is None else input.with_samples(samples)).prepared(request)
    if items := _listed(input := list(input) if isinstance(input, Iterator) else input):
        columns = StatedColumns.of(request.columns)
        return SpectraDataset.processed(RawInput(items, samples, columns=columns), request)
    if is_anndata(input) and "msclassify" in input.uns:
        return open_for(table_from_memory(input, **_hints(request)), samples, request)
    if not _takes_tables(request) and (split := matrix.split_axis(input)):
        return _of_table(
            table_from_memory(split[1], samples, orientation="samples-in-rows"),
            _IN_MEMORY,
            request,
            split[0],
        )
    return _of_table(table_from_memory(input, samples, **_hints(request)), _IN_MEMORY, request)


def _of_table(
    table: FeatureTable, path: Path, request: Request, mz: Array | None = None
) -> Dataset:
    """What was read as a table may be a matrix of spectra."""
    if _takes_tables(request) or (spectra := matrix.matrix_in(table, path, mz)) is None:
        return TableDataset.of(table)
    return SpectraDataset.processed(RawInput(spectra), request)


def _takes_tables(request: Request) -> bool:
    """Whether a model or library was made from a table's own values, whatever those were."""
    model = request.model
    return (
        model is not None
        and model.inputs is not None
        and not isinstance(model.peaks, PeakPreprocessor)
    )


def is_matrix(input: Any) -> bool:
    """Whether an input is nothing but rows of values."""
    named = isinstance(input, str | os.PathLike | Dataset | FeatureTable | Iterator)
    return not (
        named
        or is_anndata(input)
        or _listed(input)
        or (isinstance(input, tuple) and matrix.split_axis(input))
    )


def _listed(input: Any) -> list[Any]:
    """The spectra or paths that ``input`` lists; none if it is a table."""
    if _is_item(input):
        return [input]
    if is_anndata(input) or getattr(input, "ndim", 1) != 1 or not isinstance(input, Iterable):
        return []
    if not (items := list(input)):
        raise InputError("the input is an empty list", "give at least one spectrum or path")
    listed = any(map(_is_item, items))
    return items if listed and not isinstance(input, dict) else []


def _is_item(value: Any) -> bool:
    from_openms = is_openms(value, "MSSpectrum") or is_openms(value, "MSExperiment")
    return from_openms or isinstance(value, Spectrum | str | os.PathLike)


def _hints(request: Request) -> dict[str, Any]:
    model = request.model
    return {
        "features": model and (() if model.inputs is None else model.inputs),
        "annotations": request.annotations,
        "orientation": request.orientation,
    }


def _open_path(path: Path, samples: Samples | None, request: Request) -> Dataset:
    raw = RawInput(path, samples, request.model is not None, StatedColumns.of(request.columns))
    if not path.exists():
        if not split_modes(path)[0].exists():
            raise InputError("no such file or folder", file=path)
        return SpectraDataset.processed(raw, request)
    stored = store_in(path)
    samples = stated_sheet(stored or path, samples)
    if stored is not None and stored.suffix == ".h5":
        data = SpectraDataset(SpectraStore(stored))
        model = request.model
        if (
            not model
            or model.inputs is None
            or (model.peaks and model.peaks.reads(data.store.instrument))
        ):
            unlabelled = samples is None and "class" not in data.measurements
            return open_for(data, find_sheet(stored) if unlabelled else samples, request)
        stored = stored.with_name("features.h5ad")
    path = stored or path
    if is_feature_store(path):
        return open_for(read_feature_store(path), samples, request)
    sheet = path_of(samples)
    if path.is_dir() and raw.columns is None and (alone := table_in(path, sheet)):
        found = _open_path(alone[0], alone[1] if samples is None else samples, request)
        found.findings += unread_beside(alone[0], sheet or alone[1])
        return found
    if holds_spectra(path, sheet, raw.columns):
        return SpectraDataset.processed(replace(raw, input=path), request)
    hints = _hints(replace(request, orientation=request.orientation or matrix.orientation_of(path)))
    return _of_table(read_table(path, samples, **hints), path, request)


def store_in(path: Path) -> Path | None:
    """The store that ``path`` is or holds. Among its own raw files it is an earlier result."""
    if not path.is_dir():
        return path if path.suffix == ".h5" and format_of(path).startswith("msclassify") else None
    spectra, features = path / "spectra.h5", path / "features.h5ad"
    if spectra.is_file() and format_of(spectra).startswith("msclassify"):
        files = SpectraStore(spectra).sheet["file"]
        among_them = _lists_files_in(path) or any((path / file).exists() for file in files)
        return None if among_them else spectra
    alone = features.is_file() and (path / "results.json").is_file() and not _lists_files_in(path)
    return features if alone else None


def _lists_files_in(folder: Path) -> bool:
    sheet = find_sheet(folder)
    files = read_sheet(sheet).get("file", ()) if sheet and sheet.parent == folder else ()
    return any(file and (folder / file).exists() for file in files)


def read_feature_store(path: Path) -> FeatureTable:
    """A features.h5ad. In format version 1, its origin is only in a spectra.h5 beside it."""
    table = read_table(path)
    if table.origin or "spectrum" not in table.samples:
        return table
    with suppress(InputError):
        data = SpectraDataset(SpectraStore(path.with_name("spectra.h5")))
        if data.stored_peaks.names == list(table.features.index):
            # That version left the old sheet in spectra.h5 when it was given a new one.
            listed = table.samples["spectrum"].str.split(JOINT).explode()
            owner = data.measurements["spectrum"].map(dict(zip(listed, listed.index, strict=True)))
            data.measurements["sample"] = owner.combine_first(data.measurements["sample"])
            return replace(table, origin=data.measure(data.stored_peaks, Config()).table.origin)
    return table
