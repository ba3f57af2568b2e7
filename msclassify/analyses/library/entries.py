"""Which library entry each measurement belongs to."""

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Mask
from msclassify.dataset.measurements import roles
from msclassify.design.classes import per_sample
from msclassify.design.where import selected
from msclassify.errors import InputError
from msclassify.io.sheet import column, tidy_labels


def entry_column(sheet: pd.DataFrame, label: str | None, earlier: str | None = None) -> str:
    """``label``; or else the ``earlier`` one of a library, the classes, or the samples' names."""
    if label is not None:
        return column(sheet, label, "--label")
    if earlier not in (None, "class", "sample"):
        return column(sheet, str(earlier), f"the library's entries are named by --label {earlier}")
    return (
        "class" if earlier != "sample" and "class" in sheet and sheet["class"].any() else "sample"
    )


def entry_names(sheet: pd.DataFrame, name: str) -> Array:
    """By the column ``name``. It is "" for controls, blanks and rows without a value."""
    entry = np.where(roles(sheet) == "sample", per_sample(sheet, name), "").astype(object)
    if not entry.any():
        raise InputError(
            f"no sample has a value in the column {name!r}",
            "fill it in, or name the entries by another column with --label",
            option="label",
        )
    return entry


def of_entries(sheet: pd.DataFrame, label: str | None, where: list[str]) -> Mask:
    """The rows that would go into a new library."""
    chosen = selected(sheet, where)
    part = sheet[chosen].reset_index(drop=True)
    chosen[chosen.copy()] = entry_names(part, entry_column(part, label)) != ""
    return chosen


def spelled_as(names: Array, known: Array) -> Array:
    """Names that differ from ``known`` ones only in case or spaces take their spelling."""
    tidy = tidy_labels(pd.Series([*known, *names], dtype=object)).to_numpy()
    spelling = dict(zip(tidy[: len(known)], known, strict=True))
    return np.array([spelling.get(name, name) for name in tidy[len(known) :]], dtype=object)
