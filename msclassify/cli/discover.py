"""``msclassify discover``."""

from pathlib import Path
from typing import Annotated

from typer import Option

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.head_start import load_methods, start_workers
from msclassify.cli.options import given, option
from msclassify.cli.terminal import running


def discover(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    columns: o.Columns = None,
    config: o.ConfigFile = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    label: Annotated[
        list[str] | None,
        option(
            "Study", "COLUMN", "What is to be told apart, or several. Repeatable. Default: class."
        ),
    ] = None,
    classes: o.Classes = None,
    merge: o.Merge = None,
    where: o.Where = None,
    positive: Annotated[
        str | None,
        option("Study", "CLASS", "The class that sensitivity refers to. Default: from the names."),
    ] = None,
    group: o.Group = None,
    batch: o.Batch = None,
    order: o.Order = None,
    confounders: o.Confounders = None,
    covariates: Annotated[
        str | None, option("Study", "COLUMN,...", "Columns to compare the panel with.")
    ] = None,
    prevalence: o.Prevalence = None,
    method: Annotated[
        list[str] | None,
        option(
            "Panel",
            "CHAIN",
            "Such as roc+cart; several are compared. Repeatable. Default: the usual five.",
        ),
    ] = None,
    max_panel: Annotated[
        int | None, option("Panel", "N", "The most peaks that the model may use. Default: 20.")
    ] = None,
    features: Annotated[
        str | None,
        option("Panel", "LIST", "Validate a fixed panel: names or m/z values, or a file of them."),
    ] = None,
    candidates: Annotated[
        Path | None, option("Panel", "FILE", "Match the panel against these masses or proteins.")
    ] = None,
    digest: Annotated[
        str | None,
        option(
            "Panel", "ENZYME", "Match the candidates' peptides, as from trypsin, and rank them."
        ),
    ] = None,
    sensitivity: Annotated[
        float | None, option("Panel", "SHARE", "Set the threshold to reach this, such as 0.95.")
    ] = None,
    specificity: Annotated[
        float | None,
        option("Panel", "SHARE", "The same. With both, samples between the two are inconclusive."),
    ] = None,
    test: Annotated[
        str | None, option("Validation", "COLUMN=VALUE", "A blind set, scored once.")
    ] = None,
    validation: Annotated[
        str | None,
        option(
            "Validation",
            "SCHEME",
            "k-fold, hold-out, repeated-hold-out, leave-one-out or leave-one-batch-out. "
            "Default: k-fold.",
        ),
    ] = None,
    folds: Annotated[int | None, option("Validation", "N", "Default: 5.")] = None,
    repeats: Annotated[
        int | None,
        option("Validation", "N", "Fewer are quicker, and less steady. Default: up to 10."),
    ] = None,
    permutations: Annotated[
        int | None, option("Validation", "N", "A verdict needs 19 or more. Default: 99.")
    ] = None,
    per_batch: Annotated[
        bool,
        Option(
            "--per-batch",
            help="Also discover in each batch or site alone, and validate on the others.",
            rich_help_panel="Validation",
        ),
    ] = False,
    estimators: Annotated[
        list[str] | None,
        option(
            "Validation",
            "NAME",
            "Also estimate the error by a scheme, 632+, bias-corrected, 632, resubstitution or "
            "bolstered. Repeatable.",
            "--estimator",
        ),
    ] = None,
    small_sample: Annotated[
        bool,
        Option(
            "--small-sample",
            help="Add a learning curve, the estimators' precision, bounds and test-set sizes.",
            rich_help_panel="Validation",
        ),
    ] = False,
    multiplicity: Annotated[
        str | None,
        option("Validation", "bh|sam|korn", "The correction in statistics.csv. Default: bh."),
    ] = None,
    seed: Annotated[int | None, option("Computing", "N", "Default: 0.")] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Find a panel, validate it, and write a model and a report."""
    arguments = given(locals())
    with running():
        start_workers("discover", jobs, scheduler, None if method or features else load_methods)
        summary = ms.discover(**arguments).summary
    (show.labels if summary["kind"] == "labels" else show.discovery)(summary, out)
