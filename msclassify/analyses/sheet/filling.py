"""Filling a draft's columns from paths, from other columns and from the user's sheets."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from msclassify.analyses.sheet.joining import Draft
from msclassify.analyses.sheet.labs import kept_apart
from msclassify.analyses.sheet.patterns import fields, split_parts, with_pattern, with_split
from msclassify.errors import InputError
from msclassify.io.sheet import JoinedSheet, column


def filled(
    draft: Draft,
    sheets: list[JoinedSheet],
    pattern: str | None = None,
    splits: Sequence[str] = (),
    by_position: bool = False,
) -> Draft:
    """Patterns and splits go first, as the sheets may be joined by what they make."""
    if pattern is not None:
        draft.state(with_pattern(draft.rows, pattern), fields(pattern))
    if by_position:
        draft.put_in_order(sheets.pop(0))
    for split in splits:
        name, parts = split_parts(split)
        place = next((i for i, each in enumerate(sheets) if _has(each.rows, name)), None)
        if place is None or _has(draft.rows, name):
            draft.state(with_split(draft.rows, split), fields(parts))
        else:
            sheets[place] = replace(sheets[place], rows=with_split(sheets[place].rows, split))
    draft.put_by_name(sheets)
    draft.rows, notes = kept_apart(draft.rows, list(draft.stated))
    draft.findings += notes
    return draft


def _has(sheet: pd.DataFrame, name: str) -> bool:
    with suppress(InputError):
        return bool(sheet[column(sheet, name, "--split")].any())
    return False
