"""The names and annotations of a table's two axes, brought to one form whatever the file was."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from msclassify.io.sheet import header_names, numbers
from msclassify.io.tables import names
from msclassify.io.tables.numerals import ungrouped

_MOST_REPLICATES = 4


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Sample annotations as a sheet would hold them."""
    headers = names.unique(header_names([str(name).strip() for name in frame.columns]), "column")
    cells = [[_text(value) for value in frame.iloc[:, j]] for j in range(len(headers))]
    index = pd.Index([str(name).strip() for name in frame.index], name=frame.index.name)
    return pd.DataFrame(dict(zip(headers, cells, strict=True)), index=index, dtype=object)


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) else str(value).strip()


def name_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """Make names unique. Repeated ones are replicates or, if they are very few, the classes."""
    samples, given = samples.copy(), samples.index.to_numpy(dtype=object)
    index = np.array(names.unique(given, "row"), dtype=object)
    if ((given != "") & (given != index)).any():
        few = len(given) > _MOST_REPLICATES * len(set(given))
        if few and "class" not in samples and str(samples.index.name).lower() != "sample":
            samples["class"] = given
        elif "sample" not in samples:
            samples["sample"] = given
    if "sample" in samples:
        samples["sample"] = np.where(samples["sample"] == "", index, samples["sample"])
        if (samples["sample"] == index).all():
            del samples["sample"]
    samples.index = pd.Index(index, name="spectrum" if "sample" in samples else "sample")
    return samples


def name_features(features: pd.DataFrame, known: Collection[str]) -> pd.DataFrame:
    """Make names unique, and give peaks their m/z."""
    features, given = features.copy(), [str(name) for name in features.index]
    features.columns = pd.Index(names.unique(map(str, features.columns), "column"), dtype=object)
    mz = names.mz_values(given, stated=bool(names.MZ.fullmatch(str(features.index.name))))
    if not np.isnan(mz).any():
        # A spreadsheet rewrites the header 2009.10 as 2009.1 or 2009,1.
        spelling = dict(zip(names.mz_values(list(known), stated=True), known, strict=True))
        given = [
            name if name in known else spelling.get(value, ungrouped(name))
            for name, value in zip(given, mz, strict=True)
        ]
    for header in [header for header in features if names.MZ.fullmatch(header)]:
        stated = numbers(features[header])
        if stated is not None and (stated > 0).all() and header.lower() != "mass":
            mz = stated
        elif header == "mz":
            features = features.rename(columns={"mz": "mz_as_given"})
    if not np.isnan(mz).any():
        features["mz"] = mz
    features.index = pd.Index(names.unique(given, "feature"), name="feature")
    return features
