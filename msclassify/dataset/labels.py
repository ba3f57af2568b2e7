"""What a sheet says of each row: its class, its role, its subject, and whether it is blind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Mask
from msclassify.config.discovery import Discovery
from msclassify.dataset.measurements import roles
from msclassify.errors import InputError
from msclassify.io.sheet import column, tidy_labels
from msclassify.phrases import listing

# Words that mark the negative class, surest first: against "healthy", "benign" is the positive.
_NEGATIVE = (
    r"\b(controls?|ctrl|ctl|healthy|normal|wt|wild ?type|untreated|sham|placebo)\d*\b",
    r"\b(benign|negative|neg|no|non|not|susceptible|false)\b|^0$|.-$",
)


@dataclass(frozen=True, eq=False)
class Labels:
    """One entry a sheet row. ``label`` is empty for rows outside the analysis."""

    label: Array
    subject: Array
    blind: Mask
    classes: Array
    positive: int | None

    @property
    def discovery(self) -> Mask:
        """The rows that a model may learn from."""
        return np.asarray((self.label != "") & ~self.blind)


def read_labels(
    sheet: pd.DataFrame, settings: Discovery, classes: Sequence[str] | None = None
) -> Labels:
    """Interpret a sheet for a new model, or for one that has these ``classes``."""
    if settings.label == "class" and "class" not in sheet:
        raise InputError(
            "no classes are given: name a sheet with a class column (--samples), choose another "
            f"column (--label; there are {listing(sheet.columns, 20)}), or keep each class in a "
            "subfolder"
        )
    label = _per_sample(sheet, column(sheet, settings.label, "--label"))
    label[roles(sheet) != "sample"] = ""
    if settings.classes:
        wanted = [match(name, label, "--classes") for name in settings.classes]
        label[~np.isin(label, wanted)] = ""
    subject = sheet["sample"].to_numpy(dtype=object)
    if settings.group:
        group = _per_sample(sheet, column(sheet, settings.group, "--group"))
        subject = np.where(group == "", "sample " + subject, "subject " + group)

    blind = np.zeros(len(sheet), dtype=bool)
    if settings.test:
        name, _, value = settings.test.partition("=")
        sets = _per_sample(sheet, column(sheet, name.strip(), "--test"))
        blind = sets == match(value, sets, "--test")
        if both := sorted(set(subject[blind]) & set(subject[~blind & (label != "")])):
            raise InputError(
                f"--test would split {listing(both)} between training and the blind set; keep each "
                "on one side"
            )

    names = list(classes or sorted(set(label[~blind]) - {""}))
    if len(names) < 2:
        raise InputError(
            f"two classes are needed, but the column {settings.label!r} gives "
            f"{listing(names) or 'none'}"
        )
    spelled = {name.casefold(): name for name in names} | {"": ""}
    if strangers := sorted({name for name in label if name.casefold() not in spelled}):
        raise InputError(
            f"no training subject is of the class {listing(strangers)}; leave them out with "
            "--classes "
            f"{','.join(names)}"
        )
    label = np.array([spelled[name.casefold()] for name in label], dtype=object)
    positive = (
        match(settings.positive, np.array(names), "--positive")
        if settings.positive
        else _positive(names)
    )
    if len(names) == 2 and classes is None:
        names.sort(key=lambda name: name == positive)
    return Labels(
        label,
        subject,
        blind,
        np.array(names, dtype=object),
        names.index(positive) if positive else None,
    )


def check_sizes(labels: Labels, usable: Mask, settings: Discovery) -> None:
    """Refuse classes too small to give every fold a subject and still be trained on."""
    folded = settings.validation in ("k-fold", "hold-out", "repeated-hold-out")
    least = (4 if settings.folds == 2 else settings.folds) if folded else 3
    rows = labels.discovery & usable
    sizes = {
        name: len(set(labels.subject[rows & (labels.label == name)])) for name in labels.classes
    }
    if small := [f"{name} has {size}" for name, size in sizes.items() if size < least]:
        large = [name for name, size in sizes.items() if size >= least]
        advice = [f"keep the others with --classes {','.join(large)!r}"] * (len(large) > 1)
        advice += [f"use --folds {min(sizes.values())}"] * (min(sizes.values()) >= 3)
        raise InputError(
            f"too few subjects: each class needs {least} usable ones for these folds, but "
            f"{listing(small, 20)}; {' or '.join(advice) or 'more subjects are needed'}"
        )


def priors_of(labels: Labels, prevalence: float | None) -> Floats | None:
    """Class shares, if the positive class has this prevalence and the others share the rest."""
    if prevalence is None:
        return None
    if labels.positive is None:
        raise InputError("--prevalence is that of the positive class; name it with --positive")
    priors = np.full(len(labels.classes), (1 - prevalence) / (len(labels.classes) - 1))
    priors[labels.positive] = prevalence
    return priors


def match(name: str, values: Array, option: str) -> str:
    """The value that ``name`` stands for, whatever its case."""
    known = {str(value).casefold(): str(value) for value in values if value}
    if (folded := " ".join(name.split()).casefold()) not in known:
        raise InputError(
            f"{option}: there is no {name!r}; the sheet has {listing(sorted(known.values()), 20)}"
        )
    return known[folded]


def _per_sample(sheet: pd.DataFrame, name: str) -> Array:
    """A column that describes samples. It may be filled in on one replicate only."""
    values = tidy_labels(sheet[name])
    given = pd.DataFrame({"sample": sheet["sample"], "value": values})[
        values != ""
    ].drop_duplicates()
    if len(torn := given["sample"][given["sample"].duplicated()].unique()):
        raise InputError(
            f"the replicates of {listing(torn)} differ in the column {name!r}; give each sample "
            "one value"
        )
    known = dict(zip(given["sample"], given["value"], strict=True))
    return np.array([known.get(sample, "") for sample in sheet["sample"]], dtype=object)


def _positive(names: list[str]) -> str | None:
    if len(names) != 2:
        return None
    words = [name.lower().replace("_", " ") for name in names]
    if all(re.search(_NEGATIVE[0], word) for word in words):
        return None
    for pattern in _NEGATIVE:
        others = [n for n, w in zip(names, words, strict=True) if not re.search(pattern, w)]
        if len(others) == 1:
            return others[0]
    return None
