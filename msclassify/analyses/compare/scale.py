"""What a difference of feature values means in intensities."""

from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.dataset import Dataset, FeatureStore
from msclassify.errors import InputError

_FLOOR = 0.1
"""A peak counts as at least this share of its offset, so that a fold change stays finite."""
_CLEAR = 2
"""A peak is there from this many offsets on, which is four times the noise."""


@dataclass(frozen=True, eq=False)
class Scale:
    """The values are logarithms of intensities plus ``offsets``, to the ``log_base``.

    That is 0 if they are linear, and NaN if it is not known.
    """

    log_base: float
    offsets: Floats

    @classmethod
    def of(cls, data: Dataset, store: FeatureStore, stated: float | None) -> "Scale":
        """``stated`` is the base of a table that came as logarithms."""
        base, features = (data.table_peaks or store.preprocessor).log_base, store.table.features
        if stated and not np.isnan(base):
            raise InputError(
                "--log-base is for a table that holds logarithms, and this input has intensities",
                "leave it out",
                option="log_base",
            )
        own = "offset" in features and (data.table_peaks or data.quality is not None)
        offsets = features["offset"].to_numpy(dtype=float) if own else np.zeros(len(features))
        return cls(float(stated or base), offsets)

    def compression(self, X: Floats) -> Floats:
        """The log of the share of each feature's level that is signal, and not offset.

        The offset shrinks the scatter of faint peaks. With one prior for all, strong peaks would
        borrow a variance that is too small for them.
        """
        if not self.offsets.any():
            return np.zeros(X.shape[1])
        share = 1 - self.offsets / self.log_base ** np.nanmean(X, axis=0)
        return np.asarray(np.log(np.maximum(share, _FLOOR)))

    def absent(self, X: Floats) -> Mask:
        """Where a peak is lost in the noise, or a table has its value for "not detected"."""
        lowest = np.fmin.reduce(X) == X
        absent = lowest & (lowest.sum(axis=0) > 1)
        if self.offsets.any():
            absent |= self.log_base**X - self.offsets < _CLEAR * self.offsets
        return np.asarray(absent)

    def fold_change(self, middle: Floats, difference: Floats) -> Floats:
        """The ratio of two levels that lie ``difference`` apart around ``middle``, or NaN."""
        if np.isnan(self.log_base):
            return np.full(np.shape(difference), np.nan)
        above, below = middle + difference / 2, middle - difference / 2
        with np.errstate(all="ignore"):
            if self.log_base:
                above, below = (
                    np.maximum(self.log_base**level - self.offsets, _FLOOR * self.offsets)
                    for level in (above, below)
                )
            return np.where((above > 0) & (below > 0), above / below, np.nan)
