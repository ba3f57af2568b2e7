"""``sheet``: a draft sample sheet, for the user to correct."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from msclassify.analyses.sheet.draft import draft_of, seen_from
from msclassify.analyses.sheet.filling import filled
from msclassify.analyses.sheet.joining import Draft
from msclassify.analyses.sheet.sources import sheets_in
from msclassify.dataset import Columns, Dataset, Input, Request, open_for
from msclassify.errors import InputError
from msclassify.io.sheet import NO_SHEET, JoinedSheet, Samples
from msclassify.io.spreadsheet import write_csv, write_xlsx
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.phrases import listing
from msclassify.store.folder import staging
from msclassify.store.single import guarding

_OF_READING = ("format", "ignored")
_WRITERS: dict[str, Callable[[Path, pd.DataFrame], None]] = {
    ".csv": write_csv,
    ".tsv": partial(write_csv, delimiter="\t"),
    ".xlsx": write_xlsx,
}


def draft_sheet(
    input: Input,
    out: str | os.PathLike[str] | None = None,
    *,
    samples: Samples | None = None,
    columns: Columns | None = None,
    pattern: str | None = None,
    split: str | Sequence[str] = (),
    by_position: bool = False,
    orientation: Orientation | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Draft the sheet that ``discover`` would use, with its subjects, batches, dates and spots.

    What was inferred, and from what, is in the frame's ``attrs["design"]``. How the sheets were
    matched, and the names that are left on each side, are in ``attrs["findings"]``.

    Parameters
    ----------
    input, samples, columns, orientation, jobs
        As for ``open_dataset``. Every worksheet of a workbook counts, and names may differ from the
        input's by a prefix, a suffix or leading zeros.
    out, force
        A ``.csv``, ``.tsv`` or ``.xlsx`` to write, and whether it may replace an unedited draft.
    pattern
        Takes columns from the files' paths, as in ``"{class}/{day}/{subject}.*"``.
    split
        Takes columns from another, as in ``"id={patient}_{day}"``. There may be several.
    by_position
        The rows of the first sheet are those of the table, in turn.
    """
    if out is not None and Path(out).suffix.lower() not in _WRITERS:
        raise InputError(
            "a sheet cannot be written in this format",
            f"end its name in one of {listing(_WRITERS)}",
            file=out,
            option="out",
        )
    splits = [split] if isinstance(split, str) else list(split)
    input = list(input) if isinstance(input, Iterator) else input  # It may be opened twice.
    with guarding(out, force, [input, samples]), staging(None, force=False) as stage:
        request = Request(stage, Workers(jobs), orientation=orientation, columns=columns)
        data, sheets = _opened(input, samples, request, by_position)
        root = Path(input).absolute() if isinstance(input, str | os.PathLike) else None
        draft = filled(Draft(data.sheet, root), sheets, pattern, splits, by_position)
        sheet, design = draft_of(data, draft.rows)
        if out is not None:
            _WRITERS[Path(out).suffix.lower()](Path(out), seen_from(Path(out), input, sheet))
    # What was guessed from the folders no longer holds once the user has said more.
    kept = [each for each in data.findings if each["kind"] in _OF_READING or not draft.stated]
    sheet.attrs.update(design=design, findings=[*kept, *draft.findings])
    return sheet


def _opened(
    input: Input, samples: Samples | None, request: Request, by_position: bool
) -> tuple[Dataset, list[JoinedSheet]]:
    """The study with its sheets, as any command joins them; or else both apart.

    No match is proposed for a sheet that only lies nearby, as it may be another study's.
    """
    sheets = sheets_in(samples)
    # Worksheets, and sheets from several folders, may use one name for different samples.
    apart = any(each.title for each in sheets) or len({each.path.parent for each in sheets}) > 1
    if not (by_position or apart):
        try:
            data = open_for(input, samples, request)
        except InputError:
            if not sheets:
                raise
        else:
            left_on_both_sides = {"omitted", "sheet"} <= {each["kind"] for each in data.findings}
            if not (sheets and left_on_both_sides):
                return data, []
    if not sheets:
        raise InputError("--by-position needs a sheet", "give it with --samples", option="samples")
    return open_for(input, NO_SHEET, request), sheets
