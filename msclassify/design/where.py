"""``--where COLUMN=VALUE``: the part of a study that a command is to use."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Mask
from msclassify.dataset.base import Dataset
from msclassify.design.classes import match
from msclassify.errors import InputError
from msclassify.io.sheet import column, tidy_labels


def where(data: Dataset, conditions: Sequence[str]) -> Dataset:
    """The measurements that meet the conditions, as a study that has no others."""
    chosen = selected(data.sheet, conditions)
    return data if chosen.all() else data.take(np.flatnonzero(chosen))


def selected(sheet: pd.DataFrame, conditions: Sequence[str]) -> Mask:
    """The rows that have, in every column named, one of the values named for it."""
    met: dict[str, Mask] = {}
    for typed, value in _parsed(conditions):
        name = column(sheet, typed, "--where")
        values = _filled(sheet, name)
        if not values.any():
            raise InputError(f"--where: the column {name!r} is empty", option="where")
        found = np.asarray(values == match(value, values.to_numpy(), f"--where {name}"))
        met[name] = found | met.get(name, False)
    chosen: Mask = np.all([np.ones(len(sheet), dtype=bool), *met.values()], axis=0)
    if not chosen.any():
        raise InputError(
            f"--where: no row has all of {', '.join(conditions)}",
            "different columns must all match, so leave one out",
            option="where",
        )
    return chosen


def where_columns(conditions: Sequence[str]) -> list[str]:
    """The columns named. In a table they are annotations, even if they hold numbers."""
    return [name for name, _ in _parsed(conditions)]


def _parsed(conditions: Sequence[str]) -> list[tuple[str, str]]:
    pairs = []
    for condition in conditions:
        name, _, value = (part.strip() for part in str(condition).partition("="))
        if not (name and value) or name[-1] in "!<>":
            raise InputError(
                f"--where takes COLUMN=VALUE, such as site=Leeds, not {condition!r}",
                "repeat it for several values",
                option="where",
            )
        pairs.append((name, value))
    return pairs


def _filled(sheet: pd.DataFrame, name: str) -> pd.Series:
    """A value that is typed beside only some of a sample's replicates holds for the others."""
    values = tidy_labels(sheet[name])
    given = values.where(values != "").groupby(sheet["sample"])
    shared = given.transform("first").where(given.transform("nunique") == 1, "")
    return values.where(values != "", shared)
