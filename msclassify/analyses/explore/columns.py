"""What the sheet says of each sample, as groups and as orders, with no column singled out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.dataset.measurements import JOINT
from msclassify.design.classes import match
from msclassify.errors import InputError
from msclassify.io.numerals import numbers
from msclassify.io.sheet import column, tidy_labels
from msclassify.phrases import listing

DAY, TIME = "acquisition day", "acquisition time"
_OF_MEASUREMENTS = ["file", "spectrum", "sample", "spot", "acquired", "role", "n_spectra"]
# Numbers in such columns are names, and have no order.
_NAMING = re.compile(
    r"(.*[ _.-])?(id|class|batch|subject|patient|donor|mouse|animal|strain|isolate|rep(licate)?)",
    re.IGNORECASE,
)


def groupings(sheet: pd.DataFrame, sample: Ints) -> pd.DataFrame:
    """Text, a row for each ``sample`` code. Where replicates differ, their values are listed."""
    cells = sheet.drop(columns=_OF_MEASUREMENTS, errors="ignore")
    cells, table = cells.assign(**{DAY: sheet["acquired"].str[:10]}), {}
    for name in cells:
        pairs = pd.DataFrame({"sample": sample, "value": tidy_labels(cells[name]).to_numpy()})
        pairs = pairs[pairs["value"] != ""].drop_duplicates().sort_values("value")
        if len(pairs):
            table[name] = pairs.groupby("sample")["value"].agg(JOINT.join)
    return pd.DataFrame(table, index=range(sample.max() + 1), dtype=object).fillna("")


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


def orders(sheet: pd.DataFrame, sample: Ints, asked: Sequence[str]) -> dict[str, Order]:
    """Each sample's place in the columns ``asked`` for, and in all others of numbers or dates."""
    found = asked_orders(sheet, asked)
    cells = sheet.drop(columns=_OF_MEASUREMENTS, errors="ignore")
    if not any(cells[name].equals(sheet["acquired"].str[:10]) for name in cells):
        cells[TIME] = sheet["acquired"]
    for name, values in cells.items():
        with suppress(InputError):
            if not _NAMING.fullmatch(name) and (order := _own_order(values, name)):
                found.setdefault(name, order)
    return {
        name: replace(order, places=pd.Series(order.places).groupby(sample).mean().to_numpy())
        for name, order in found.items()
    }


def asked_orders(sheet: pd.DataFrame, asked: Sequence[str]) -> dict[str, Order]:
    """Every row's place in each ``COLUMN`` or ``COLUMN=A,B,C``."""
    found = {}
    for option in asked:
        typed, _, listed = option.partition("=")
        name = column(sheet, typed.strip(), "--trend")
        values = tidy_labels(sheet[name])
        steps = [match(s, values.to_numpy(), "--trend") for s in listed.split(",") if s.strip()]
        steps = list(dict.fromkeys(steps))
        numbered = values.map({step: place for place, step in enumerate(steps)})
        order = Order(numbered.to_numpy(dtype=float), steps) if steps else _own_order(values, name)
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


def _own_order(values: pd.Series, name: str) -> Order | None:
    if (found := numbers(values, f"the column {name!r}")) is not None:
        return Order(found)
    moments = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
    if not values.any() or (moments.isna() & (values != "")).any():
        return None
    return Order(np.asarray((moments - moments.min()).dt.total_seconds() / 86400), in_days=True)
