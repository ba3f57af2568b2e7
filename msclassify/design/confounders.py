"""Columns of the sheet that go with class, and so may be what a panel really detects."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import kruskal

from msclassify.arrays import Ints
from msclassify.config.discovery import is_off
from msclassify.dataset.measurements import JOINT
from msclassify.design.classes import known_values
from msclassify.design.durations import durations
from msclassify.design.inference import Inference
from msclassify.design.times import as_times
from msclassify.errors import InputError
from msclassify.io.headers import meaning
from msclassify.io.numerals import is_numeric, numbers
from msclassify.io.sheet import column
from msclassify.phrases import joined, listing
from msclassify.validation.design import StudyDesign, association_p, codes

_NO_TRAITS = ("file", "spectrum", "sample", "spot", "role", "n_spectra", "acquired")
# Asking a panel to add to a trait that barely goes with class costs little, so that limit is lax.
# The other is strict, since a sheet has many columns.
CONFOUNDING_P, _NAMED_P = 0.1, 0.01


@dataclass(frozen=True, eq=False)
class Traits:
    """``confounders`` has a row for each sample. ``others`` are more columns that go with class."""

    confounders: pd.DataFrame
    others: list[str]
    inference: Inference


def traits_of(
    sheet: pd.DataFrame,
    sample: Ints,
    design: StudyDesign,
    option: tuple[str, ...],
    taken: Collection[str],
    inherited: Sequence[str] = (),
) -> Traits:
    """Confounders are those in ``option``, or else age, sex, storage time and the ``inherited``."""
    free = [name for name in sheet if name not in (*taken, *_NO_TRAITS)]
    named = [column(sheet, name, "--confounders") for name in option if not is_off(option)]
    usual = (name for name in free if meaning(name) == "confounder")
    checked = named if option else list(dict.fromkeys([*inherited, *usual]))
    values = {
        name: _trait(sheet[name], sample, name, name in checked) for name in {*free, *checked}
    }
    p = {name: _association_p(trait, design) for name, trait in values.items()}
    tied = [name for name in checked if p[name] <= CONFOUNDING_P]
    others = [name for name in free if name not in tied and p[name] <= _NAMED_P]
    if tied:
        message = (
            f"Confounders: {joined(tied)} {'goes' if len(tied) == 1 else 'go'} with "
            "class, so the panel must add something beyond that."
        )
    elif checked:
        message = f"Confounders: none. The classes are alike in {joined(checked)}."
    else:
        why = "you turned that off" if option else "the sheet has no age, sex or storage time"
        message = f"Confounders: not checked, as {why}."
    inference = Inference(
        what="confounders",
        source=joined(checked) if checked else "",
        columns=tied,
        message=message,
        option="--confounders A,B|none",
    )
    return Traits(
        pd.DataFrame({name: values[name] for name in tied}, range(len(design))), others, inference
    )


def read_covariates(sheet: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    """These columns, one row a sample, as numbers or as categories."""
    table = {}
    for name in (column(sheet, name, "--covariates") for name in names):
        text = _first_known(sheet[name], sheet["sample"])
        values = durations(text, name)
        values = numbers(text, f"--covariates: {name}") if values is None else values
        if values is None and (odd := _words_among_numbers(text)):
            raise InputError(
                f"--covariates: {name} holds numbers, but also {listing(odd)}",
                "give numbers or leave cells empty",
                option="covariates",
            )
        table[name] = text if values is None else pd.Series(values, text.index)
    return pd.DataFrame(table)


def _first_known(cells: pd.Series, sample: pd.Series | Ints) -> pd.Series:
    known = known_values(cells.str.split(JOINT).str[0])
    return known.where(known != "").groupby(sample).first().fillna("")


def _words_among_numbers(text: pd.Series) -> list[str]:
    odd = [cell for cell in text.unique() if not is_numeric([cell, 0])]
    return odd if 2 * len(odd) < text.nunique() - 1 else []


def _trait(cells: pd.Series, sample: Ints, name: str, must_be_read: bool) -> pd.Series:
    """Numbers where they are that, ages such as "6 mo" in years, dates in days; else categories."""
    text = _first_known(cells, sample)
    if (times := as_times(text)) is not None:
        return (times - times.min()).dt.days.astype(float)
    try:
        values = durations(text, name)
        values = numbers(text, f"the column {name!r}") if values is None else values
    except InputError:
        if must_be_read:
            raise
        values = None
    return text if values is None else pd.Series(values, text.index)


def _association_p(trait: pd.Series, design: StudyDesign) -> float:
    """On subjects. Those of whom the trait is not known have no say."""
    first = design.first
    values, y = trait.iloc[first], design.y[first]
    known = (values.notna() & (values != "")).to_numpy()
    values, y = values[known], y[known]
    if values.nunique() < 2 or len(np.unique(y)) < 2:
        return 1.0
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > 4:
        return float(kruskal(*(values[y == label] for label in np.unique(y))).pvalue)
    return association_p(y, np.arange(len(y)), codes(values.to_numpy(dtype=str)))
