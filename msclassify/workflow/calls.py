"""Predictions as users get them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.validation.design import Design


def calls_frame(
    names: Array, classes: Array, probabilities: Floats, calls: Ints, status: Sequence[str] | Array
) -> pd.DataFrame:
    """One row a sample."""
    return pd.DataFrame(
        {
            "sample": names,
            "prediction": classes[calls],
            **{f"probability_{name}": probabilities[:, r] for r, name in enumerate(classes)},
            "status": status,
        }
    )


def no_call_rates(design: Design, rows: Ints, declined: Mask) -> dict[str, float]:
    """For each class that is among ``rows``, the share that ``predict`` would not call."""
    y = design.y[rows]
    return {str(design.classes[r]): float(declined[y == r].mean()) for r in np.unique(y)}
