"""The names and annotations of a table's two axes, brought to one form whatever the file was."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array
from msclassify.io.numerals import numbers, ungrouped
from msclassify.io.sheet import without_unknown_names
from msclassify.io.tables import names
from msclassify.phrases import unique_names
from msclassify.table import FeatureTable

_MOST_REPLICATES = 4


def with_row_names(table: FeatureTable) -> FeatureTable:
    """Rows that all lack a name are row_1, row_2 and so on, so that a sheet can name them."""
    if any(name != "" for name in table.samples.index):
        return table
    index = pd.Index(unique_names(table.samples.index, "row"), dtype=object)
    return replace(table, samples=table.samples.set_axis(index))


def class_column(samples: pd.DataFrame, own: Collection[object]) -> str | None:
    """For want of ``class``, the one among the table's ``own`` annotations with a like header.

    Its values must recur as classes do: a "label" may also be each sample's name.
    """
    if "class" in samples:
        return None
    for word in (names.CLASS, names.GROUP):
        if found := [name for name in samples if name in own and word.fullmatch(name)]:
            recurring = 2 <= samples[found[0]].nunique() <= len(samples) / 2
            return found[0] if len(found) == 1 and recurring else None
    return None


def name_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """Make names unique. Repeated ones are replicates or, if they are very few, the classes."""
    samples, given = samples.copy(), without_unknown_names(samples.index.to_series()).to_numpy()
    if "sample" in samples:
        samples["sample"] = without_unknown_names(samples["sample"]).to_numpy()
    index = np.array(unique_names(given, "row"), dtype=object)
    if ((given != "") & (given != index)).any():
        few = len(given) > _MOST_REPLICATES * len(set(given))
        if few and "class" not in samples and str(samples.index.name).lower() != "sample":
            samples["class"] = given
        elif "sample" not in samples and not _are_row_numbers(given, samples.index.name):
            samples["sample"] = given
    if "sample" in samples:
        samples["sample"] = np.where(samples["sample"] == "", index, samples["sample"])
        if (samples["sample"] == index).all():
            del samples["sample"]
    samples.index = pd.Index(index, name="spectrum" if "sample" in samples else "sample")
    return samples


def _are_row_numbers(given: Array, header: object) -> bool:
    """Those of tables that were put one below the other. Replicates would follow each other."""
    if not all(map(str.isdecimal, given)) or names.SAMPLE_NAME.fullmatch(str(header)):
        return False
    return bool((given[1:] != given[:-1]).sum() >= len(set(given)))


def name_features(features: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """Make names unique, and give peaks their m/z."""
    features, given = features.copy(), [str(name) for name in features.index]
    features.columns = pd.Index(unique_names(map(str, features.columns), "column"), dtype=object)
    mz = names.mz_values(given, stated=bool(names.MZ.fullmatch(str(features.index.name))))
    if not np.isnan(mz).any():
        # A spreadsheet rewrites the header 2009.10 as 2009.1 or 2009,1.
        spelling = dict(zip(names.mz_values(list(known), stated=True), known, strict=True))
        given = [
            name if name in known else spelling.get(value, ungrouped(name))
            for name, value in zip(given, mz, strict=True)
        ]
    for header in [header for header in features if names.MZ.fullmatch(header)]:
        stated = numbers(features[header], f"the column {header!r}")
        if stated is not None and (stated > 0).all() and header.lower() != "mass":
            mz = stated
        elif header == "mz":
            features = features.rename(columns={"mz": "mz_as_given"})
    if not np.isnan(mz).any():
        features["mz"] = mz
    features.index = pd.Index(unique_names(given, "feature"), name="feature")
    return features
