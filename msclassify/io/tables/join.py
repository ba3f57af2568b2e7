"""Joining a sample sheet to a table, by name and never by position."""

from collections import Counter
from pathlib import Path

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.sheet import listing

_KEYS = ("spectrum", "sample")


def key_columns(sheet: pd.DataFrame) -> list[str]:
    """The columns that may hold the table's names: ours, or else any that repeats no value."""
    return [key for key in _KEYS if key in sheet] or [
        name for name in sheet if name != "class" and sheet[name].is_unique
    ]


def match(samples: pd.DataFrame, sheet: pd.DataFrame) -> tuple[str, pd.Series, pd.Series] | None:
    """The sheet's column that names most samples, with its names and theirs, spelled alike."""
    best, most = None, 0
    for key in key_columns(sheet):
        for own in [samples.index.to_series(), *(samples[k] for k in _KEYS if k in samples)]:
            spellings = set(own)
            folded = Counter(name.casefold() for name in spellings)
            alike = {name.casefold(): name for name in spellings if folded[name.casefold()] == 1}
            listed = sheet[key].map({n: alike.get(n.casefold(), n) for n in sheet[key]})
            if (count := int((own.isin(set(listed)) & (own != "")).sum())) > most:
                best, most = (key, listed, own), count
    return best


def join(
    samples: pd.DataFrame, sheet: pd.DataFrame, path: Path, *, strict: bool, may_list_more: bool
) -> pd.DataFrame:
    """Put the sheet's columns in place of the table's own; omitted samples get empty cells.

    A row without its sample is an error if ``strict``. But where the sheet ``may_list_more``, and
    names every sample of the table so that no name can be mistyped, it is passed over.
    """
    if (found := match(samples, sheet)) is None:
        raise InputError(
            f"{path} names none of the table's samples ({listing(samples.index)}); "
            "list them in a column 'sample'"
        )
    key, listed, own = found
    lost = listed[~listed.isin(set(own))]
    complete = own.isin(set(listed)).all()
    if strict and len(lost) and not (complete and (may_list_more or key not in _KEYS)):
        rows = listing(f"{name!r} (row {row})" for row, name in lost.items())
        spare = own[~own.isin(set(listed))]
        hint = f" (it has {listing(spare)}, which the sheet lacks)" if len(spare) else ""
        raise InputError(
            f"{path}: the table has no {rows}{hint}; correct the names or remove the rows"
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
            if value:
                values[sample][value] = None
        torn = [sample for sample, distinct in values.items() if len(distinct) > 1]
        if torn and name in ("class", "sample"):
            raise InputError(
                f"{path}: rows {listing(listed.index[listed == torn[0]])} give the {key} "
                f"{torn[0]!r} more than one {name}; keep the right one"
            )
        # A sample takes its earliest batch and place in the order.
        most = 1 if name in ("batch", "order") else None
        merged[name] = {sample: "; ".join(list(seen)[:most]) for sample, seen in values.items()}
    return pd.DataFrame(merged, dtype=object)
