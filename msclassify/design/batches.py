"""Which samples were measured together: on one plate, on one day, at one site."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints
from msclassify.config.discovery import is_off
from msclassify.dataset.measurements import parts
from msclassify.design.classes import known_values
from msclassify.design.inference import Inference
from msclassify.design.times import as_times
from msclassify.io.headers import meaning
from msclassify.io.sheet import columns_named
from msclassify.phrases import joined
from msclassify.validation.batches import merge_days
from msclassify.validation.design import StudyDesign, association_p, codes

DAY = "acquisition day"
_UNKNOWN = "unknown"


@dataclass(frozen=True, eq=False)
class Factor:
    """One way to tell batches apart. ``sample`` was measured in ``level``, pair by pair.

    ``names`` are the levels', earliest first. ``dates`` has them in days, if they are days.
    """

    column: str
    sample: Ints
    level: Ints
    names: Array
    dates: Floats | None

    @property
    def source(self) -> str:
        """Its name in results."""
        return DAY if self.column == "acquired" else self.column

    @property
    def first(self) -> Ints:
        """Each sample's earliest level."""
        earliest = np.full(self.sample.max() + 1, len(self.names))
        np.minimum.at(earliest, self.sample, self.level)
        return earliest


@dataclass(frozen=True, eq=False)
class Batching:
    """``batch`` is each sample's stratum for splits and tests, and ``names`` are the strata's.

    ``listed`` is the main factor, and ``recorded`` the same with no days joined. ``checked`` are
    all the factors.
    """

    batch: Ints
    names: Array
    source: str
    listed: Factor | None
    recorded: Factor | None
    checked: list[Factor]
    inference: Inference


def factors_in(
    sheet: pd.DataFrame,
    sample: Ints,
    order: Floats | None,
    option: str | None,
    taken: Collection[str],
    inherited: Sequence[str] = (),
) -> list[Factor]:
    """Those that ``option`` names, or all that the headers suggest, but for the ``taken`` ones."""
    if option:
        columns = columns_named(sheet, option, "--batch")
    else:
        columns = [n for n in sheet if meaning(n) in ("batch", "date") and n not in taken]
        columns.sort(key=lambda name: (name != "batch", name != "acquired"))
        if (
            "order" in sheet
            and "order" not in taken
            and as_times(parts(sheet["order"])) is not None
        ):
            columns.append("order")
        columns = [*inherited, *columns]
    found = (_factor(sheet, name, sample, order) for name in dict.fromkeys(columns))
    # Where nearly every sample has a level of its own, the column counts or names them.
    return [
        f
        for f in found
        if f is not None
        and (
            option
            or f.dates is not None
            or f.column in ("batch", *inherited)
            or len(f.names) <= 0.75 * (sample.max() + 1)
        )
    ]


def _factor(sheet: pd.DataFrame, name: str, sample: Ints, order: Floats | None) -> Factor | None:
    cells = known_values(parts(sheet[name].reset_index(drop=True)))
    if not cells.any():
        return None
    row, times = cells.index.to_numpy(), as_times(cells)
    if times is not None:
        cells = times.dt.strftime("%Y-%m-%d").fillna("")
    # A replicate's gap does not put its sample in a second batch.
    told = np.isin(sample[row], sample[row][cells != ""])
    cells, row = cells[(cells != "") | ~told].replace("", _UNKNOWN), row[(cells != "") | ~told]
    start = pd.Series(0 if order is None or times is not None else order[row], range(len(row)))
    names = start.groupby(cells.to_numpy()).min().sort_values(kind="stable").index
    pairs = np.unique([sample[row], names.get_indexer(cells)], axis=1)
    dates = None
    if times is not None:
        days = pd.to_datetime(names, format="%Y-%m-%d", errors="coerce") - pd.Timestamp(0)
        dates = np.nan_to_num(days.days.to_numpy(dtype=float), nan=1e6)
    return Factor(name, pairs[0], pairs[1], names.to_numpy(dtype=str), dates)


def batching(factors: list[Factor], design: StudyDesign, option: str | None) -> Batching:
    """The first factor, or the one that goes most with class; then any that still goes with it.

    A factor that is spread over the classes as chance would spread it cannot flatter a result, and
    splitting the batches by it would cost power.
    """
    y, stratum = design.y[design.first], None
    left = [_with_days_joined(factor, design) for factor in factors]
    used: list[Factor] = []
    labels: list[Array] = []
    while left:
        p = [association_p(y, design.unit[f.sample], f.level, stratum) for f in left]
        best = int(np.argmin(p)) if min(p) <= 0.05 and not option else 0
        if used and not option and p[best] > 0.05:
            break
        if not used and p[best] > 0.05 and not option:
            best = next((i for i, factor in enumerate(left) if len(factor.names) > 1), 0)
        used.append(left.pop(best))
        labels.append(_unit_labels(used[-1], design, in_each=p[best] <= 0.05))
        stratum = codes(np.array([" / ".join(each) for each in zip(*labels, strict=True)]))
    if not used:
        why = "you turned that off" if is_off(option) else "no batch column or dates were found"
        nothing = _inference("", [], f"Batches: not checked, as {why}.")
        return Batching(np.zeros_like(design.y), np.array([""]), "", None, None, [], nothing)

    text = np.array([" / ".join(each) for each in zip(*labels, strict=True)])[design.unit]
    names = pd.Index(text[np.argsort(used[0].first, kind="stable")]).unique()
    source = joined(factor.source for factor in used)
    message = f"Batches: {len(names):,}, from {joined(map(_wording, used))}."
    if spread := [f for f in left if len(f.names) > 1]:
        message += f" Also checked: {joined(factor.source for factor in spread)}."
    recorded = next(factor for factor in factors if factor.column == used[0].column)
    inference = _inference(source, [factor.column for factor in used], message)
    return Batching(
        names.get_indexer(text),
        names.to_numpy(dtype=str),
        source,
        used[0],
        recorded,
        factors,
        inference,
    )


def _with_days_joined(factor: Factor, design: StudyDesign) -> Factor:
    if factor.dates is None:
        return factor
    each = replace(design.take(factor.sample), batch=factor.level)
    level = merge_days(each, factor.dates)
    spans = (factor.names[np.unique(factor.level[level == m])] for m in range(level.max() + 1))
    names = np.array([" to ".join(dict.fromkeys([span[0], span[-1]])) for span in spans])
    sample, level = np.unique([factor.sample, level], axis=1)
    return Factor(factor.column, sample, level, names, None)


def _unit_labels(factor: Factor, design: StudyDesign, in_each: bool) -> Array:
    """A subject that is in several batches counts in its earliest or, if ``in_each``, in them all.

    Then it is compared only with subjects that were measured in the same ones.
    """
    levels = pd.Series(factor.level).groupby(design.unit[factor.sample])
    if not in_each:
        return np.asarray(factor.names[levels.min().to_numpy()])
    return np.asarray(levels.agg(lambda own: " + ".join(factor.names[np.unique(own)])), dtype=str)


def _wording(factor: Factor) -> str:
    return "the acquisition days" if factor.source == DAY else f"the column {factor.column!r}"


def _inference(source: str, columns: list[str], message: str) -> Inference:
    return Inference(
        what="batches",
        source=source,
        columns=columns,
        message=message,
        option="--batch COLUMN|none",
    )
