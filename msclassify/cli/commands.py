"""The commands. Each passes its arguments to the Python function of the same name."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.adapt import adapt
from msclassify.cli.app import browser_app
from msclassify.cli.explore import explore
from msclassify.cli.head_start import start_workers
from msclassify.cli.library import identify, library
from msclassify.cli.options import option
from msclassify.cli.terminal import running

app = typer.Typer(
    help="From raw MALDI and SELDI spectra to a validated peak panel, a report and a model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"msclassify {ms.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in arguments.items() if value is not None and value is not False
    }


@app.command()
def discover(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    config: o.ConfigFile = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    label: Annotated[
        list[str] | None,
        option("Study", "COLUMN", "The column of classes. Default: class. Repeat it for several."),
    ] = None,
    classes: o.Classes = None,
    merge: o.Merge = None,
    where: o.Where = None,
    positive: Annotated[
        str | None, option("Study", "CLASS", "The class that sensitivity refers to.")
    ] = None,
    group: o.Group = None,
    batch: o.Batch = None,
    order: o.Order = None,
    confounders: o.Confounders = None,
    covariates: Annotated[
        str | None, option("Study", "A,B", "Columns to compare the panel with.")
    ] = None,
    prevalence: o.Prevalence = None,
    method: Annotated[
        list[str] | None, option("Panel", "CHAIN", "Such as roc+cart. Repeat it to compare chains.")
    ] = None,
    max_panel: Annotated[
        int | None, option("Panel", "N", "The largest panel. Default: 20.")
    ] = None,
    features: Annotated[
        str | None,
        option("Panel", "LIST", "Validate a fixed panel: names or m/z values, or a file of them."),
    ] = None,
    candidates: Annotated[
        Path | None, option("Panel", "FILE", "Match the panel against these masses or proteins.")
    ] = None,
    sensitivity: Annotated[
        float | None, option("Panel", "SHARE", "Set the threshold for this sensitivity.")
    ] = None,
    specificity: Annotated[
        float | None, option("Panel", "SHARE", "Set the threshold for this specificity.")
    ] = None,
    test: Annotated[
        str | None, option("Validation", "COLUMN=VALUE", "A blind set, scored once.")
    ] = None,
    validation: Annotated[
        str | None,
        option(
            "Validation",
            "SCHEME",
            "k-fold (default), hold-out, repeated-hold-out, leave-one-out or leave-one-batch-out.",
        ),
    ] = None,
    folds: Annotated[int | None, option("Validation", "N", "Default: 5.")] = None,
    repeats: Annotated[
        int | None, option("Validation", "N", "Default: 10, fewer for large cohorts.")
    ] = None,
    permutations: Annotated[int | None, option("Validation", "N", "Default: 99.")] = None,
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
    arguments = _given(locals())
    if label and len(label) == 1:
        arguments["label"] = label[0]
    with running():
        start_workers("discover", jobs, scheduler)
        summary = ms.discover(**arguments).summary
    (show.labels if summary["kind"] == "labels" else show.discovery)(summary, out)


for _command in (explore, library, identify, adapt):
    app.command()(_command)
app.command("app")(browser_app)


@app.command()
def sheet(
    input: o.Input,
    out: o.OutFile,
    pattern: Annotated[
        str | None,
        option("Study", "PATTERN", "Take columns from paths, as in '{class}/{day}/{subject}.*'."),
    ] = None,
    samples: o.Samples = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    jobs: o.Jobs = None,
) -> None:
    """Write the sample sheet that would be used, for you to correct."""
    arguments = _given(locals())
    with running():
        draft = ms.draft_sheet(**arguments)
    for each in draft.attrs["design"]:
        show.line(each["message"])
    show.notes(draft.attrs["findings"])
    show.line(f"Wrote {out}. Check its columns sample, class and subject.")


@app.command()
def process(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    config: o.ConfigFile = None,
    peaks_from: Annotated[
        Path | None,
        option("Files", "PATH", "Measure on the peak list of this model, output folder or store."),
    ] = None,
    force: o.Force = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Turn raw spectra into a feature store. Needs no labels."""
    arguments = _given(locals())
    with running():
        start_workers("process", jobs, scheduler)
        table = ms.process(**arguments)
    show.processed(table.X.shape, table.provenance, out)


