"""``process``: raw spectra to a feature store, without labels."""

import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from msclassify import report as reporting
from msclassify.analyses.predict.model import Model
from msclassify.analyses.process.page import processing_page, processing_plots
from msclassify.config.file import ConfigSource, load_config
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.dataset.exports import peaks_in
from msclassify.dataset.measurements import of_the_study
from msclassify.dataset.own_stores import own_stores
from msclassify.errors import InputError
from msclassify.io.sheet import Samples
from msclassify.parallel import Workers
from msclassify.phrases import listing
from msclassify.store.folder import staging
from msclassify.table import FeatureTable

_LARGE_STUDY = 10_000


def process(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    config: ConfigSource | None = None,
    peaks_from: Input | Model | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> FeatureTable:
    """Turn a study's spectra into one row of peak intensities for each sample.

    What was excluded, and why, is in the table's ``provenance``.

    Parameters
    ----------
    input
        A folder, archive or file of spectra, a sample sheet, or anything else that
        ``open_dataset`` takes.
    out
        A folder for spectra.h5, features.h5ad, config.toml and report.html. With None, nothing is
        written.
    samples
        A sheet's file or a data frame. By default, a ``samples.csv`` in or beside the input.
    columns
        As for ``open_dataset``.
    config
        A TOML file or its tables, for the settings under ``[preprocessing]``.
    peaks_from
        A model, output folder or processed table of another cohort. These spectra are then
        processed as those were, and measured on that peak list.
    jobs, scheduler
        How many cores to use (by default all), or the address of a Dask cluster.
    force
        Whether earlier results in ``out`` may be replaced.
    report
        Whether to write report.html.

    Returns
    -------
    FeatureTable
        Samples by peaks, as in features.h5ad. A sample's row is the mean of its replicates.
    """
    settings, folder = load_config(config), None if out is None else Path(out)
    source = peaks_from.frozen if isinstance(peaks_from, Model) else peaks_from
    peaks = None if source is None else peaks_in(source, settings.preprocessing)
    read, stores = own_stores(input, folder)
    writes = ["config.toml", *["report.html"] * report, *["features.h5ad"] * stores]
    with staging(folder, force, [*read, samples, config, peaks_from], writes) as stage:
        workers, earlier = Workers(jobs, scheduler), folder and folder / "spectra.h5"
        request = Request(
            stage, workers, settings.preprocessing, of_the_study, earlier, peaks, columns=columns
        )
        data = open_for(input, samples, request)
        if not len(rows := np.flatnonzero(of_the_study(data.sheet) & data.usable)):
            raise InputError(
                f"every spectrum is excluded: {listing(dict.fromkeys(data.problems), 3)}"
            )
        if folder is not None and report and len(data) < _LARGE_STUDY:
            reporting.prepare(workers)
        settings = data.settled(settings)
        store = data.measure(data.peak_list(rows, peaks), settings)
        if len(data) >= _LARGE_STUDY:
            workers.stop()  # Writing the table needs their memory.
        store.table.provenance.update({"excluded": data.excluded, "findings": data.findings})
        if folder is not None:
            with ExitStack() as meanwhile:
                if report:
                    shown = processing_page(data, store), processing_plots(data, store)
                    meanwhile.enter_context(reporting.writing(stage, *shown, workers))
                if stores:
                    data.write(stage, store)
                (stage / "config.toml").write_text(settings.as_toml(), encoding="utf-8")
    return store.table
