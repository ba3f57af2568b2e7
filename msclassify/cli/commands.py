"""The commands. Each passes its arguments to the Python function of the same name."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.adapt import adapt
from msclassify.cli.app import browser_app
from msclassify.cli.compare import compare
from msclassify.cli.discover import discover
from msclassify.cli.explore import explore
from msclassify.cli.head_start import load_steps, start_workers
from msclassify.cli.library import identify, library
from msclassify.cli.options import given, option
from msclassify.cli.sheet import sheet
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


for _command in (discover, compare, explore, library, identify, adapt, sheet):
    app.command()(_command)
app.command("app")(browser_app)


@app.command()
def process(
    input: o.Input,
    out: o.OutFolder,
    samples: o.Samples = None,
    columns: o.Columns = None,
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
    arguments = given(locals())
    with running():
        start_workers("process", jobs, scheduler, load_steps)
        table = ms.process(**arguments)
    show.processed(table.X.shape, table.provenance, out)


@app.command()
def predict(
    model: o.Model,
    input: o.Input,
    out: o.OutFile,
    samples: o.Samples = None,
    columns: o.Columns = None,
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
    arguments = given(locals())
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
    columns: o.Columns = None,
    force: o.Force = False,
    label: Annotated[
        str | None, option("Study", "COLUMN", "The column of classes. Default: the model's.")
    ] = None,
    classes: o.ModelClasses = None,
    merge: o.ModelMerge = None,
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
    arguments = given(locals())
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
    columns: o.Columns = None,
    force: o.Force = False,
) -> None:
    """Say what a file or folder holds."""
    with running():
        facts = ms.inspect(path, plot, columns=columns, force=force)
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
    arguments = given(locals())
    with running():
        ms.simulate(**arguments)
    show.line(f"Wrote a simulated study to {out}")
