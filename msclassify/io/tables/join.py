"""Joining a sample sheet to a table, by name and never by position."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.numerals import is_numeric
from msclassify.io.sheet import UNKNOWN
from msclassify.phrases import listing, unique_names

_KEYS = ("spectrum", "sample")


def key_columns(sheet: pd.DataFrame) -> list[str]:
    """The columns that may hold the table's names, ours first."""
    ours = [key for key in _KEYS if key in sheet]
    return ours + [
        name
        for name in sheet
        if name not in (*_KEYS, "class", "batch", "order")
        and sheet[name].is_unique
        and not (ours and is_numeric(sheet[name]))
    ]


class Match(NamedTuple):
    """A column of the sheet: its names, and the table's, spelled alike; and how many agree."""

    key: str
    listed: pd.Series
    own: pd.Series
    found: int


def matches(samples: pd.DataFrame, sheet: pd.DataFrame) -> list[Match]:
    """The columns of the sheet that name most samples; none if no sample is named."""
    tried, names = [], [samples.index.to_series(), *(samples[k] for k in _KEYS if k in samples)]
    if samples.index.has_duplicates:  # A draft calls such rows a, a#2 and so on.
        names.append(pd.Series(unique_names(samples.index, "row"), samples.index))
    for key in key_columns(sheet):
        for own in names:
            spellings = set(own)
            folded = Counter(name.casefold() for name in spellings)
            alike = {name.casefold(): name for name in spellings if folded[name.casefold()] == 1}
            listed = sheet[key].map({n: alike.get(n.casefold(), n) for n in sheet[key]})
            tried.append(Match(key, listed, own, int((own.isin(set(listed)) & (own != "")).sum())))
    most = max((match.found for match in tried), default=0)
    return [match for match in tried if match.found == most > 0]


def join(
    samples: pd.DataFrame, sheet: pd.DataFrame, path: Path, *, strict: bool, may_list_more: bool
) -> pd.DataFrame:
    """Put the sheet's columns in place of the table's own; omitted samples get empty cells.

    A row without its sample is an error if ``strict``. It is passed over where the sheet names
    every sample of the table, so that no name can be mistyped, and either ``may_list_more`` or is
    a study's list of labels with none of our headers.
    """
    if not (found := matches(samples, sheet)):
        raise InputError(
            f"{path} names none of the table's samples ({listing(samples.index)})",
            "list them in a column 'sample', or let `msclassify sheet` match them",
            file=path,
        )
    key, listed, own, _ = max(found, key=lambda match: match.listed.isin(set(match.own)).all())
    foreign = not any(name in sheet for name in (*_KEYS, "file"))
    if foreign and (rivals := [m.key for m in found if not m.listed.equals(listed)]):
        raise InputError(
            f"both {key!r} and {rivals[0]!r} could name the table's samples",
            "head the right one 'sample'",
            file=path,
        )
    lost = listed[~listed.isin(set(own))]
    complete = own.isin(set(listed)).all()
    if strict and len(lost) and not (complete and (may_list_more or foreign)):
        rows = listing(f"{name!r} (row {row})" for row, name in lost.items())
        spare = own[~own.isin(set(listed))]
        hint = f" (it has {listing(spare)}, which the sheet lacks)" if len(spare) else ""
        raise InputError(
            f"the table has no {rows}{hint}", "correct the names or remove the rows", file=path
        )
    notes = sheet.drop(columns=[key, "spectrum"], errors="ignore")
    if listed.duplicated().any():
        notes = _merge_repeats(notes, listed, key, path)
    else:
        notes.index = pd.Index(listed)
    joined = samples.copy()
    for name in notes:
        joined[name] = notes[name].reindex(own, fill_value="").to_numpy(dtype=object)
    if own.duplicated().any() and "sample" not in joined:
        joined["sample"] = own.to_numpy(dtype=object)
    return joined


def _merge_repeats(notes: pd.DataFrame, listed: pd.Series, key: str, path: Path) -> pd.DataFrame:
    """A sheet of spectra has several rows for a sample that the table has once."""
    merged = {}
    for name in notes:
        values: dict[str, dict[str, None]] = {sample: {} for sample in listed}
        for sample, value in zip(listed, notes[name], strict=True):
            if value and not (name == "class" and value.lower() in UNKNOWN - {"-"}):
                values[sample][value] = None
        torn = [sample for sample, distinct in values.items() if len(distinct) > 1]
        if torn and name in ("class", "sample"):
            raise InputError(
                f"rows {listing(listed.index[listed == torn[0]])} give the {key} {torn[0]!r} more "
                f"than one {name}",
                "keep the right one",
                file=path,
            )
        merged[name] = {sample: "; ".join(seen) for sample, seen in values.items()}
    return pd.DataFrame(merged, dtype=object)
