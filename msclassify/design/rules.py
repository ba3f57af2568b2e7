"""What is stated or settled of a study's design. Every command gets its design from these."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from msclassify.arrays import Mask
from msclassify.config.discovery import Discovery, is_off
from msclassify.config.file import load_config
from msclassify.config.microarray import Microarray
from msclassify.dataset import Dataset
from msclassify.design.classes import Labels, any_classes, read_labels, refuse_counted_folders
from msclassify.design.design import Design, design_of, with_blind_set
from msclassify.model import FrozenModel

#: The option for each part of a design that is found in columns.
OPTIONS = {"subjects": "group", "batches": "batch", "order": "order", "confounders": "confounders"}
_STORED = ("label", "classes", "merge", "positive", *OPTIONS.values())


@dataclass(frozen=True)
class DesignRules:
    """``stated`` has the options. Without ``needs_classes``, samples may lack a class.

    The rules of a model have its ``classes``, and in ``inherited`` the columns that gave each part
    of its own design. Those count in a later sheet as if they had the usual headers. For a job
    that works ``from_two`` subjects a class, so few groups may be subjects, and not kinds.
    """

    stated: Discovery = field(default_factory=Discovery)
    needs_classes: bool = True
    classes: tuple[str, ...] | None = None
    inherited: Mapping[str, list[str]] = field(default_factory=dict)
    from_two: bool = False

    @classmethod
    def of_model(cls, model: FrozenModel, **options: Any) -> "DesignRules":
        """For a later cohort. The ``options`` that are not None override the model's.

        A check that was turned off is on again: whoever vouched for one run did not for the next.
        """
        known = _stored_rules(model)
        kept: dict[str, Any] = {
            name: known[name] for name in ("label", "classes", "merge") if name in known
        }
        stated = load_config({"discover": kept}, positive=model.positive, **options).discover
        return cls(stated, True, tuple(model.classes), known["columns"])

    def as_stored(self, design: Design) -> str:
        """For model.h5: JSON, with the columns that ``design`` settled on. It names no sample."""
        known = self.stated.as_dict()
        settled = {str(each["what"]): each["columns"] for each in design.inferred}
        return json.dumps(_with_columns({name: known[name] for name in _STORED}, settled))

    @property
    def columns(self) -> list[str]:
        """Those that the rules name. In a table they are no features, even if they hold numbers."""
        inherited = [name for names in self.inherited.values() for name in names]
        parts = [part.strip() for name in inherited for part in name.split(",")]
        return [*self.stated.columns, *inherited, *parts]

    def labels(self, sheet: pd.DataFrame) -> Labels:
        """Each row's class. It needs no measurement, so a sheet can be refused before any work."""
        if self.needs_classes:
            return read_labels(sheet, self.stated, self.classes)
        return any_classes(sheet)

    def apply(self, data: Dataset, microarray: Microarray | None = None) -> Design:
        """The design of the usable samples. ``microarray`` says how a table is prepared."""
        labels = self.labels(data.sheet)
        if self.needs_classes and self.stated.label == "class":
            refuse_counted_folders(data)

        def of(rows: Mask) -> Design:
            return design_of(
                data,
                labels,
                rows,
                self.stated,
                self.inherited,
                microarray or Microarray(),
                self.from_two,
            )

        if not self.stated.test:
            return of(labels.discovery)
        labelled = labels.label != ""
        return with_blind_set(of(labels.discovery), of(labelled & labels.blind), of(labelled))


def _stored_rules(model: FrozenModel) -> dict[str, Any]:
    """A model from before 0.3.0 has none, but its settings and its summary imply them."""
    if model.rules is not None:
        return dict(json.loads(model.rules))
    summary = model.validation
    return _with_columns(summary["provenance"]["settings"]["discover"], summary.get("columns", {}))


def _with_columns(stated: Mapping[str, Any], settled: Mapping[str, list[str]]) -> dict[str, Any]:
    """A column that was stated counts even where it made no difference."""
    columns = {}
    for what, option in OPTIONS.items():
        value = stated.get(option)
        named = [] if not value or value == "auto" or is_off(value) else value
        if isinstance(named, str):
            named = [name.strip() for name in named.split(",")] if option == "batch" else [named]
        columns[what] = list(dict.fromkeys([*named, *settled.get(what, ())]))
    return {**stated, "columns": columns}
