"""Several sheets of one study, such as the lab's and the clinic's, joined by name."""

import os
import re
from functools import reduce
from pathlib import Path
from typing import Any

import pandas as pd

from msclassify.errors import InputError
from msclassify.io.matching import best_pairing, names_in
from msclassify.io.sheet import (
    IN_MEMORY,
    KEYS,
    JoinedSheet,
    is_unknown,
    load_sheet,
    refuse_two_classes,
    tidy_labels,
)
from msclassify.phrases import listing

_SHEET_FILE = re.compile(r".*\.(csv|tsv|txt|tab|xlsx?|xlsm|cls)(\.gz)?", re.IGNORECASE)


def as_one_sheet(samples: Any) -> Any:
    """A list of sheets as one. Anything else, such as a list of classes, stays as it is."""
    if not isinstance(samples, list | tuple) or not samples or not all(map(is_sheet, samples)):
        return samples
    if len(samples) == 1:
        return samples[0]
    sheets = [JoinedSheet(*load_sheet(each)) for each in samples]
    # The one that names the finest parts leads: files before samples.
    sheets.sort(key=lambda sheet: [key not in sheet.rows for key in KEYS])
    whole = reduce(_joined, sheets)
    refuse_two_classes(whole.rows, whole.path)
    return whole


def is_sheet(item: object) -> bool:
    """Whether an item of a list is a sheet, and not a class."""
    named = isinstance(item, str) and _SHEET_FILE.fullmatch(item)
    return bool(named) or isinstance(item, os.PathLike | pd.DataFrame)


def _joined(first: JoinedSheet, second: JoinedSheet) -> JoinedSheet:
    """A cell that one leaves empty is filled by the other. If both fill it, they must agree."""
    left, right = first.rows, _with_paths_as_in(first, second)
    (keys, own), (other_keys, other) = _names(first, second, right)
    other = other.fillna("a row without a name")
    found, extra = right[other.isin(own)], right[~other.isin(own)]
    if len(extra) and (unmatched := own[~own.isin(other)]).size and set(right) != set(left):
        raise InputError(
            f"{first.path.name} has {listing(unmatched.dropna().unique(), 3)}, and "
            f"{second.path.name} has {listing(other[extra.index].unique(), 3)}, which the other "
            "lacks",
            "spell the names alike, or give each sheet of --samples a row for every sample",
        )
    rows = left.copy()
    for name in right.columns.difference(other_keys, sort=False):
        cells = pd.concat(
            [left.get(name, pd.Series("", left.index)), found[name]], ignore_index=True
        )
        owner = pd.concat([own, other[found.index]], ignore_index=True)
        told = tidy_labels(cells)[~is_unknown(cells)]
        second_says = told[told.index >= len(left)].groupby(owner).first()
        if len(torn := told[told != owner[told.index].map(second_says).fillna(told)]):
            who = owner[torn.index[0]]
            raise InputError(
                f"the sheets {first.path.name} and {second.path.name} disagree on the {name} of "
                f"{who!r} ({torn.iloc[0]!r} or {second_says[who]!r})",
                "correct one of those given with --samples",
            )
        typed = cells[told.index[told.index >= len(left)]].groupby(owner).first()
        rows[name] = own.map(typed).fillna(left.get(name, "")).astype(object)
    # A sheet with the same columns lists more of the study. Any other may just know more people.
    if len(extra) and set(right) >= set(keys) and ("file" in right) == ("file" in left):
        rows = pd.concat([rows, extra.set_axis(extra.index + rows.index.max())]).fillna("")
    return JoinedSheet(rows, first.path)


def _names(
    first: JoinedSheet, second: JoinedSheet, right: pd.DataFrame
) -> list[tuple[list[str], pd.Series]]:
    """For each sheet, the columns that name its rows, and those names spelled alike."""
    left = first.rows
    shared = [key for key in KEYS if key in left and key in right]
    choices = [(shared[:2], shared[:2])] if shared[:2] == ["file", "spectrum"] else []
    choices += [([key], [key]) for key in shared]
    choices += [([a], [b]) for a in KEYS for b in KEYS if a in left and b in right and a != b]
    choices += [([name], [name]) for name in right if name in left and right[name].is_unique]
    options = [
        [(keys, _spelled(rows, keys, a != b)) for rows, keys in ((left, a), (right, b))]
        for a, b in choices
    ]
    if matching := [each for each in options if each[0][1].isin(each[1][1].dropna()).any()]:
        return matching[0]
    if options and set(right) == set(left):
        return options[0]
    pairing = best_pairing(names_in(left), names_in(right))
    if pairing and not pairing.proposed:
        ends = (pairing.own, pairing.other)
        return [([end.column], end.cells.str.casefold().where(end.cells != "")) for end in ends]
    raise InputError(
        f"the sheets {first.path.name} and {second.path.name} have no sample in common",
        "give each sheet of --samples a column with the same names, or let `msclassify sheet` "
        "match them",
    )


def _spelled(rows: pd.DataFrame, keys: list[str], as_sample: bool) -> pd.Series:
    """A file stands for the sample of its own name. A row without a name has NaN."""
    names = rows[keys].agg(" ".join, axis=1).str.replace("\\", "/").str.casefold()
    if as_sample and keys == ["file"]:
        names = names.str.replace(r".*/|\.[a-z]+(\.gz)?$", "", regex=True)
    return names.where(names.str.strip() != "")


def _with_paths_as_in(first: JoinedSheet, second: JoinedSheet) -> pd.DataFrame:
    folder, rows = second.path.parent, second.rows
    if "file" not in rows or IN_MEMORY in (first.path, second.path) or folder == first.path.parent:
        return rows
    moved = (
        Path(os.path.relpath(folder / file, first.path.parent)).as_posix()
        if file and (folder / file).exists()
        else file
        for file in rows["file"]
    )
    return rows.assign(file=list(moved))