@app.command()
def predict(
    model: o.Model,
    input: o.Input,
    out: o.OutFile,
    samples: o.Samples = None,
    force: o.Force = False,
    report: Annotated[
        bool,
        Option(
            "--report",
            help="Also write a page to print, with a plate map and the reason for each no-call.",
            rich_help_panel="Files",
        ),
    ] = False,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Classify new samples."""
    arguments = _given(locals())
    with running():
        frame = ms.predict(**arguments)
    calls = frame["prediction"].fillna("no call")
    calls = frame["label"] + ": " + calls if "label" in frame else calls
    counts = calls.value_counts().sort_index().to_dict()
    show.predicted(counts, frame.attrs["verdicts"], frame.attrs["findings"], out)
    if report:
        show.line(f"Wrote {out.with_suffix('.html')}")


@app.command()
def evaluate(
    model: o.Model,
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    force: o.Force = False,
    label: o.Label = None,
    classes: o.Classes = None,
    merge: o.Merge = None,
    where: o.Where = None,
    group: o.Group = None,
    batch: o.Batch = None,
    order: o.Order = None,
    confounders: o.Confounders = None,
    prevalence: o.Prevalence = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Score a frozen model on a later, labelled cohort."""
    arguments = _given(locals())
    with running():
        scores = ms.evaluate(**arguments)
    show.evaluation(scores.summary, out)


@app.command()
def inspect(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A spectrum file, study, table, store or model.")
    ],
    plot: Annotated[
        Path | None, option("Files", "FILE", "Also draw it, as .png, .svg or .pdf.")
    ] = None,
    force: o.Force = False,
) -> None:
    """Say what a file or folder holds."""
    with running():
        facts = ms.inspect(path, plot, force=force)
    show.facts(facts)


@app.command()
def export(
    store: Annotated[Path, Argument(metavar="STORE", help="An output folder, a store or a table.")],
    out: o.OutFile,
    per_spectrum: Annotated[bool, Option("--per-spectrum", help="Keep replicates apart.")] = False,
    force: o.Force = False,
) -> None:
    """Write features as csv, tsv, xlsx, gct or arff, or processed spectra as mzML."""
    with running():
        ms.export(store, out, per_spectrum=per_spectrum, force=force)
    show.line(f"Wrote {out}")


@app.command()
def methods(as_json: Annotated[bool, Option("--json", help="Print a JSON list.")] = False) -> None:
    """List the methods that --method can chain."""
    if as_json:
        typer.echo(json.dumps(ms.methods(), indent=1))
    else:
        show.catalogue(ms.methods())


@app.command()
def simulate(
    out: o.OutFolder,
    format: Annotated[str | None, option("Files", "csv|mzml", "Default: csv.")] = None,
    force: o.Force = False,
    subjects: Annotated[int | None, option("Study", "N", "In all. Default: 60.")] = None,
    classes: Annotated[int | None, option("Study", "N", "Default: 2.")] = None,
    replicates: Annotated[int | None, option("Study", "N", "Default: 2.")] = None,
    markers: Annotated[
        int | None, option("Study", "N", "Peaks that differ by class. Default: 5.")
    ] = None,
    effect: Annotated[
        float | None, option("Study", "SD", "The size of each difference. Default: 1.5.")
    ] = None,
    batches: Annotated[int | None, option("Study", "N", "Default: 1.")] = None,
    confounding: Annotated[
        float | None,
        option("Study", "SHARE", "Of subjects whose batch follows their class. Default: 0."),
    ] = None,
    seed: Annotated[
        int | None, option("Study", "N", "Decides the peaks and markers. Default: 0.")
    ] = None,
    cohort: Annotated[
        int | None,
        option("Study", "N", "Another number gives new subjects with the same peaks. Default: 0."),
    ] = None,
) -> None:
    """Write a study with known peaks and markers."""
    arguments = _given(locals())
    with running():
        ms.simulate(**arguments)
    show.line(f"Wrote a simulated study to {out}")
