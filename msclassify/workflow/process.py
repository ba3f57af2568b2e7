"""``process``: raw spectra to a feature store, without labels."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Mask
from msclassify.config.file import load_config
from msclassify.errors import InputError
from msclassify.io.sheet import listing
from msclassify.model import PeakFront
from msclassify.parallel import Workers
from msclassify.preprocessing.cohort import fit_cohort
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.workflow.labels import roles
from msclassify.workflow.material import open_material
from msclassify.workflow.outputs import staging
from msclassify.workflow.survey import survey


def process(
    input: str | Path,
    out: str | Path | None = None,
    *,
    samples: str | Path | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> FeatureTable:
    """Turn a study's spectra into one row of peak intensities for each sample.

    With ``out``, also write spectra.h5, features.h5ad, config.toml and report.html there. What
    was excluded, and why, is in the table's ``provenance``.
    """
    settings, folder = load_config(config), None if out is None else Path(out)
    with staging(folder, force) as stage:
        material = open_material(
            input,
            stage,
            samples=samples,
            settings=settings.preprocessing,
            workers=Workers(jobs, scheduler),
            earlier=folder and folder / "spectra.h5",
            screen=_of_the_study,
        )
        if not isinstance(store := material.data, SpectraStore):
            raise InputError(f"{input} is a table, which needs no processing; give it to discover")
        rows = np.flatnonzero(_of_the_study(material.sheet) & material.usable)
        if len(rows) == 0:
            raise InputError(
                f"{input}: every spectrum is excluded: "
                f"{listing(dict.fromkeys(material.problem), 3)}"
            )
        sheet = material.sheet.iloc[rows]
        sample, batch = (
            np.unique(sheet.get(name, sheet["sample"].str[:0]), return_inverse=True)[1]
            for name in ("sample", "batch")
        )
        front = PeakFront(
            store.instrument, fit_cohort(store.instrument, store, rows, sample, batch)
        )
        settings = replace(settings, preprocessing=store.instrument.settings)
        surveyed = survey(material, front, settings)
        surveyed.table.provenance.update(excluded=material.excluded, findings=material.findings)
        if folder is not None:
            surveyed.write(stage)
            (stage / "config.toml").write_text(settings.as_toml(), encoding="utf-8")
            if report:
                from msclassify.workflow.process_report import write_process_report

                write_process_report(stage, material, surveyed)
    return surveyed.table


def _of_the_study(sheet: pd.DataFrame) -> Mask:
    """The rows that define the peak list: the samples, or failing any the pooled controls."""
    role = roles(sheet)
    return np.asarray(role == ("sample" if "sample" in role else "qc" if "qc" in role else "blank"))
