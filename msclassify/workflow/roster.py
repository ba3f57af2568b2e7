"""The samples of an analysis: their subjects, batches, run order and replicates."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.discovery import Discovery
from msclassify.errors import InputError
from msclassify.io.sheet import column, listing, numbers, tidy_labels
from msclassify.validation.batches import merge_days
from msclassify.validation.design import Design, codes
from msclassify.validation.replication import equalize
from msclassify.workflow.labels import Labels
from msclassify.workflow.material import Material


@dataclass(frozen=True, eq=False)
class Roster:
    """Samples in order of name. ``sample`` says whose each of the material's ``rows`` is.

    ``batch_source`` is a column's name, "acquisition day", or empty. ``set_aside`` counts the
    replicates left out to equalize the classes.
    """

    names: Array
    design: Design
    rows: Ints
    sample: Ints
    batch_names: Array
    batch_source: str
    order: Floats | None
    set_aside: int


def enrol(material: Material, labels: Labels, chosen: Mask, settings: Discovery) -> Roster:
    """The usable ones among the ``chosen`` rows, as samples."""
    rows = np.flatnonzero(chosen & material.usable)
    if len(rows) == 0:
        raise InputError("no usable sample with a class is left to score; see `msclassify inspect`")
    sheet = material.sheet.iloc[rows]
    names, first, sample = np.unique(
        sheet["sample"].to_numpy(dtype=str), return_index=True, return_inverse=True
    )
    y = pd.Index(labels.classes).get_indexer(labels.label[rows[first]])
    subject = _joined(codes(labels.subject[rows]), codes(material.content[rows]))[first]
    design = Design(y, labels.classes, subject, np.zeros_like(y))

    acquired = material.acquired[rows].astype(str)
    time = _run_order(sheet, acquired)
    source, text = _batch_text(sheet, acquired, settings.batch)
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
    return Roster(
        names, design, rows[kept], sample[kept], batch_names, source, order, int((~kept).sum())
    )


def _joined(subject: Ints, content: Ints) -> Ints:
    """Subjects that share a spectrum become one, so that no split can part the copies."""
    n = subject.max() + 1
    size = n + content.max() + 1
    links = coo_array((np.ones(len(subject)), (subject, n + content)), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1][subject])


def _run_order(sheet: pd.DataFrame, acquired: Array) -> Floats | None:
    """Each row's place in the run. A few rows of unknown place go to the middle."""
    if "order" in sheet and (sheet["order"] != "").any():
        if (order := numbers(sheet["order"])) is None:
            raise InputError(
                "the sheet's order column must hold numbers: 1 for the first run, and so on"
            )
    else:
        order = np.where(acquired == "", np.nan, codes(acquired))
    return (
        None
        if np.isnan(order).mean() > 0.5
        else np.nan_to_num(order, nan=float(np.nanmedian(order)))
    )


def _batch_text(sheet: pd.DataFrame, acquired: Array, option: str | None) -> tuple[str, Array]:
    if option is not None and option.lower() == "none":
        return "", np.full(len(sheet), "")
    if option is not None or ("batch" in sheet and (sheet["batch"] != "").any()):
        name = column(sheet, option or "batch", "--batch")
        return name, tidy_labels(sheet[name]).replace("", "unknown").to_numpy(dtype=str)
    if (acquired != "").any():
        return "acquisition day", np.array([moment[:10] or "unknown" for moment in acquired])
    return "", np.full(len(sheet), "")


def _with_batches(
    design: Design, sample: Ints, text: Array, time: Floats | None
) -> tuple[Design, Array]:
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
        values = numbers(text)
        if values is None:
            odd = [cell for cell in text.unique() if numbers(pd.Series([cell, "0"])) is None]
            if 2 * len(odd) < text.nunique() - 1:
                raise InputError(
                    f"--covariates: {name} holds numbers, but also {listing(odd)}; give numbers or "
                    "leave cells empty"
                )
        table[name] = tidy_labels(text) if values is None else pd.Series(values, text.index)
    return pd.DataFrame(table)
