"""Predictions as users get them."""

from collections.abc import Sequence

import pandas as pd

from msclassify.arrays import Array, Floats, Ints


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
