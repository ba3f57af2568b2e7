"""``discover``: find a panel, say how well it will do, and freeze it."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, Never

from msclassify import report as reporting
from msclassify.config.discovery import Estimator, Scheme
from msclassify.config.file import ConfigSource, load_config
from msclassify.core.catalogue import entries
from msclassify.dataset import Input, Request, open_for
from msclassify.dataset.own_stores import own_stores
from msclassify.dataset.setup import screen, set_up
from msclassify.io.feature_list import listed_features
from msclassify.io.sheet import Samples
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.results.discovery import discovery_result
from msclassify.results.files import DISCOVERY_FILES, write_result
from msclassify.results.result import DiscoveryResult
from msclassify.results.run import Run
from msclassify.store.folder import staging
from msclassify.validation.methods import Method

_NOT_SETTINGS = (
    "input",
    "out",
    "samples",
    "config",
    "method",
    "jobs",
    "scheduler",
    "force",
    "report",
)


def discover(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    config: ConfigSource | None = None,
    label: str | None = None,
    classes: str | Iterable[str | int] | None = None,
    positive: str | int | None = None,
    group: str | None = None,
    batch: str | None = None,
    covariates: str | Iterable[str] | None = None,
    prevalence: float | None = None,
    orientation: Orientation | None = None,
    method: Method | None = None,
    max_panel: int | None = None,
    features: str | os.PathLike[str] | Iterable[str | float] | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    test: str | None = None,
    validation: Scheme | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    permutations: int | None = None,
    per_batch: bool | None = None,
    estimators: Estimator | Sequence[Estimator] | None = None,
    small_sample: bool | None = None,
    multiplicity: Literal["bh", "sam", "korn"] | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
    **misspelt: Never,
) -> DiscoveryResult:
    """Select a panel and a classifier, and validate the whole procedure.

    Parameters
    ----------
    input, samples, orientation, jobs, scheduler
        As for ``open_dataset``.
    out, force, report
        A folder for the results, whether they may replace earlier ones, and whether to write the
        page. Without ``out`` nothing is written.
    config
        A TOML file or its tables. The other keywords override it.
    label, classes, positive
        The column of classes, those to use, and the one that sensitivity refers to.
    group, batch
        The columns of subjects and of batches.
    covariates, prevalence
        Columns to compare the panel with; the positive class's share, for PPV and NPV.
    method
        A chain such as ``"roc+cart"``, any scikit-learn classifier or pipeline, or several.
    max_panel, features
        The largest panel (20), or a fixed one: names, m/z values or a file of them.
    sensitivity, specificity
        Set the threshold for one of these.
    test
        A blind set, as ``"COLUMN=VALUE"``.
    validation, folds, repeats, permutations, seed
        The outer splits (5 folds, up to 10 times), and the size of the permutation test (99).
    per_batch, estimators, small_sample, multiplicity
        Further analyses; see docs/commands.md.
    """
    options = {name: value for name, value in locals().items() if name not in _NOT_SETTINGS}
    options |= options.pop("misspelt") | {"features": listed_features(features)}
    settings, workers = load_config(config, **options), Workers(jobs, scheduler)
    for name in settings.methods:
        entries(name)
    folder = None if out is None else Path(out)
    read, stores = own_stores(input, folder)
    writes = [*DISCOVERY_FILES, *["report.html"] * report, *["features.h5ad"] * stores]
    with staging(folder, force, [*read, samples, config, features], writes) as stage:
        request = Request(
            stage,
            workers,
            settings.preprocessing,
            partial(screen, settings, method),
            folder and folder / "spectra.h5",
            annotations=settings.discover.columns,
            orientation=settings.discover.orientation,
        )
        run = Run.of(set_up(open_for(input, samples, request), settings, method), workers)
        result = discovery_result(run, reporting.illustrate)
        if folder is not None:
            write_result(stage, result)
            if report:
                reporting.write(stage, "discover", result.summary, result.plots)
            if stores:
                run.setup.data.write(stage, run.store)
    return result
