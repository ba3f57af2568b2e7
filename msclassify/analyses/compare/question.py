"""What ``compare`` is asked, and what that needs of a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from msclassify.analyses.trends.order import Order, asked_orders, trend_column
from msclassify.arrays import Ints, Mask
from msclassify.config.discovery import Discovery
from msclassify.config.file import split_list
from msclassify.dataset.measurements import of_the_study
from msclassify.design.classes import (
    Labels,
    check_merged,
    control_among,
    match,
    per_sample,
)
from msclassify.design.rules import DesignRules
from msclassify.design.where import selected, where_columns
from msclassify.errors import InputError
from msclassify.io.numerals import is_numeric, numbers
from msclassify.io.sheet import column
from msclassify.phrases import listing

#: The settings of ``[discover]`` that describe the study, and not a model.
OF_THE_STUDY = (
    *("label", "classes", "merge", "where", "positive"),
    *("group", "batch", "order", "confounders", "orientation"),
)


@dataclass(frozen=True)
class Question:
    """``stated`` has the options that ``discover`` has too. ``compare`` describes the others."""

    stated: Discovery
    trend: str | None
    control: str | None
    log_base: float | None

    def __post_init__(self) -> None:
        base: object = self.log_base
        if not (base is None or (isinstance(base, Real) and 1 < float(base) < np.inf)):
            raise InputError(
                f"--log-base must be a number above 1, such as 2, not {base!r}", option="log_base"
            )
        trend: object = self.trend
        if not isinstance(trend, str | None):
            raise InputError("--trend takes one column", option="trend")
        for name in ("classes", "merge", "positive", "control") if trend else ():
            if getattr(self if name == "control" else self.stated, name):
                raise InputError(
                    f"--{name} is for classes, and --trend compares none",
                    "choose the samples of a trend with --where",
                    option=name,
                )

    @property
    def columns(self) -> list[str]:
        """Those that are named. In a table they are no features, even if they hold numbers."""
        trend = [trend_column(self.trend)] if self.trend else []
        return [*self.stated.columns, *where_columns(self.stated.where), *trend]

    def along(self, sheet: pd.DataFrame) -> tuple[str, Order]:
        """The trend's column, and each row's place in it. Pooled controls and blanks have none."""
        assert self.trend
        name, listed = column(sheet, trend_column(self.trend), "--trend"), self.trend.partition("=")
        filled = per_sample(sheet, name, [step.strip() for step in split_list(listed[2])])
        filled = pd.DataFrame({name: np.where(of_the_study(sheet), filled, "")})
        return name, asked_orders(filled, [self.trend])[name]

    def control_of(self, labels: Labels) -> int:
        """The class that the others are set against."""
        names = list(labels.classes)
        others = [name for number, name in enumerate(names) if number != labels.positive]
        if self.control is None:
            lowest = others[by_number(others)[0]]
            return names.index(control_among(others) or lowest)
        control = match(self.control, labels.classes, "--control")
        if self.stated.positive and control not in others:
            raise InputError(f"--control and --positive both name {control!r}", option="control")
        return names.index(control)

    def screen(self, sheet: pd.DataFrame) -> Mask:
        """Fail before any spectrum is read. The rows that take part."""
        chosen = np.array(selected(sheet, self.stated.where))
        sheet = sheet[chosen].reset_index(drop=True)
        if self.trend:
            if self.stated.label != "class":
                column(sheet, self.stated.label, "--label")
            chosen[chosen] = ~np.isnan(self.along(sheet)[1].places)
            return chosen
        labels = DesignRules(self.stated).labels(sheet)
        check_merged(sheet, [column(sheet, self.stated.label, "--label")], self.stated.merge)
        self.control_of(labels)
        check_repeated(labels, labels.discovery)
        chosen[chosen] = labels.discovery
        return chosen


def by_number(names: Sequence[str]) -> Ints:
    """The order of classes that are numbers, such as doses. Others keep theirs."""
    values = numbers(names, "the classes") if is_numeric(names) else None
    return np.arange(len(names)) if values is None else np.argsort(values)


def check_repeated(labels: Labels, rows: Mask) -> None:
    """One measurement shows nothing of how much a class varies."""
    sizes = {name: int((labels.label[rows] == name).sum()) for name in labels.classes}
    if small := [f"{name} has {size}" for name, size in sizes.items() if size < 2]:
        large = [name for name, size in sizes.items() if size >= 2]
        raise InputError(
            "too few measurements: each class needs two subjects, or at least two spots of one, "
            f"but {listing(small, 20)}",
            f"keep the others with --classes {','.join(large)!r}"
            if len(large) > 1
            else "if the classes are doses or times, use --trend",
            option="classes" if len(large) > 1 else "trend",
        )
