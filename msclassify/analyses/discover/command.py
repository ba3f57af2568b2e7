"""``discover``: find a panel, say how well it will do, and freeze it."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, overload

from msclassify.analyses.discover.candidates import Search
from msclassify.analyses.discover.files import DISCOVERY_FILES
from msclassify.analyses.discover.result import DiscoveryResult
from msclassify.analyses.discover.several_labels import SUMMARY_FILES, LabelsResult
from msclassify.analyses.discover.steps import Steps, folder_names
from msclassify.config.discovery import Discovery, Estimator, Scheme
from msclassify.config.file import ConfigSource, load_config
from msclassify.core.catalogue import entries
from msclassify.dataset import Columns, Input
from msclassify.dataset.own_stores import own_stores
from msclassify.errors import InputError
from msclassify.io.feature_list import listed_features
from msclassify.io.sheet import Samples
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.store.folder import staging
from msclassify.validation.methods import Method

_NOT_SETTINGS = (
    "input",
    "out",
    "samples",
    "config",
    "label",
    "method",
    "candidates",
    "digest",
    "jobs",
    "scheduler",
    "columns",
    "force",
    "report",
)


class _Keywords(TypedDict, total=False):
    """Those of ``discover`` but for ``label``, whose type decides that of the result."""

    samples: Samples | None
    columns: Columns | None
    config: ConfigSource | None
    classes: str | Iterable[str | int] | None
    merge: str | Iterable[str] | None
    where: str | Sequence[str] | None
    positive: str | int | None
    group: str | None
    batch: str | None
    order: str | None
    confounders: str | Iterable[str] | None
    covariates: str | Iterable[str] | None
    prevalence: float | None
    orientation: Orientation | None
    method: Method | None
    max_panel: int | None
    features: str | os.PathLike[str] | Iterable[str | float] | None
    candidates: str | os.PathLike[str] | None
    digest: str | None
    sensitivity: float | None
    specificity: float | None
    test: str | None
    validation: Scheme | None
    folds: int | None
    repeats: int | None
    permutations: int | None
    per_batch: bool | None
    estimators: Estimator | Sequence[Estimator] | None
    small_sample: bool | None
    multiplicity: Literal["bh", "sam", "korn"] | None
    seed: int | None
    jobs: int | None
    scheduler: str | None
    force: bool
    report: bool


@overload
def discover(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    label: str | None = None,
    **keywords: Unpack[_Keywords],
) -> DiscoveryResult: ...
@overload
def discover(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    label: list[str] | tuple[str, ...],
    **keywords: Unpack[_Keywords],
) -> LabelsResult: ...
def discover(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    config: ConfigSource | None = None,
    label: str | list[str] | tuple[str, ...] | None = None,
    classes: str | Iterable[str | int] | None = None,
    merge: str | Iterable[str] | None = None,
    where: str | Sequence[str] | None = None,
    positive: str | int | None = None,
    group: str | None = None,
    batch: str | None = None,
    order: str | None = None,
    confounders: str | Iterable[str] | None = None,
    covariates: str | Iterable[str] | None = None,
    prevalence: float | None = None,
    orientation: Orientation | None = None,
    method: Method | None = None,
    max_panel: int | None = None,
    features: str | os.PathLike[str] | Iterable[str | float] | None = None,
    candidates: str | os.PathLike[str] | None = None,
    digest: str | None = None,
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
    **misspelt: Any,
) -> DiscoveryResult | LabelsResult:
    """Select a panel and a classifier, and validate the whole procedure.

    Parameters
    ----------
    input, samples, columns, orientation, jobs, scheduler
        As for ``open_dataset``.
    out, force, report
        A folder for the results, whether they may replace earlier ones, and whether to write the
        page. Without ``out`` nothing is written.
    config
        A TOML file or its tables. The other keywords override it.
    label, classes, positive
        The column of classes, those to use, and the one that sensitivity refers to. A list of
        columns gives a ``LabelsResult``, and a subfolder for each.
    merge, where
        Count a class as another, as ``"I=R"``; use only the rows with ``"COLUMN=VALUE"``.
    group, batch, order, confounders
        The columns of subjects, batches, run order, and traits that the panel must add to. Each is
        inferred unless it is given, and ``"none"`` turns it off.
    covariates, prevalence
        Columns to compare the panel with; the positive class's share, for PPV and NPV.
    method
        A chain such as ``"roc+cart"``, any scikit-learn classifier or pipeline, or several.
    max_panel, features
        The largest panel (20), or a fixed one: names, m/z values or a file of them.
    candidates, digest
        A list of masses, a FASTA file or a UniProt download, to match the panel against; and for a
        peptide fingerprint the enzyme, such as ``"trypsin"``.
    sensitivity, specificity
        Set the threshold for one of these. With both, samples between the two are inconclusive.
    test
        A blind set, as ``"COLUMN=VALUE"``.
    validation, folds, repeats, permutations, seed
        The outer splits (5 folds, up to 10 times), and the size of the permutation test (99).
    per_batch, estimators, small_sample, multiplicity
        Further analyses; see docs/tutorial.md.
    """
    options = {name: value for name, value in locals().items() if name not in _NOT_SETTINGS}
    options |= options.pop("misspelt") | {"features": listed_features(features)}
    several = isinstance(label, list | tuple)
    settings = load_config(config, label=None if several else label, **options)
    labels = _distinct(label) if isinstance(label, list | tuple) else [settings.discover.label]
    for name in settings.methods:
        entries(name)
    known = Search.of(candidates, digest)
    folder, workers = None if out is None else Path(out), Workers(jobs, scheduler)
    read, stores = own_stores(input, folder)
    writes = [*DISCOVERY_FILES, *["report.html"] * report]
    if several:
        own = [
            f"{each}/{name}"
            for each in folder_names(labels).values()
            for name in (*writes, "features.h5ad")
        ]
        writes = [*SUMMARY_FILES, *["report.html"] * report, *own]
    writes += ["features.h5ad"] * stores
    with staging(folder, force, [*read, samples, config, features, candidates], writes) as stage:
        work = Steps(settings, method, known, workers, stage, folder, report, stores)
        data = work.open(input, samples, labels, columns)
        if not several:
            return work.one(data)
        usual = permutations is None and settings.discover.permutations == Discovery().permutations
        return work.several(data, labels, may_permute_more=usual)


def _distinct(labels: Sequence[str]) -> list[str]:
    if not labels or not all(isinstance(label, str) for label in labels):
        raise InputError("label must be a column's name, or a list of one or more")
    return list({label.strip().casefold(): label.strip() for label in labels}.values())
