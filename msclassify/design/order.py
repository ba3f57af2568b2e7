"""The order in which a study was measured."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.config.discovery import is_off
from msclassify.dataset.measurements import parts
from msclassify.design.inference import Inference
from msclassify.design.times import as_times
from msclassify.errors import InputError
from msclassify.io.headers import meaning
from msclassify.io.numerals import is_numeric, numbers
from msclassify.io.sheet import column, is_unknown


def run_order(
    sheet: pd.DataFrame, option: str | None, inherited: Sequence[str] = ()
) -> tuple[Floats | None, Inference]:
    """Each row's place in the run. A few rows of unknown place go to the middle."""
    for name in [] if is_off(option) else _candidates(sheet, option, inherited):
        cells = parts(sheet[name])
        if (
            times := as_times(
                cells, f"the column {name!r}" if meaning(name) != "date" or option else None
            )
        ) is not None:
            places = times.rank(method="dense").to_numpy()
        elif (places := numbers(cells, f"the column {name!r}")) is None:
            if option or name == "order":
                raise InputError(
                    f"the sheet's column {name!r} must hold numbers (1 for the first run, and so "
                    "on) or dates",
                    "or give --order none",
                    option="order",
                )
            continue
        order = pd.Series(places, cells.index).groupby(level=0, sort=False).mean().to_numpy()
        if np.isnan(order).mean() <= 0.5 and np.nanmax(order) > np.nanmin(order):
            source = "the acquisition times" if name == "acquired" else f"the column {name!r}"
            found = _inference(source, [name], f"Run order: from {source}.")
            return np.nan_to_num(order, nan=float(np.nanmedian(order))), found
    why = "you turned that off" if is_off(option) else "no order column or times were found"
    return None, _inference("", [], f"Run order: not checked, as {why}.")


def _candidates(sheet: pd.DataFrame, option: str | None, inherited: Sequence[str]) -> list[str]:
    if option:
        return [column(sheet, option, "--order")]
    filled = [name for name in sheet if not is_unknown(sheet[name]).all()]
    # A "run" that is another number for each measurement counts them.
    counting = [
        name
        for name in filled
        if meaning(name) == "batch" and "run" in name.lower()
        if is_numeric(sheet[name]) and sheet[name].nunique() > len(sheet) / 2
    ]
    ordering = sorted((name for name in filled if meaning(name) == "order"), key="order".__ne__)
    dated = sorted((name for name in filled if meaning(name) == "date"), key="acquired".__ne__)
    return [*inherited, *ordering, *counting, *dated]


def _inference(source: str, columns: list[str], message: str) -> Inference:
    return Inference(
        what="order", source=source, columns=columns, message=message, option="--order COLUMN|none"
    )
