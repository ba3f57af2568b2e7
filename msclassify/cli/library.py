"""The commands ``library`` and ``identify``."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.options import option
from msclassify.cli.terminal import running
from msclassify.phrases import counted, listing

if TYPE_CHECKING:
    from msclassify.finding import Finding
    from msclassify.provenance import Exclusion


def library(
    out: Annotated[Path, option("Files", "LIBRARY.h5", "The library's file.", "--out", "-o")],
    input: Annotated[
        Path | None,
        Argument(
            metavar="INPUT",
            help="Spectra, a sample sheet or a table. Not needed with --remove.",
            show_default=False,
        ),
    ] = None,
    samples: o.Samples = None,
    columns: o.Columns = None,
    config: o.ConfigFile = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    label: Annotated[
        str | None,
        option("Study", "COLUMN", "The column that names the entries. Default: class, or sample."),
    ] = None,
    rank: Annotated[
        list[str] | None,
        option(
            "Study", "COLUMN", "A higher rank. Repeatable. Default: genus and family, if given."
        ),
    ] = None,
    where: o.Where = None,
    add: Annotated[
        bool, Option("--add", help="Add INPUT to the library.", rich_help_panel="Update")
    ] = False,
    remove: Annotated[
        list[str] | None, option("Update", "NAME", "Take this entry out. Repeatable.")
    ] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Make a library of reference profiles, or change one."""
    arguments: dict[str, Any] = {k: v for k, v in locals().items() if v is not None}
    with running():
        made = ms.build_library(**arguments)
    n_samples, n_spectra = made.entries.sum()
    show.line(
        f"{counted(len(made), 'entry', 'entries')}, from {counted(n_spectra, 'measurement')} of "
        f"{counted(n_samples, 'sample')}: {listing(made.entries.index, 20)}"
    )
    _notes(made.findings, made.excluded)
    show.line(f"Wrote {out}")


def identify(
    library: Annotated[
        Path, Argument(metavar="LIBRARY", help="A library's .h5 file.", show_default=False)
    ],
    input: o.Input,
    out: o.OutFile,
    samples: o.Samples = None,
    columns: o.Columns = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    report: Annotated[
        bool, Option(help="Write the page of mirror plots.", rich_help_panel="Files")
    ] = True,
    where: o.Where = None,
    min_score: Annotated[
        float | None,
        option("Study", "SCORE", "Below this, a sample is unknown. Default: from the replicates."),
    ] = None,
    jobs: o.Jobs = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Match new samples against a library."""
    arguments: dict[str, Any] = {k: v for k, v in locals().items() if v is not None}
    with running():
        calls = ms.identify(**arguments)
    from msclassify.analyses.library.identification import tally

    counts = {title: f"{count:,}" for title, count in tally(calls).items()}
    told = {"Identified": "prediction", "Mixtures": "components", "Ambiguous": "candidates"}
    for title, column in told.items():
        if len(names := calls[column].value_counts().index):
            counts[title] += f" ({listing(names, 10)})"
    show.facts(counts)
    _notes(calls.attrs["findings"], calls.attrs["excluded"])
    show.line(f"Wrote {out}" + (f" and {out.with_suffix('.html')}" if report else ""))


def _notes(findings: Sequence["Finding"], excluded: Sequence["Exclusion"]) -> None:
    for finding in findings:
        show.line(f"Note: {finding['message']}")
    if excluded:
        reasons = (f"{each['file']} ({each['reason']})" for each in excluded)
        show.line(f"Note: excluded {listing(reasons)}.")
