"""``sheet``: a draft sample sheet, for the user to correct."""

import os
from pathlib import Path

import pandas as pd

from msclassify.analyses.sheet.draft import draft_of, seen_from
from msclassify.dataset import Columns, Input, Request, open_for
from msclassify.io.sheet import Samples
from msclassify.io.spreadsheet import write_csv, write_xlsx
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.store.folder import staging
from msclassify.store.single import guarding


def draft_sheet(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    pattern: str | None = None,
    orientation: Orientation | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Draft the sheet that ``discover`` would use, with its subjects, batches, dates and spots.

    What was inferred, and from what, is in the frame's ``attrs["design"]``.

    Parameters
    ----------
    input, samples, columns, orientation, jobs
        As for ``open_dataset``.
    out, force
        A ``.csv``, ``.tsv`` or ``.xlsx`` to write, and whether it may replace an unedited draft.
    pattern
        Takes columns from the files' paths, as in ``"{class}/{day}/{subject}.*"``.
    """
    with guarding(out, force, [input, samples]), staging(None, force=False) as stage:
        request = Request(stage, Workers(jobs), orientation=orientation, columns=columns)
        data = open_for(input, samples, request)
        sheet, design = draft_of(data, pattern)
        if out is not None:
            path = Path(out)
            if (kind := path.suffix.lower()) == ".xlsx":
                write_xlsx(path, seen_from(path, input, sheet))
            else:
                write_csv(
                    path, seen_from(path, input, sheet), delimiter="\t" if kind == ".tsv" else ","
                )
    sheet.attrs.update(design=design, findings=[] if pattern else data.findings)
    return sheet
