"""What the sheet says of each sample, as groups and as orders, with no column singled out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from msclassify.analyses.trends.order import Order, asked_orders, own_order
from msclassify.arrays import Ints
from msclassify.dataset.measurements import JOINT
from msclassify.errors import InputError
from msclassify.io.sheet import tidy_labels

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


def orders(sheet: pd.DataFrame, sample: Ints, asked: Sequence[str]) -> dict[str, Order]:
    """Each sample's place in the columns ``asked`` for, and in all others of numbers or dates."""
    found = asked_orders(sheet, asked)
    cells = sheet.drop(columns=_OF_MEASUREMENTS, errors="ignore")
    if not any(cells[name].equals(sheet["acquired"].str[:10]) for name in cells):
        cells[TIME] = sheet["acquired"]
    for name, values in cells.items():
        with suppress(InputError):
            if not _NAMING.fullmatch(name) and (order := own_order(values, name)):
                found.setdefault(name, order)
    return {
        name: replace(order, places=pd.Series(order.places).groupby(sample).mean().to_numpy())
        for name, order in found.items()
    }
