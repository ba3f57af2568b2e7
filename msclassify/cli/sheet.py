"""``msclassify sheet``."""

from typing import Annotated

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
