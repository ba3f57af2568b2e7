"""The sample sheet that msclassify would use, written out for the user to correct."""

import os
import re
from copy import copy
from pathlib import Path

import pandas as pd

from msclassify.dataset.base import Dataset
from msclassify.dataset.measurements import FROM_FILES, measurement_table, of_the_study
from msclassify.design.batches import DAY
from msclassify.design.inference import Inference
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.io.sheet import header_names
from msclassify.phrases import listing

_FIRST = ("file", "spectrum", "sample", "class", "subject", "batch")


def draft_of(data: Dataset, pattern: str | None) -> tuple[pd.DataFrame, list[Inference]]:
    """One row for each measurement, and what was inferred for it."""
    sheet = data.sheet if pattern is None else with_pattern(data.sheet, pattern)
    if "class" not in sheet:
        sheet["class"] = ""
    data = copy(data)
    data.measurements = measurement_table(sheet, data.content, data.problems)
    if not (of_the_study(sheet) & data.usable).any():
        return _tidied(sheet), []
    samples = DesignRules(needs_classes=False).apply(data)
    subjects, batches = samples.inferred[:2]
    if subjects["source"] and subjects["columns"] != ["subject"]:
        first = samples.identities()["subject"]
        sheet["subject"] = sheet["sample"].map(dict(zip(samples.names, first, strict=True)))
    # Days stay in their own column, so that they are joined anew when the classes are corrected.
    if batches["source"] not in ("", DAY) and "batch" not in sheet:
        names = samples.batches.names[samples.batches.batch]
        sheet["batch"] = sheet["sample"].map(dict(zip(samples.names, names, strict=True)))
    return _tidied(sheet.fillna("")), samples.inferred


def seen_from(out: Path, input: object, sheet: pd.DataFrame) -> pd.DataFrame:
    """With paths that count from the folder of ``out``, as those of a sheet do."""
    if "file" not in sheet or not isinstance(input, str | os.PathLike):
        return sheet
    root = Path(input) if Path(input).is_dir() else Path(input).parent
    if not (root / sheet["file"].iloc[0]).exists() or root.absolute().drive != out.absolute().drive:
        return sheet
    paths = (Path(os.path.relpath(root / file, out.parent)).as_posix() for file in sheet["file"])
    return sheet.assign(file=list(paths))


def _tidied(sheet: pd.DataFrame) -> pd.DataFrame:
    if "subject" not in sheet:
        sheet = sheet.assign(subject="")
    unneeded = [name for name in FROM_FILES if not sheet[name].any()]
    if "file" in sheet and sheet["file"].is_unique:
        unneeded.append("spectrum")
    order = [*(name for name in _FIRST if name in sheet), *(n for n in sheet if n not in _FIRST)]
    return sheet[[name for name in order if name not in unneeded]]


def with_pattern(sheet: pd.DataFrame, pattern: str) -> pd.DataFrame:
    paths, matcher = sheet.get("file", sheet["spectrum"]), _compiled(pattern)
    matches = [matcher.fullmatch(path) for path in paths]
    if lost := [path for path, match in zip(paths, matches, strict=True) if match is None]:
        raise InputError(
            f"--pattern {pattern!r} does not fit {listing(lost, 3)}",
            "write a {name} or * for each part of such a path",
            option="pattern",
        )
    names = header_names(re.findall(r"\{([^{}]+)\}", pattern))
    found = pd.DataFrame([match.groups() for match in matches if match], sheet.index, dtype=object)
    sheet = sheet.assign(**{name: found[j] for j, name in enumerate(names)})
    if "sample" not in names:
        # What the folders joined and the pattern tells apart is not one sample.
        telling = [name for name in ("class", "subject") if name in names]
        torn = sheet.groupby("sample")[telling].transform("nunique").gt(1).any(axis=1)
        sheet["sample"] = sheet["sample"].mask(torn, sheet["spectrum"])
    return sheet


def _compiled(pattern: str) -> re.Pattern[str]:
    """Folders above the pattern, and those that Bruker's software adds below, are passed over."""
    pieces = re.split(r"(\{[^{}]+\}|\*)", pattern.replace("\\", "/").strip("/"))
    names = pieces[1::2]
    if not set(names) - {"*"} or re.search("[{}]", "".join(pieces[::2])) or "{file}" in names:
        raise InputError(
            f"--pattern needs names in braces, as in '{{class}}/{{subject}}.*', not {pattern!r}",
            option="pattern",
        )
    parts = [
        re.escape(piece) if i % 2 == 0 else "[^/]*" if piece == "*" else "([^/]+?)"
        for i, piece in enumerate(pieces)
    ]
    return re.compile(rf"(?:.*?/)??{''.join(parts)}(?:/.*)?", re.IGNORECASE)
