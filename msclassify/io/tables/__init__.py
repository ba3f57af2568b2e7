"""Feature and expression tables, from any of the formats in ``registry``."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.h5ad import is_feature_store
from msclassify.io.several_sheets import as_one_sheet
from msclassify.io.sheet import (
    Samples,
    are_places,
    as_text,
    find_sheet,
    refuse_two_classes,
    tidy_labels,
)
from msclassify.io.tables import axes
from msclassify.io.tables.annotations import Annotations
from msclassify.io.tables.hints import Hints, Orientation
from msclassify.io.tables.memory import is_anndata, table_in
from msclassify.io.tables.software.groups import named_as_known
from msclassify.io.tables.totals import without_totals
from msclassify.table import FeatureTable

__all__ = ["Orientation", "read_table", "table_from_memory"]
_ARGUMENT = Path("the input")


def read_table(
    path: Path | str,
    samples: Samples | None = None,
    *,
    orientation: Orientation | None = None,
    features: Iterable[str] | None = None,
    annotations: Iterable[str] = (),
) -> FeatureTable:
    """Read a CSV, TSV, Excel, GCT, RES, GEO, ARFF, Orange or .h5ad table, with its annotations.

    It may also be one of MaxQuant, DIA-NN, FragPipe, Spectronaut or Olink, or mzTab or mwTab.
    Replicates stay separate rows that share a value in the column ``sample``.

    Parameters
    ----------
    path
        The table's file.
    samples
        A sample sheet, in a file or in memory, or a CLS file. By default, a ``samples.csv``
        beside the table is used if it names the table's samples.
    orientation
        ``"samples-in-rows"`` or ``"samples-in-columns"``, for a plain table that does not show it.
    features
        Names of features that the table is expected to hold, such as a model's.
    annotations
        Names of the table's rows or columns that describe samples although they hold numbers.

    Returns
    -------
    FeatureTable
        With a row for each sample, whichever way the file has them.
    """
    from msclassify.io.tables.registry import read_file  # Work on spectra needs no table's reader.

    if not isinstance(path, str | os.PathLike):
        raise InputError("read_table takes a path", f"give a {type(path).__name__} to open_dataset")
    path, known = Path(path), list(map(str, () if features is None else features))
    ours, samples = is_feature_store(path), as_one_sheet(samples)
    nearby = None if ours or samples is not None else find_sheet(path)
    itself = isinstance(samples, str | Path) and Path(samples).resolve() == path.resolve()
    itself |= nearby is not None and nearby.resolve() == path.resolve()
    given = Annotations.of(None if itself else nearby or samples)
    table = read_file(path, given.hints(Hints.of(orientation, known, annotations)))
    table = _not_empty(table if ours else without_totals(table, known), path)
    table = named_as_known(axes.with_row_names(table), known)
    notes = as_text(table.samples)
    if nearby is None or (
        given.names_any(notes) and not (features is not None and _of_others(given, table, path))
    ):
        notes = given.put_in(notes, strict=nearby is None or features is None, may_list_more=ours)
    return _finished(table, notes, known, path)


def table_from_memory(
    value: Any,
    samples: Samples | None = None,
    *,
    orientation: Orientation | None = None,
    features: Iterable[str] | None = None,
    annotations: Iterable[str] = (),
) -> FeatureTable:
    """The same for a data frame, an array or an AnnData. An array joins ``samples`` by position."""
    known = list(map(str, () if features is None else features))
    given = Annotations.of(samples, named_rows=isinstance(value, pd.DataFrame) or is_anndata(value))
    table = table_in(value, given.hints(Hints.of(orientation, known, annotations)))
    _check_width(table, known)
    if isinstance(value, pd.DataFrame):
        table = without_totals(table, known)
    notes = given.put_in(as_text(_not_empty(table, _ARGUMENT).samples))
    return _finished(table, notes, known, _ARGUMENT)


def _of_others(nearby: Annotations, table: FeatureTable, path: Path) -> bool:
    """Whether the sheet beside a model's new table may be about another with the same names."""
    from msclassify.io.tables.registry import read_file

    assert nearby.sheet is not None
    names = set(table.samples.index)
    if are_places(map(str, names)) and len(nearby.sheet) != len(table.samples):
        return True
    hints = nearby.hints(Hints.of(None, table.features.index.map(str), ()))
    for other in set(path.parent.glob(f"*{path.suffix}")) - {path, nearby.path}:
        with suppress(InputError):
            twin = read_file(other, hints)
            same_kind = hints.feature_overlap(list(twin.features.index.map(str))) > 0.5
            if same_kind and not names.isdisjoint(twin.samples.index):
                return True
    return False


def _check_width(table: FeatureTable, known: list[str]) -> None:
    """Columns without names are matched by position, so one more or less would shift them all."""
    width = table.X.shape[1]
    unnamed = table.features.index.equals(pd.RangeIndex(width)) and all(map(str.isdecimal, known))
    if known and unnamed and width != (expected := max(map(int, known)) + 1):
        raise InputError(
            f"the array has {width:,} columns, and that of training had {expected:,}",
            "give the same columns in the same order, or data frames that name them",
        )


def _not_empty(table: FeatureTable, path: Path) -> FeatureTable:
    if table.X.size == 0:
        raise InputError("the table has no samples or no features", file=path)
    return table


def _finished(
    table: FeatureTable, notes: pd.DataFrame, known: list[str], path: Path
) -> FeatureTable:
    notes, findings = axes.name_samples(notes), list(table.findings)
    if not table.origin and (label := axes.class_column(notes, table.samples.columns)):
        notes["class"] = notes[label]
        findings.append(Finding(kind="format", message=f"The classes are those of {label!r}."))
    if "class" in notes:
        notes["class"] = tidy_labels(notes["class"])
        refuse_two_classes(notes, path)
    # A row's values must lie together. Gaps between rows are not worth a copy.
    X = table.X if table.X[:1].flags.c_contiguous else np.ascontiguousarray(table.X)
    X[np.isinf(X)] = np.nan  # the logarithm of an undetected value
    features = axes.name_features(table.features, dict.fromkeys(known))
    return replace(table, X=X, samples=notes, features=features, findings=findings)
