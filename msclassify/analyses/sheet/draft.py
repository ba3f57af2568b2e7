"""The sample sheet that msclassify would use, written out for the user to correct."""

import os
from copy import copy
from pathlib import Path

import pandas as pd

from msclassify.dataset.base import Dataset
from msclassify.dataset.measurements import FROM_FILES, measurement_table, of_the_study
from msclassify.design.batches import DAY
from msclassify.design.inference import Inference
from msclassify.design.rules import DesignRules

_FIRST = ("file", "spectrum", "sample", "class", "subject", "batch")


def draft_of(data: Dataset, sheet: pd.DataFrame) -> tuple[pd.DataFrame, list[Inference]]:
    """``sheet``, which has a row for each measurement, with what was inferred from it."""
    if "class" not in sheet:
        sheet["class"] = ""
    data = copy(data)
    data.measurements = measurement_table(sheet, data.content, data.problems)
    if not (of_the_study(sheet) & data.usable).any():
        return tidied(sheet), []
    samples = DesignRules(needs_classes=False).apply(data)
    subjects, batches = samples.inferred[:2]
    if subjects["source"] and subjects["columns"] != ["subject"]:
        first = samples.identities()["subject"]
        sheet["subject"] = sheet["sample"].map(dict(zip(samples.names, first, strict=True)))
    # Days stay in their own column, so that they are joined anew when the classes are corrected.
    if batches["source"] not in ("", DAY) and "batch" not in sheet:
        names = samples.batches.names[samples.batches.batch]
        sheet["batch"] = sheet["sample"].map(dict(zip(samples.names, names, strict=True)))
    return tidied(sheet.fillna("")), samples.inferred


def seen_from(out: Path, input: object, sheet: pd.DataFrame) -> pd.DataFrame:
    """With paths that count from the folder of ``out``, as those of a sheet do."""
    if "file" not in sheet or not isinstance(input, str | os.PathLike):
        return sheet
    root = Path(input) if Path(input).is_dir() else Path(input).parent
    if not (root / sheet["file"].iloc[0]).exists() or root.absolute().drive != out.absolute().drive:
        return sheet
    paths = (Path(os.path.relpath(root / file, out.parent)).as_posix() for file in sheet["file"])
    return sheet.assign(file=list(paths))


def tidied(sheet: pd.DataFrame) -> pd.DataFrame:
    """With the columns to fill in first, and without those that say nothing."""
    sheet = sheet.assign(**{name: "" for name in ("class", "subject") if name not in sheet})
    unneeded = [name for name in FROM_FILES if not sheet[name].any()]
    if "file" in sheet and sheet["file"].is_unique:
        unneeded.append("spectrum")
    order = [*(name for name in _FIRST if name in sheet), *(n for n in sheet if n not in _FIRST)]
    return sheet[[name for name in order if name not in unneeded]]
