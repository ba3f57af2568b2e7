"""``explore``: how samples resemble each other, without labels."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from msclassify.analyses.explore.files import EXPLORATION_FILES, write_exploration
from msclassify.analyses.explore.result import ExplorationResult
from msclassify.analyses.explore.settings import Exploration
from msclassify.analyses.explore.steps import Explored, exploration_result
from msclassify.analyses.trends.order import asked_orders
from msclassify.arrays import Mask
from msclassify.config.file import ConfigSource, load_config, one_or_more
from msclassify.core.clustering.partition import ClusterMethod
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.dataset.measurements import of_the_study
from msclassify.dataset.own_stores import own_stores
from msclassify.design import where as choosing
from msclassify.io.sheet import Samples
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.report import write_own
from msclassify.store.folder import refuse_model_in, staging


def explore(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    config: ConfigSource | None = None,
    orientation: Orientation | None = None,
    where: str | Iterable[str] | None = None,
    group: str | None = None,
    batch: str | None = None,
    trend: str | Iterable[str] | None = None,
    clusters: int | None = None,
    method: ClusterMethod = "hierarchical",
    identical: float | Literal["replicates"] | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
) -> ExplorationResult:
    """Find a study's clusters and outliers, and what its variation goes with.

    Parameters
    ----------
    input, samples, columns, config, orientation, jobs, scheduler
        As for ``open_dataset``. No sheet is needed.
    out, force, report
        As for ``discover``.
    where
        Use only the rows with ``"COLUMN=VALUE"``, or with several such conditions.
    group
        The column of subjects, or ``"none"``. A subject counts once in a trend.
    batch
        The column of batches, or ``"none"``. By default, every column that
        ``discover`` would take for one, and the day of acquisition.
    trend
        Columns to follow the features along, as ``"COLUMN"`` or, with the order of its values,
        ``"COLUMN=A,B,C"``. Columns of numbers or dates are followed anyway.
    clusters, method
        How many clusters (by default the data decide), and how to form them.
    identical
        Pick one representative for samples that are this similar, or as similar as replicates are.
    seed
        For the test and the bootstrap.
    """
    settings = Exploration(
        clusters, method, one_or_more(where), batch, one_or_more(trend), identical, seed, group
    )
    tables, folder = load_config(config), None if out is None else Path(out)
    refuse_model_in(folder)
    named = [*choosing.where_columns(settings.where), *settings.columns]
    read, stores = own_stores(input, folder)
    writes = [*EXPLORATION_FILES, *["report.html"] * report, *["features.h5ad"] * stores]
    with staging(folder, force, [*read, samples, config], writes) as stage:
        request = Request(
            stage,
            Workers(jobs, scheduler),
            tables.preprocessing,
            partial(_screen, settings),
            folder and folder / "spectra.h5",
            annotations=named,
            orientation=orientation,
            columns=columns,
        )
        data = choosing.where(open_for(input, samples, request), settings.where)
        study = Explored.of(data, settings, tables)
        result = exploration_result(study)
        if folder is not None:
            write_exploration(stage, result)
            if report:
                write_own(stage, __package__, "explore.html", result.summary, result._drawings())
            if stores:
                data.write(stage, study.store)
    return result


def _screen(settings: Exploration, sheet: pd.DataFrame) -> Mask:
    """Fail before any spectrum is read, and measure the instrument on the chosen rows alone."""
    chosen = np.array(choosing.selected(sheet, settings.where))
    asked_orders(sheet[chosen], settings.trend)
    chosen[chosen] = of_the_study(sheet[chosen])
    return chosen
