"""From a table's values to features, frozen."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask, in_blocks, means_by
from msclassify.core.forms.base import Standardize
from msclassify.core.forms.rule import Rule
from msclassify.errors import InputError
from msclassify.finding import UNLIKE
from msclassify.microarray import Adapter
from msclassify.microarray.gain import PLENTY
from msclassify.microarray.normalization import row_medians
from msclassify.model.missing_features import could_differ
from msclassify.phrases import listing
from msclassify.preprocessing.processed import FAILED
from msclassify.record import ADDED, Record

_NEEDS_GAIN = f"{FAILED}: the call depends on the sample's gain; give all the features to show it"
_NEEDS_ALL = f"{FAILED}: most features are empty, so it cannot be normalized as in training"


@dataclass(frozen=True, eq=False)
class TablePreprocessor(Record, kind="table-front"):
    """An adapter for the features ``inputs``, of whose outputs the model gets ``chosen``.

    A row is unlike the training data when its median distance from ``usual``, in SDs over all the
    features that it has, exceeds ``limit``. That catches a table in other units. In an
    adapted model, ``site`` has the logarithm of the site's gain for each input.
    """

    adapter: Adapter
    inputs: Array
    chosen: Ints
    usual: Standardize
    limit: float
    site: Floats | None = field(default=None, metadata=ADDED)

    @classmethod
    def of(
        cls, adapter: Adapter, inputs: Array, chosen: Ints, values: Floats
    ) -> "TablePreprocessor":
        """With the spread of the ``values`` that the adapter makes of the training rows."""
        usual = Standardize.of(values)
        farthest = in_blocks(lambda rows: row_medians(np.abs(usual.apply(rows))), values).max()
        return cls(adapter, inputs, chosen, usual, float(max(2 * farthest, 4)))

    @property
    def log_base(self) -> float:
        """The base of the features' logarithm: 0 if they are linear, NaN if unknown."""
        return self.adapter.log_base

    @property
    def names(self) -> list[str]:
        """The features that come out."""
        return list(self.inputs[self.adapter.kept[self.chosen]])

    @property
    def offsets(self) -> float:
        """What is added to each feature before the logarithm."""
        return 0.0

    def describe(self) -> list[str]:
        """The adapter's steps."""
        return self.adapter.describe()

    def wording(self, fixed_panel: bool = False) -> list[str]:
        """What is done, in sentences for a paper."""
        return ["The input was a table of features.", *self.describe()]

    def arrange(self, X: Floats, names: Sequence[str], panel: Array) -> Floats:
        """A new table's values in the order of ``inputs``, NaN for those that it lacks."""
        found = pd.Index(names).get_indexer(self.inputs)
        absent = set(self.inputs[found < 0])
        if lacking := [name for name in panel if name in absent]:
            raise InputError(
                f"the table lacks {listing(lacking)} of the model's panel",
                "features are matched by name",
            )
        if self.adapter.needs_all and absent:
            raise InputError(
                f"the table lacks {listing(sorted(absent))}",
                "the model normalizes each sample over all its features, so it needs every one",
            )
        return self.as_at_home(np.where(found >= 0, X[:, found], np.nan))

    def of_chosen(self, values: Floats) -> Floats:
        """The model's columns among the adapter's, without a copy if they are all."""
        whole = np.array_equal(self.chosen, np.arange(values.shape[1]))
        return values if whole else values.take(self.chosen, axis=1)

    def as_at_home(self, X: Floats) -> Floats:
        """Rows of ``inputs`` without the gains of the site that the model is adapted to."""
        if self.site is None:
            return X
        return np.asarray(X / 2**self.site if self.adapter.scale == "linear" else X - self.site)

    def apply(
        self,
        X: Floats,
        rows: Ints,
        sample: Ints,
        panel: Array | None = None,
        given: Mask | None = None,
        gains: Floats | None = None,
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, its features and any reason to make no call.

        ``given`` marks the inputs that the table has, and ``gains`` stand in for the rows' own.
        """
        X, adapter = X[rows], self.adapter
        values = adapter.apply(X, gains)
        known = ~np.isnan(X)[:, adapter.kept]
        # Where a gap means "not detected", it is a measurement.
        if adapter.low is None:
            known |= adapter.impute == "low"
        else:
            known |= adapter.low & (True if given is None else given[adapter.kept])
        odd = np.zeros((len(X), 1))
        if adapter.gain and (given is None or given.mean() > 0.8):
            odd[:, 0] = adapter.gain.on_another_scale(X)
        merged, rescaled = means_by(values, sample), means_by(odd, sample)[:, 0] > 0.5
        del X, values  # Each may be as large as the table.
        known = in_blocks(lambda features: means_by(features.T, sample).T > 0, known.T).T
        needed = slice(None) if panel is None else pd.Index(self.inputs[adapter.kept]).isin(panel)
        no_call_reasons = []
        for row, present, far in zip(merged, known, rescaled, strict=True):
            distance = np.abs(self.usual.apply(row))
            if present[needed].size and present[needed].mean() < 0.5:
                no_call_reasons.append(f"{FAILED}: most of the model's features are missing")
            elif far or (present.any() and np.median(distance[present]) > self.limit):
                no_call_reasons.append(f"{UNLIKE}: check the table's units and scale")
            else:
                no_call_reasons.append("")
        return self.of_chosen(merged), no_call_reasons

    def read(
        self, X: Floats, names: Sequence[str], rows: Ints, sample: Ints, panel: Array, rule: Rule
    ) -> tuple[Floats, Mask, list[str]]:
        """``apply`` to a new table. It also gives which of each sample's features were measured."""
        X, given = self.arrange(X[rows], names, panel), pd.Index(self.inputs).isin(names)
        sample = np.unique(sample, return_inverse=True)[1]
        in_panel = pd.Index(self.inputs).isin(panel)
        values, reasons = self._read(X, given, sample, panel, rule)
        columns = self.adapter.kept[self.chosen]
        known = np.tile(given[columns], (len(values), 1))
        # A row with little beside the panel was cut to it, as if the other columns were not there.
        others, filled = (given & ~in_panel).sum(), ~np.isnan(X)
        usual = (
            others * (1 - self.adapter.missing_share) / (4 if self.adapter.missing_share else 1.25)
        )
        cut = np.bincount(sample, (filled & ~in_panel).sum(axis=1) < min(PLENTY, usual)) > 0
        if cut.any():
            own, codes = cut[sample], np.flatnonzero(cut)
            known[cut] = in_panel[columns]
            values[cut], of_cut = self._read(X[own], in_panel, sample[own], panel, rule)
            for code, reason in zip(codes, of_cut, strict=True):
                reasons[code] = _NEEDS_ALL if self.adapter.needs_all else reason
        return values, known, reasons

    def _read(
        self, X: Floats, given: Mask, sample: Ints, panel: Array, rule: Rule
    ) -> tuple[Floats, list[str]]:
        """The ``given`` inputs may be too few to show each row's gain."""
        rows, gain = np.arange(len(X)), self.adapter.gain
        if gain is None or gain.shown_by(given, pd.Index(self.inputs).isin(panel)):
            return self.apply(X, rows, sample, panel, given)
        gains, error = gain.guessed(X)
        values, reasons = self.apply(X, rows, sample, panel, given, gains)
        if gain.is_off(X, len(values)):
            remedy = "" if given.all() else ", or give all the features"
            off = f"{UNLIKE}: the table's overall level differs; check its units{remedy}"
            return values, [reason or off for reason in reasons]
        # A call that one SD does not turn is less at risk from the gain than from the classifier.
        others = (self.apply(X, rows, sample, panel, given, gains + z * error)[0] for z in (-1, 1))
        return values, [
            reason or (_NEEDS_GAIN if open_ else "")
            for reason, open_ in zip(reasons, could_differ(rule, values, others), strict=True)
        ]
