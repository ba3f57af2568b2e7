"""Feature and expression tables, from any of the formats in ``registry``."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd

from msclassify.errors import InputError
from msclassify.io.h5ad import is_feature_store
from msclassify.io.sheet import find_sheet, read_sheet, refuse_two_classes, tidy_labels
from msclassify.io.tables import axes, join
from msclassify.io.tables.cls import read_cls
from msclassify.io.tables.hints import Hints, Orientation
from msclassify.io.tables.registry import TABLE_SUFFIXES, read_file
from msclassify.io.text import suffix
from msclassify.table import FeatureTable

__all__ = ["TABLE_SUFFIXES", "Orientation", "read_table"]


def read_table(
    path: Path | str,
    samples: Path | str | None = None,
    *,
    orientation: Orientation | None = None,
    features: Iterable[str] | None = None,
    annotations: Iterable[str] = (),
) -> FeatureTable:
    """Read a CSV, TSV, xlsx, GCT, RES, GEO, ARFF or .h5ad table, with what is known of its samples.

    Replicates stay separate rows that share a value in the column ``sample``.

    Parameters
    ----------
    samples
        A sample sheet or a CLS file. By default, a ``samples.csv`` beside the table is used if it
        names the table's samples.
    orientation
        ``"samples-in-rows"`` or ``"samples-in-columns"``, for a plain table that does not show it.
    features
        Names of features that the table is expected to hold, such as a model's.
    annotations
        Names of the table's rows or columns that describe samples although they hold numbers.
    """
    path, known = Path(path), dict.fromkeys(() if features is None else map(str, features))
    if orientation not in (None, *get_args(Orientation)):
        raise InputError(f"orientation must be one of {get_args(Orientation)}, not {orientation!r}")
    ours = is_feature_store(path)
    sheet_path = Path(samples) if samples is not None else None if ours else find_sheet(path)
    sheet, classes = None, None
    if sheet_path is not None and suffix(sheet_path) == ".cls":
        classes = read_cls(sheet_path)
    elif sheet_path is not None and sheet_path.resolve() != path.resolve():
        sheet = read_sheet(sheet_path)
    hints = Hints(
        orientation,
        () if sheet is None else tuple(_folded(sheet[key]) for key in join.key_columns(sheet)),
        None if classes is None else len(classes),
        _folded(known),
        _folded(annotations),
    )
    table = read_file(path, hints)
    if table.X.size == 0:
        raise InputError(f"{path}: the table has no samples or no features")

    notes = axes.as_text(table.samples)
    if classes is not None:
        if len(classes) != len(notes):
            raise InputError(
                f"{sheet_path} labels {len(classes)} samples, but {path} has {len(notes)}; "
                "give the CLS file that belongs to this table"
            )
        notes["class"] = classes
    elif sheet_path and sheet is not None and (samples or join.matches(notes, sheet)):
        strict = samples is not None or features is None
        notes = join.join(notes, sheet, sheet_path, strict=strict, may_list_more=ours)
    notes = axes.name_samples(notes)
    if "class" in notes:
        notes["class"] = tidy_labels(notes["class"])
        refuse_two_classes(notes, path)

    X = np.ascontiguousarray(table.X)
    X[np.isinf(X)] = np.nan  # the logarithm of an undetected value
    return FeatureTable(X, notes, axes.name_features(table.features, known), table.provenance)


def _folded(names: Iterable[str] | pd.Series) -> frozenset[str]:
    return frozenset(name.casefold() for name in names if name)
