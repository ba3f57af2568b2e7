"""``msclassify sheet``."""

from typing import Annotated

from typer import Option

import msclassify as ms
from msclassify.cli import options as o
from msclassify.cli import show
from msclassify.cli.options import given, option
from msclassify.cli.terminal import running


def sheet(
    input: o.Input,
    out: o.OutFile,
    pattern: Annotated[
        str | None,
        option("Study", "PATTERN", "Take columns from paths, as in '{class}/{day}/{subject}.*'."),
    ] = None,
    split: Annotated[
        list[str] | None,
        option(
            "Study", "COLUMN=PATTERN", "Split a column, as in 'id={patient}_{day}'. Repeatable."
        ),
    ] = None,
    by_position: Annotated[
        bool,
        Option(
            "--by-position",
            help="The sheet's rows are those of the table, in turn.",
            rich_help_panel="Study",
        ),
    ] = False,
    samples: o.Samples = None,
    columns: o.Columns = None,
    orientation: o.Orientation = None,
    force: o.Force = False,
    jobs: o.Jobs = None,
) -> None:
    """Write the sample sheet that would be used, for you to correct."""
    arguments = given(locals())
    with running():
        draft = ms.draft_sheet(**arguments)
    for each in draft.attrs["design"]:
        show.line(each["message"])
    show.notes(draft.attrs["findings"])
    show.line(f"Wrote {out}. Check its columns sample, class and subject.")
