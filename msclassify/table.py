"""A table of samples by features."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.phrases import listing
from msclassify.provenance import Provenance

VALUE_KIND, ABUNDANCE, LOG2 = "value_kind", "abundance", "log2"
"""A column of the features, for what a format says of its values: that a gap in an abundance means
"not detected", or that they are logarithms."""


@dataclass(eq=False, init=False)
class FeatureTable:
    """Values of samples by features, and what is known of each sample and feature.

    Each parameter is an attribute too.

    Parameters
    ----------
    X
        The values, with NaN where they are missing. A data frame is joined to ``samples`` and
        ``features`` by index, and an array by position.
    samples
        A data frame with a row for each row of ``X``, indexed by unique names. Rows with the same
        value in a ``sample`` column are replicates.
    features
        A data frame with a row for each column, indexed by unique names. Peaks have an ``mz``.
    provenance
        When and how the table was made.
    origin
        For msclassify: the single measurements behind the rows, and the peak list that they were
        measured on, as docs/formats.md lists them under ``uns/msclassify``.
    findings
        What was done in reading it, such as which columns were taken and which rows left out.
    """

    X: NDArray[np.float64]
    samples: pd.DataFrame
    features: pd.DataFrame
    provenance: Provenance
    origin: Mapping[str, object] = field(repr=False)
    findings: list[Finding] = field(repr=False)

    def __init__(
        self,
        X: ArrayLike | pd.DataFrame,
        samples: pd.DataFrame,
        features: pd.DataFrame,
        provenance: Provenance | None = None,
        origin: Mapping[str, object] | None = None,
        findings: Iterable[Finding] = (),
    ) -> None:
        if not (isinstance(samples, pd.DataFrame) and isinstance(features, pd.DataFrame)):
            raise InputError("samples and features must be data frames", "a Series has .to_frame()")
        if isinstance(X, pd.DataFrame):
            samples = joined_by_index(samples, X.index, "samples")
            features = joined_by_index(features, X.columns, "features")
        try:
            self.X = np.asarray(X, dtype=np.float64)
        except (ValueError, TypeError) as error:
            raise InputError(f"the values must be numbers, or NaN ({error})") from None
        if self.X.shape != (len(samples), len(features)):
            raise InputError(
                f"the values have shape {self.X.shape}, but the table names "
                f"{len(samples)} samples and {len(features)} features"
            )
        self.samples, self.features = samples, features
        self.provenance, self.origin = provenance or {}, origin or {}
        self.findings = list(findings)


def joined_by_index(notes: Any, index: pd.Index, what: str) -> Any:
    """The rows of a frame or series in the order of ``index``, which must name the same ones."""
    given, wanted = notes.index.map(str), index.map(str)
    if given.equals(wanted):
        return notes
    faults = {
        f"the index of {what} repeats": given[given.duplicated()],
        f"the index of {what} lacks": wanted.difference(given),
        "the values lack": given.difference(wanted),
    }
    for fault, names in faults.items():
        if len(names):
            raise InputError(
                f"data frames are joined by index, but {fault} {listing(names)}",
                "give both the same index, or join by position with .to_numpy()",
            )
    return notes.iloc[given.get_indexer(wanted)]
