"""OpenMS's consensusXML: features that are matched between runs."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.io import limits, openms_files
from msclassify.io.spectra.scan import damaged
from msclassify.table import FeatureTable


def read_consensus(_: str, path: Path) -> FeatureTable:
    """A sample for each run, or each label of a run. A feature that it lacks is missing."""
    content = openms_files.load(path, "consensusXML")
    headers = dict(sorted(content.getColumnHeaders().items()))
    limits.check_table(len(headers), content.size(), path)
    row_of = {index: row for row, index in enumerate(headers)}
    X, places = np.full((len(headers), content.size()), np.nan), []
    for column, feature in enumerate(content):
        places.append((feature.getMZ(), feature.getRT(), feature.getCharge()))
        for part in feature.getFeatureList():
            if (row := row_of.get(part.getMapIndex())) is None:
                raise damaged(path, f"it does not list the map {part.getMapIndex()}")
            X[row, column] = np.nansum([X[row, column], part.getIntensity()])
    features = pd.DataFrame(places, columns=["mz", "retention_time", "charge"])
    features.index = pd.Index([f"mz_{mz:.4f}" + f"_rt_{rt:.1f}" * (rt > 0) for mz, rt, _ in places])
    return FeatureTable(X, pd.DataFrame(index=_names(headers)), features)


def _names(headers: dict[int, Any]) -> list[str]:
    """Each file's name, with its label or else its folder where that alone would repeat."""
    paths = [re.split(r"[\\/]", header.filename) for header in headers.values()]
    stems = [Path(parts[-1].removesuffix(".gz")).stem for parts in paths]
    names = []
    for stem, parts, header in zip(stems, paths, headers.values(), strict=True):
        longer = (stem, header.label) if header.label else (*parts[-2:-1], stem)
        names.append(stem if stems.count(stem) == 1 else "/".join(filter(None, longer)))
    return [
        name if names.count(name) == 1 and name else f"{name or 'map'}_{i}"
        for i, name in zip(headers, names, strict=True)
    ]
