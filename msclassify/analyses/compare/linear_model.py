"""The columns of the linear model: what is tested, and what is allowed for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from typing_extensions import TypedDict

from msclassify.analyses.compare.least_squares import rank
from msclassify.analyses.compare.question import Question
from msclassify.analyses.compare.units import Units
from msclassify.arrays import Floats, Ints, means_by
from msclassify.config.discovery import is_off
from msclassify.design.classes import per_sample
from msclassify.design.confounders import read_covariates
from msclassify.io.sheet import column
from msclassify.validation.design import codes


class Term(TypedDict):
    """``status`` says whether it is in the model, or else why not."""

    what: Literal["pairs", "batches", "classes", "confounder"]
    source: str
    status: Literal["used", "inseparable", "too_few"]


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A row a unit. ``tested`` has a column for each class but the control, or one for the trend.

    ``nuisance`` has the intercept and the ``terms`` that are used.
    """

    tested: Floats
    nuisance: Floats
    terms: list[Term]


def linear_model(
    units: Units, control: int | None, question: Question, sheet: pd.DataFrame
) -> LinearModel:
    """A term goes in unless it would hide an effect, or leave nothing to show the scatter."""
    level = units.level
    if control is None:
        # Equal steps suit a dilution series as well as grades, and no far value dominates.
        tested = (level / level.max())[:, None]
    else:
        tested = np.delete(_indicators(level), control, axis=1)
    nuisance, terms = np.ones((len(units), 1)), []
    for term, columns in _terms(units, question, sheet):
        wider = np.column_stack([nuisance, columns])
        if (whole := rank(tested, wider)) < rank(wider) + tested.shape[1]:
            term["status"] = "inseparable"
        elif whole == len(units):
            term["status"] = "too_few"
        else:
            nuisance = wider
        terms.append(term)
    return LinearModel(tested, nuisance, terms)


def _terms(units: Units, question: Question, sheet: pd.DataFrame) -> Iterator[tuple[Term, Floats]]:
    design, subject = units.design, units.subject
    # Subjects that are measured once are compared with each other, as one more block.
    if (block := codes(np.where(np.bincount(subject)[subject] > 1, subject, -1))).any():
        yield Term(what="pairs", source="", status="used"), _indicators(block)
    # A batch for each unit is part of what makes units differ, and is in the scatter.
    if 1 < (batches := _batches(units)).shape[1] < len(units):
        yield Term(what="batches", source=design.batches.source, status="used"), batches
    sheet = sheet.iloc[design.rows].assign(sample=design.names[design.sample])
    if units.along and (name := _classes_beside(units, question, sheet)):
        label = pd.Series(per_sample(sheet, name)).groupby(design.sample).first()
        yield Term(what="classes", source=name, status="used"), _of_trait(label, units)
    traits, named = design.traits.confounders, question.stated.confounders
    if named and not is_off(named):
        traits = traits.combine_first(
            read_covariates(sheet, tuple(n for n in named if n not in traits)).reset_index(
                drop=True
            )
        )
    for name, trait in traits.items():
        yield Term(what="confounder", source=name, status="used"), _of_trait(trait, units)


def _batches(units: Units) -> Floats:
    """Each unit's share in each batch.

    For validation, days with few subjects are joined. A day that has every class is a block of the
    experiment, however small, so such days stay apart.
    """
    design = units.design
    joined = means_by(_indicators(design.codes.batch), units.unit)
    if (days := design.batches.recorded) is None or days.dates is None:
        return joined
    seen = pd.Series(design.codes.y[days.sample]).groupby(days.level).nunique()
    if (seen < design.codes.k).any() or len(seen) <= joined.shape[1]:
        return joined
    return means_by(_indicators(days.level), units.unit[days.sample])


def _classes_beside(units: Units, question: Question, sheet: pd.DataFrame) -> str | None:
    """The column of classes, unless they are only stretches of the trend, such as "treated"."""
    assert units.along
    if question.stated.label == "class" and "class" not in sheet:
        return None
    name = column(sheet, question.stated.label, "--label")
    places = pd.Series(units.along.places[units.design.sample])
    spans = places.groupby(per_sample(sheet, name)).agg(["min", "max"]).sort_values("min")
    return name if (spans["min"].to_numpy()[1:] <= spans["max"].to_numpy()[:-1]).any() else None


def _of_trait(trait: pd.Series, units: Units) -> Floats:
    """Categories, or a slope. Those of whom it is not known form a group."""
    if not pd.api.types.is_numeric_dtype(trait):
        return means_by(_indicators(codes(trait.to_numpy(dtype=str))), units.unit)
    z = (trait - trait.mean()) / (trait.std() or 1)
    return means_by(np.column_stack([z.fillna(0), z.isna()]), units.unit)


def _indicators(code: Ints) -> Floats:
    return np.eye(code.max() + 1)[code]
