"""What a sheet says of each row: its class, and whether it is blind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Mask
from msclassify.config.discovery import Discovery
from msclassify.dataset import Dataset
from msclassify.dataset.measurements import of_the_study, roles
from msclassify.errors import InputError, UnusableLabel
from msclassify.io.sheet import column, is_unknown, tidy_labels
from msclassify.phrases import in_class_order, listing
from msclassify.validation.resistance import resistant_and_susceptible

# Words that mark the negative class, surest first: against "healthy", "benign" is the positive.
_NEGATIVE = (
    r"\b(controls?|ctrl|ctl|healthy|normal|wt|wild ?type|untreated|sham|placebo)\d*\b",
    r"\b(benign|negative|neg|no|non|not|susceptible|false)\b|^0$|.-$",
)
_COUNTED = re.compile(
    r"((bio|tech)\w*[ _-]?)?(rep(licate|eat)?|spot|culture|colony|run|plate|target|batch)"
    r"[ _.-]?(\d+|[a-z])",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Labels:
    """One entry a sheet row. ``label`` is empty for rows outside the analysis."""

    label: Array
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
    if settings.label == "class" and "class" not in sheet and classes:
        sheet = _with_folder_classes(sheet, classes)
    if settings.label == "class" and "class" not in sheet:
        raise InputError(
            "no classes are given",
            "name a sheet with a class column (--samples), choose another column (--label; there "
            f"are {listing(sheet.columns, 20)}), or keep each class in a subfolder",
            option="samples",
        )
    named = [*settings.classes, *(classes or ()), *settings.merged]
    label = per_sample(sheet, column(sheet, settings.label, "--label"), named)
    label[roles(sheet) != "sample"] = ""
    spellings = {name.casefold(): name for name in [*(classes or ()), *set(label)]}
    for old, new in settings.merged.items():
        found = label == spellings.get(old.casefold())
        label[found] = spellings.setdefault(new.casefold(), new)
    if settings.classes:
        # A later cohort need not have every class of its model.
        present = np.array([*(classes or ()), *set(label)], dtype=object)
        wanted = [match(name, present, "--classes", UnusableLabel) for name in settings.classes]
        label[~np.isin(label, wanted)] = ""

    blind = np.zeros(len(sheet), dtype=bool)
    if settings.test:
        name, _, value = settings.test.partition("=")
        sets = per_sample(sheet, column(sheet, name.strip(), "--test"), [value.strip()])
        blind = sets == match(value, sets, "--test")

    names = list(classes or in_class_order(set(label[~blind]) - {""}))
    if len(names) < 2:
        raise UnusableLabel(
            f"two classes are needed, but the column {settings.label!r} gives "
            f"{listing(names) or 'none'}"
        )
    spelled = {name.casefold(): name for name in names} | {"": ""}
    if strangers := sorted({name for name in label if name.casefold() not in spelled}):
        raise UnusableLabel(
            f"no training subject is of the class {listing(strangers)}",
            f"leave them out with --classes {','.join(names)}",
            option="classes",
        )
    label = np.array([spelled[name.casefold()] for name in label], dtype=object)
    positive = (
        match(settings.positive, np.array(names), "--positive", UnusableLabel)
        if settings.positive
        else _positive(names)
    )
    if len(names) == 2 and classes is None:
        names.sort(key=lambda name: name == positive)
    return Labels(
        label,
        blind,
        np.array(names, dtype=object),
        names.index(positive) if positive else None,
    )


def any_classes(sheet: pd.DataFrame) -> Labels:
    """For a job that needs none: the column ``class`` if there is one, with "no class" for gaps."""
    label = per_sample(sheet, "class") if "class" in sheet else np.full(len(sheet), "", object)
    label = np.where(of_the_study(sheet), np.where(label == "", "no class", label), "")
    classes = np.array(in_class_order(set(label) - {""}), dtype=object)
    return Labels(label, np.zeros(len(sheet), bool), classes, None)


def _with_folder_classes(sheet: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """A cohort of one class has a single folder, and only the model can tell that it is a class."""
    known = {name.casefold(): name for name in classes}
    folders = (file.casefold().split("/")[:-1] for file in sheet.get("file", ()))
    found = [next((known[name] for name in path if name in known), "") for path in folders]
    return sheet.assign(**{"class": found}) if any(found) else sheet


def refuse_counted_folders(data: Dataset) -> None:
    """Folders give the classes only on a guess, and "rep1" or "plate 2" speaks against it."""
    if "class" not in data.measurements:
        return
    names = sorted(set(data.measurements["class"][data.origins["class"] == "guessed"]) - {""})
    if names and all(map(_COUNTED.fullmatch, names)):
        raise InputError(
            f"the subfolders {listing(names)} seem to be replicates or runs, and no sheet says "
            "what their spectra are",
            "give a sheet with the columns file and class, which `msclassify sheet` drafts",
            option="samples",
        )


def check_merged(sheet: pd.DataFrame, labels: Sequence[str], merge: Sequence[str]) -> None:
    """Refuse to merge a class that none of the columns ``labels`` has."""
    for old in (each.partition("=")[0].strip() for each in merge):
        values = [known_values(sheet[name], [old]).to_numpy() for name in labels]
        match(old, np.concatenate(values), "--merge")


def check_sizes(
    label: Array, subject: Array, classes: Array, settings: Discovery, note: str = ""
) -> None:
    """Refuse classes too small for the folds. ``note`` says how subjects were counted."""
    folded = settings.validation in ("k-fold", "hold-out", "repeated-hold-out")
    least = (4 if settings.folds == 2 else settings.folds) if folded else 3
    sizes = {name: len(set(subject[label == name])) for name in classes}
    if small := [f"{name} has {size}" for name, size in sizes.items() if size < least]:
        large = [name for name, size in sizes.items() if size >= least]
        advice = [f"keep the others with --classes {','.join(large)!r}"] * (len(large) > 1)
        advice += [f"set --folds to {min(sizes.values())}"] * (min(sizes.values()) >= 3)
        raise UnusableLabel(
            f"too few subjects: each class needs {least} usable ones for these folds, but "
            f"{listing(small, 20)}",
            f"{' or '.join(advice) or 'more subjects are needed'}. To see which peaks differ, "
            f"without a model, `msclassify compare` needs only two subjects a class{note}",
        )


def check_operating_point(n_subjects: int, name: str, rate: float, option: str) -> None:
    """A threshold beyond all n subjects of a class is still passed by 1 new subject in n + 1."""
    if n_subjects < (least := ceil(rate / (1 - rate) - 1e-9)):
        raise UnusableLabel(
            f"{option} {rate:g} needs at least {least} subjects of the class {name}, and there "
            f"are {n_subjects}",
            f"they support {floor(100 - 100 / (n_subjects + 1)) / 100:g} at most",
        )


def priors_of(labels: Labels, prevalence: float | None) -> Floats | None:
    """Class shares, if the positive class has this prevalence and the others share the rest."""
    if prevalence is None:
        return None
    if labels.positive is None:
        raise InputError(
            "--prevalence is that of the positive class",
            "name it with --positive",
            option="positive",
        )
    priors = np.full(len(labels.classes), (1 - prevalence) / (len(labels.classes) - 1))
    priors[labels.positive] = prevalence
    return priors


def match(name: str, values: Array, option: str, fault: type[InputError] = InputError) -> str:
    """The value that ``name`` stands for, whatever its case."""
    known = {str(value).casefold(): str(value) for value in values if value}
    if (folded := tidy_labels(pd.Series([name]))[0].casefold()) not in known:
        raise fault(
            f"{option}: there is no {name!r}",
            f"the sheet has {listing(sorted(known.values()), 20)}",
        )
    return known[folded]


def known_values(cells: pd.Series, named: Sequence[str] = ()) -> pd.Series:
    """Tidied, and empty where they mark a gap, unless the user has ``named`` that mark."""
    values = tidy_labels(cells)
    wanted = values.str.casefold().isin([name.casefold() for name in named])
    return values.mask(is_unknown(values) & ~wanted, "")


def per_sample(sheet: pd.DataFrame, name: str, named: Sequence[str] = ()) -> Array:
    """A column that describes samples. It may be filled in on one replicate only."""
    values = known_values(sheet[name], named)
    given = pd.DataFrame({"sample": sheet["sample"], "value": values})[
        values != ""
    ].drop_duplicates()
    if len(torn := given["sample"][given["sample"].duplicated()].unique()):
        raise InputError(
            f"the replicates of {listing(torn)} differ in the column {name!r}",
            "give each sample one value",
        )
    known = dict(zip(given["sample"], given["value"], strict=True))
    return np.array([known.get(sample, "") for sample in sheet["sample"]], dtype=object)


def control_among(names: Sequence[str]) -> str | None:
    """The one class whose name says that the others are set against it, if there is one."""
    for pattern in _NEGATIVE:
        if found := [n for n in names if re.search(pattern, n.lower().replace("_", " "))]:
            return found[0] if len(found) == 1 else None
    return None


def _positive(names: list[str]) -> str | None:
    if len(names) != 2:
        return None
    if pair := resistant_and_susceptible(names):
        return names[pair[0]]
    control = control_among(names)
    return names[1 - names.index(control)] if control else None
