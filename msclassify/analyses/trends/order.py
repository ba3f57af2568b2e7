"""A column of the sheet as an order: ``--trend COLUMN`` or ``--trend COLUMN=A,B,C``."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.config.file import split_list
from msclassify.design.classes import match
from msclassify.errors import InputError
from msclassify.io.numerals import numbers
from msclassify.io.sheet import column, tidy_labels
from msclassify.phrases import listing


@dataclass(frozen=True, eq=False)
class Order:
    """``places`` along a column, NaN where unknown. They may index ``steps``, or count days."""

    places: Floats
    steps: list[str] = field(default_factory=list)
    in_days: bool = False
    asked: bool = False

    @property
    def distinct(self) -> int:
        """How many different places there are."""
        return int(pd.Series(self.places).nunique())


def trend_column(option: str) -> str:
    """The column's name, as it was typed."""
    return option.partition("=")[0].strip()


def asked_orders(sheet: pd.DataFrame, asked: Sequence[str]) -> dict[str, Order]:
    """Every row's place in each ``COLUMN`` or ``COLUMN=A,B,C``."""
    found = {}
    for option in asked:
        name, listed = column(sheet, trend_column(option), "--trend"), option.partition("=")[2]
        values = tidy_labels(sheet[name])
        steps = [match(s, values.to_numpy(), "--trend") for s in split_list(listed) if s.strip()]
        steps = list(dict.fromkeys(steps))
        numbered = values.map({step: place for place, step in enumerate(steps)})
        order = Order(numbered.to_numpy(dtype=float), steps) if steps else own_order(values, name)
        if order is None:
            raise InputError(
                f"--trend: the column {name!r} holds {listing(sorted(set(values) - {''}))}, which "
                "are not numbers or dates like 2024-01-31",
                f"give their order as {name}=A,B,C",
                option="trend",
            )
        if order.distinct < 2:
            raise InputError(
                f"--trend {option}: a trend needs at least two different values", option="trend"
            )
        found[name] = replace(order, asked=True)
    return found


def own_order(values: pd.Series, name: str) -> Order | None:
    """That of numbers or of dates. Other text has none."""
    if (found := numbers(values, f"the column {name!r}")) is not None:
        return Order(found)
    moments = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    if not values.any() or (moments.isna() & (values != "")).any():
        return None
    return Order(np.asarray((moments - moments.min()).dt.total_seconds() / 86400), in_days=True)
