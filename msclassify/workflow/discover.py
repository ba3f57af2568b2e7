"""``discover``: find a panel, say how well it will do, and freeze it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Mask
from msclassify.catalogue import entries
from msclassify.config.file import Config, load_config
from msclassify.errors import InputError
from msclassify.io.sheet import listing, read_sheet
from msclassify.io.text import read_text
from msclassify.model import PeakFront, TableFront
from msclassify.parallel import Workers
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.validation.error_estimators import OPTIMISTIC, ErrorEstimates
from msclassify.validation.nested import Study
from msclassify.validation.outcome import validate
from msclassify.validation.procedure import Procedure
from msclassify.validation.recipe import DEFAULT_CHAINS, Recipe
from msclassify.validation.sites import across_sites, site_splits
from msclassify.validation.small_sample import small_sample_study
from msclassify.validation.splits import default_repeats
from msclassify.workflow.labels import Labels, check_sizes, priors_of, read_labels, roles
from msclassify.workflow.material import Input, Material, open_material
from msclassify.workflow.outputs import staging
from msclassify.workflow.result import Result
from msclassify.workflow.roster import enrol, read_covariates
from msclassify.workflow.run import Run
from msclassify.workflow.sources import source_of
from msclassify.workflow.survey import survey


def discover(
    input: Input,
    out: str | Path | None = None,
    *,
    samples: str | Path | None = None,
    config: str | Path | Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    report: bool = True,
    **options: Any,
) -> Result:
    """Select a panel and a classifier, and validate the whole procedure.

    ``input`` is a folder or archive of spectra, a sample sheet, the output of ``process``, a table
    or a ``FeatureTable``. ``options`` are those of the command, such as ``method="roc+cart"``,
    ``group="patient"`` or ``max_panel=10``; they override ``config``, which is a TOML file or a
    mapping of its tables. With ``out``, the results are also written there.
    """
    settings = load_config(config, **_with_listed_features(options))
    folder, workers = None if out is None else Path(out), Workers(jobs, scheduler)
    for name in settings.methods:
        entries(name)
    own = _own_input(input, folder)
    with staging(folder, force, own) as stage:
        material = open_material(
            input,
            stage,
            samples=samples,
            settings=settings.preprocessing,
            workers=workers,
            earlier=folder and folder / "spectra.h5",
            screen=partial(_screen, settings),
            annotations=settings.discover.columns,
            orientation=settings.discover.orientation,
        )
        run = _analyse(material, settings, workers)
        result = Result.of(run)
        if folder is not None:
            result.write(stage)
            if report:
                result.write_report(stage)
            if not own:
                run.survey.write(stage)
    return result


def _with_listed_features(options: dict[str, Any]) -> dict[str, Any]:
    """``features`` may name a file: a panel.csv, or one feature a line."""
    given = options.get("features")
    if not isinstance(given, str | Path) or len(str(given)) > 250 or not Path(given).is_file():
        return options
    lines = [line.strip() for line in read_text(Path(given)).splitlines() if line.strip()]
    if lines and re.match(r'"?(features?|genes?|peaks?|m/?z)"?([,;\t]|$)', lines[0], re.I):
        lines = list(read_sheet(Path(given)).iloc[:, 0])
    if not lines:
        raise InputError(f"{given} lists no features")
    return {**options, "features": lines}


def _own_input(input: Input, folder: Path | None) -> list[Path]:
    """The output folder's feature store stays if it is the input, and so do its spectra."""
    if folder is None or isinstance(input, FeatureTable):
        return []
    stores = [folder / "features.h5ad", folder / "spectra.h5"]
    return stores if Path(input).resolve() == stores[0].resolve() else []


def _screen(config: Config, sheet: pd.DataFrame) -> Mask:
    """Fail before any spectrum is read, and keep the blind set from the instrument's constants."""
    labels = read_labels(sheet, config.discover)
    check_sizes(labels, np.ones(len(sheet), dtype=bool), config.discover)
    read_covariates(sheet, config.discover.covariates)
    _procedure(config, labels)
    return np.asarray(~labels.blind & (roles(sheet) == "sample"))


def _procedure(config: Config, labels: Labels) -> Procedure:
    settings, k = config.discover, len(labels.classes)
    chains = settings.method or (("logistic",) if settings.features else DEFAULT_CHAINS)
    recipes = [
        Recipe.of(
            chain, k, settings.max_panel, config.methods, settings.seed, not settings.features
        )
        for chain in chains
    ]
    priors, target = priors_of(labels, settings.prevalence), None
    if rate := settings.sensitivity or settings.specificity:
        if k > 2 or labels.positive is None:
            raise InputError(
                "an operating point needs two classes (--classes), one named by --positive"
            )
        target = (labels.positive if settings.sensitivity else 1 - labels.positive, rate)
    return Procedure(tuple({recipe.name: recipe for recipe in recipes}.values()), target, priors)


def _analyse(material: Material, config: Config, workers: Workers) -> Run:
    settings = config.discover
    labels = read_labels(material.sheet, settings)
    check_sizes(labels, material.usable, settings)
    roster = enrol(material, labels, labels.discovery, settings)
    design, rosters = roster.design, [roster]
    if settings.test:
        rosters.append(enrol(material, labels, labels.blind & (labels.label != ""), settings))
        copies = rosters[1].rows[
            np.isin(material.content[rosters[1].rows], material.content[roster.rows])
        ]
        if len(copies):
            names = listing(material.sheet["sample"].iloc[copies].unique())
            raise InputError(
                f"the blind samples {names} are copies of training samples; remove one of each pair"
            )
    if settings.validation == "leave-one-batch-out" and design.batch.max() == 0:
        raise InputError(
            "leave-one-batch-out needs several batches; name their column with --batch"
        )

    covariates = None
    if settings.covariates:
        enrolled = np.concatenate([each.names for each in rosters])
        covariates = read_covariates(material.sheet, settings.covariates).loc[enrolled]
    study = Study(
        source_of(material, rosters, config), design, _procedure(config, labels), covariates
    )
    settings = replace(
        settings,
        method=tuple(recipe.name for recipe in study.procedure.recipes),
        repeats=settings.repeats or default_repeats(design),
    )
    config = replace(config, discover=settings)
    if isinstance(material.data, SpectraStore):
        config = replace(config, preprocessing=material.data.instrument.settings)

    per_batch = site_splits(design, settings.seed) if settings.per_batch else []
    blind = len(design) + np.arange(len(rosters[1].names) if settings.test else 0)
    outcome = validate(study, settings, workers, roster.order, blind)
    estimate = ErrorEstimates(study, settings, workers)
    extras = {
        "per_batch": across_sites(study, per_batch, roster.batch_names, workers)
        if per_batch
        else None,
        "error_estimates": [
            {"estimator": name, "error": estimate(name), "optimistic": name in OPTIMISTIC}
            for name in settings.estimators
        ]
        or None,
        "small_sample": small_sample_study(outcome, settings, workers)
        if settings.small_sample
        else None,
    }
    front = outcome.features.front
    assert isinstance(front, PeakFront | TableFront)
    return Run(
        config,
        material,
        labels,
        roster,
        rosters[1] if settings.test else None,
        outcome,
        survey(material, front, config),
        extras,
    )
