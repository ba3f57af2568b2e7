"""Who is compared with whom: subjects, or failing those the spots of single preparations."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from msclassify.analyses.compare.look_alikes import look_alikes
from msclassify.analyses.compare.question import Question, check_repeated
from msclassify.analyses.trends.order import Order
from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.config.microarray import Microarray
from msclassify.dataset import Dataset
from msclassify.design.classes import per_sample
from msclassify.design.design import Design
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.io.sheet import column
from msclassify.validation.design import codes

_LEAST_FOR_A_LINE = 3


@dataclass(frozen=True, eq=False)
class Units:
    """A unit is a subject's samples of one class, or at one place of a trend.

    ``column`` has the classes or the trend. ``along`` has the place of each of the design's
    samples. If the units ``are_spots``, each is a sample and a subject of the ``design``. In the
    design's ``codes``, a group of look-alikes stands for one subject.
    """

    design: Design
    column: str
    along: Order | None
    are_spots: bool = False

    @cached_property
    def unit(self) -> Ints:
        """Each sample's."""
        return codes(self.design.codes.subject * len(self._level) + self._level)

    @cached_property
    def first(self) -> Ints:
        """The first sample of each unit."""
        return np.unique(self.unit, return_index=True)[1]

    @property
    def level(self) -> Ints:
        """Each unit's class, or its step of the trend, from 0 up."""
        return self._level[self.first]

    @property
    def subject(self) -> Ints:
        """Each unit's."""
        return self.design.codes.subject[self.first]

    @property
    def places(self) -> Floats:
        """Each unit's place along the trend."""
        assert self.along
        return self.along.places[self.first]

    @property
    def _level(self) -> Ints:
        return self.design.codes.y if self.along is None else codes(self.along.places)

    @property
    def n_independent(self) -> int:
        """Subjects, with each group of look-alikes as one."""
        return len(np.unique(self.subject))

    def __len__(self) -> int:
        return len(self.first)

    def grouped(self, group: Ints) -> "Units":
        """With the samples of each ``group`` as one piece of evidence."""
        study = replace(self.design.codes, subject=group)
        return replace(self, design=replace(self.design, codes=study))

    def with_look_alikes(self, data: Dataset, values: Floats) -> "Units":
        """Each group counts once. ``values`` has a row for each measurement of the dataset."""
        units = self.grouped(look_alikes(data, self.design, self._level, values))
        if _too_few(units):
            raise InputError(
                f"the {len(self.design.names)} samples are as alike as spots of {len(units)} "
                f"preparations, one for each value of {self.column!r}, and those show nothing of "
                "how much preparations vary",
                "name the column of preparations with --group, or give --group none if each "
                "sample was prepared by itself",
                option="group",
            )
        return units

    def means(self, values: Floats) -> Floats:
        """A row a unit, from a row for each measurement of the dataset. Samples weigh the same."""
        return _means(_means(values[self.design.rows], self.design.sample), self.unit)


def find_units(data: Dataset, question: Question, microarray: Microarray) -> tuple[Units, Design]:
    """The units, with look-alikes still apart, and the design that says who the subjects are."""
    if question.trend:
        name, order = question.along(data.sheet)
        label = _as_classes(order, data.sheet, name)
    else:
        labels, order = DesignRules(question.stated).labels(data.sheet), None
        check_repeated(labels, labels.discovery & data.usable)
        name, label = column(data.sheet, question.stated.label, "--label"), None
    stated = replace(question.stated, label=name)
    if label is not None:  # Or a step called "none" would be taken for a gap.
        stated = replace(stated, classes=tuple(sorted(set(label) - {""})))

    def units_of(study: Dataset, group: str, are_spots: bool) -> Units:
        design = DesignRules(replace(stated, group=group), from_two=True).apply(study, microarray)
        rows = design.rows[np.unique(design.sample, return_index=True)[1]]
        along = order and replace(order, places=order.places[rows])
        return Units(design, name, along, are_spots).grouped(design.subject)

    study = data if label is None else _with(data, {name: label})
    subjects = units = units_of(study, stated.group, are_spots=False)
    if _too_few(subjects):
        sheet = study.sheet
        named = [*stated.classes, *stated.merged]
        # The acquisitions of one spot stay together.
        spot = sheet["sample"] + " " + sheet["spot"].where(sheet["spot"] != "", sheet["spectrum"])
        apart = _with(study, {name: per_sample(sheet, name, named), "sample": spot.to_numpy()})
        if _too_few(units := units_of(apart, "none", are_spots=True)):
            raise InputError(
                f"too few subjects: {len(units)} usable ones, one for each value of {name!r}, show "
                "nothing of how much they vary",
                f"more subjects or spots are needed{subjects.design.about_counting}",
            )
    return units, subjects.design


def _means(X: Floats, code: Ints) -> Floats:
    """As ``means_by``, of the values that are there. NaN where none is."""
    if not (gaps := np.isnan(X)).any():
        return means_by(X, code)
    with np.errstate(invalid="ignore"):
        return means_by(np.where(gaps, 0, X), code) / means_by(~gaps * 1.0, code)


def _too_few(units: Units) -> bool:
    """Whether nothing is left over to show the scatter."""
    levels = len(np.unique(units.level))
    if levels < 2:
        raise InputError(f"the usable samples all have the same value of {units.column!r}")
    return len(units) == levels if units.along is None else len(units) < _LEAST_FOR_A_LINE


def _as_classes(order: Order, sheet: pd.DataFrame, name: str) -> Array:
    """The design is told the trend, so that it takes no likeness of doses for one of subjects.

    Values that recur are classes. Others, such as ages, are cut into thirds.
    """
    typed = typed_places(order.places, per_sample(sheet, name, order.steps))
    if len(typed) > max(sheet["sample"][~np.isnan(order.places)].nunique() / 2, 3):
        thirds = typed.groupby(3 * np.arange(len(typed)) // len(typed))
        first, last = thirds.transform("first"), thirds.transform("last")
        typed = first.where(first == last, first + " to " + last)
    return np.asarray(typed.reindex(order.places, fill_value=""), dtype=object)


def typed_places(places: Floats, text: Array) -> pd.Series:
    """The sheet's text for each distinct place, in ascending order."""
    return pd.Series(text).groupby(places).first()


def _with(data: Dataset, columns: dict[str, Array]) -> Dataset:
    changed = copy(data)
    changed.measurements = data.measurements.assign(**columns).astype(object)
    return changed
