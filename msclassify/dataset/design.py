"""The samples of an analysis: their subjects, batches, run order and replicates."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.discovery import Discovery
from msclassify.dataset.base import Dataset
from msclassify.dataset.features import Replicates
from msclassify.dataset.labels import Labels
from msclassify.dataset.measurements import JOINT, parts
from msclassify.errors import InputError
from msclassify.io.numerals import is_numeric, numbers
from msclassify.io.sheet import column, tidy_labels
from msclassify.phrases import listing
from msclassify.validation.batches import merge_days
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.replication import equalize


@dataclass(frozen=True, eq=False)
class SampleSet:
    """Samples in order of name. ``sample`` says whose each of the dataset's ``rows`` is.

    ``batch_source`` is a column's name, "acquisition day", or empty. ``set_aside`` counts the
    replicates left out to equalize the classes.
    """

    names: Array
    design: StudyDesign
    rows: Ints
    sample: Ints
    batch_names: Array
    batch_source: str
    order: Floats | None
    set_aside: int


def sample_set(data: Dataset, labels: Labels, chosen: Mask, settings: Discovery) -> SampleSet:
    """The usable ones among the ``chosen`` rows, as samples."""
    rows = np.flatnonzero(chosen & data.usable)
    if len(rows) == 0:
        raise InputError("no usable sample with a class is left to score; see `msclassify inspect`")
    sheet = data.sheet.iloc[rows]
    names, first, sample = np.unique(
        sheet["sample"].to_numpy(dtype=str), return_index=True, return_inverse=True
    )
    y = pd.Index(labels.classes).get_indexer(labels.label[rows[first]])
    subject = _joined(codes(labels.subject[rows]), codes(data.content[rows]))[first]
    design = StudyDesign(y, labels.classes, subject, np.zeros_like(y))

    time = _run_order(sheet)
    source, text = _batch_text(sheet, settings.batch)
    design, batch_names = _with_batches(design, sample, text, time)
    if source == "acquisition day":
        merged = merge_days(design)
        spans = [
            sorted(batch_names[np.unique(design.batch[merged == m])])
            for m in range(merged.max() + 1)
        ]
        batch_names = np.array([" to ".join(dict.fromkeys([span[0], span[-1]])) for span in spans])
        design = replace(design, batch=merged)

    order = None if time is None else np.bincount(sample, time) / np.bincount(sample)
    kept = equalize(sample, y, np.random.default_rng([settings.seed, 6]))
    return SampleSet(
        names, design, rows[kept], sample[kept], batch_names, source, order, int((~kept).sum())
    )


def replicates_of(sets: Sequence[SampleSet]) -> Replicates:
    """The samples of the sets, numbered one set after the other."""
    starts = np.cumsum([0, *(len(each.names) for each in sets)])
    rows = np.concatenate([each.rows for each in sets])
    sample = np.concatenate([each.sample + at for each, at in zip(sets, starts, strict=False)])
    return Replicates(np.sort(rows), sample[np.argsort(rows)])


def _joined(subject: Ints, content: Ints) -> Ints:
    """Subjects that share a spectrum become one, so that no split can part the copies."""
    n = subject.max() + 1
    size = n + content.max() + 1
    links = coo_array((np.ones(len(subject)), (subject, n + content)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][subject])


def _run_order(sheet: pd.DataFrame) -> Floats | None:
    """Each row's place in the run. A few rows of unknown place go to the middle."""
    if "order" in sheet and sheet["order"].any():
        cells = parts(sheet["order"])
        if (places := numbers(cells, "the column 'order'")) is None:
            raise InputError(
                "the sheet's order column must hold numbers: 1 for the first run, and so on"
            )
    else:
        cells = parts(sheet["acquired"])
        places = np.where(cells == "", np.nan, codes(cells.to_numpy(dtype=str)))
    order = pd.Series(places, cells.index).groupby(level=0).mean().to_numpy()
    return (
        None
        if np.isnan(order).mean() > 0.5
        else np.nan_to_num(order, nan=float(np.nanmedian(order)))
    )


def _batch_text(sheet: pd.DataFrame, option: str | None) -> tuple[str, Array]:
    if option is not None and option.lower() == "none":
        return "", np.full(len(sheet), "")
    if option is not None or ("batch" in sheet and (sheet["batch"] != "").any()):
        name = column(sheet, option or "batch", "--batch")
        return name, tidy_labels(sheet[name].str.split(JOINT).str[0]).replace(
            "", "unknown"
        ).to_numpy(dtype=str)
    if (acquired := sheet["acquired"]).any():
        return "acquisition day", np.array([moment[:10] or "unknown" for moment in acquired])
    return "", np.full(len(sheet), "")


def _with_batches(
    design: StudyDesign, sample: Ints, text: Array, time: Floats | None
) -> tuple[StudyDesign, Array]:
    """A subject takes its earliest batch, for each class that it holds."""
    starts = pd.Series(np.zeros(len(text)) if time is None else time).groupby(text).min()
    starts = starts.sort_values(kind="stable")
    earliest = np.full(design.unit.max() + 1, len(starts))
    np.minimum.at(earliest, design.unit[sample], starts.index.get_indexer(text))
    used, batch = np.unique(earliest[design.unit], return_inverse=True)
    return replace(design, batch=batch), starts.index.to_numpy(dtype=str)[used]


def read_covariates(sheet: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    """These columns, one row a sample, as numbers or as categories."""
    table = {}
    for name in (column(sheet, name, "--covariates") for name in names):
        text = sheet[name].where(sheet[name] != "").groupby(sheet["sample"]).first().fillna("")
        values = numbers(text, f"--covariates: {name}")
        if values is None:
            odd = [cell for cell in text.unique() if not is_numeric([cell, 0])]
            if 2 * len(odd) < text.nunique() - 1:
                raise InputError(
                    f"--covariates: {name} holds numbers, but also {listing(odd)}; give numbers or "
                    "leave cells empty"
                )
        table[name] = tidy_labels(text) if values is None else pd.Series(values, text.index)
    return pd.DataFrame(table)
