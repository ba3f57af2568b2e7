"""A table of samples by features."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats
from msclassify.errors import InputError


@dataclass(eq=False)
class FeatureTable:
    """Values ``X`` (samples by features, NaN where missing) and what is known of both axes.

    ``samples`` and ``features`` are indexed by unique names. Peaks have an ``mz`` column. Rows
    that share a value in a ``sample`` column are replicates. ``provenance`` is JSON data.
    """

    X: Floats
    samples: pd.DataFrame
    features: pd.DataFrame
    provenance: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.X = np.asarray(self.X, dtype=np.float64)
        if self.X.shape != (len(self.samples), len(self.features)):
            raise InputError(
                f"the values have shape {self.X.shape}, but the table names "
                f"{len(self.samples)} samples and {len(self.features)} features"
            )
