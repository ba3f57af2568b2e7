"""A model as model.h5 holds it, and its features for new spectra or a new table."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, means_by
from msclassify.core.forms.class_profiles import ClassProfiles
from msclassify.core.forms.resemblance import Resemblance
from msclassify.core.forms.rule import Rule, either
from msclassify.errors import InputError
from msclassify.model.missing_features import completed
from msclassify.model.peaks import PeakPreprocessor
from msclassify.model.table import TablePreprocessor
from msclassify.phrases import feature_label
from msclassify.preprocessing.cohort import Measured
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import ProcessedSpectra
from msclassify.record import ADDED, Record, fingerprint

Preprocessor: TypeAlias = PeakPreprocessor | TablePreprocessor
_OWN_PEAKS = "give the raw spectra, or process them with --peaks-from MODEL"


@dataclass(frozen=True, eq=False)
class FrozenModel(Record, kind="model"):
    """``preprocessor`` makes features and ``rule`` classifies them. No sample is named.

    ``seen`` holds a short hash of each training measurement, so that none passes for new data.
    ``summary`` is JSON: the settings, and the estimates from validation. A model that was found
    from a table of msclassify's own keeps in ``table_peaks`` how spectra became that table. One
    that is adapted to another site has the number of local samples in ``adapted_on``.
    ``class_sizes`` counts the training samples of each class. ``rules`` is JSON too: the study's
    ``DesignRules``.
    """

    preprocessor: Preprocessor = field(metadata={"stored_as": "front"})
    rule: Rule
    classes: Array
    positive: str | None
    method: str
    panel: Array
    verdict: str
    seen: Array
    summary: str
    table_peaks: PeakPreprocessor | None = None
    class_sizes: Ints | None = field(default=None, metadata=ADDED)
    adapted_on: int | None = field(default=None, metadata=ADDED)
    rules: str | None = field(default=None, metadata=ADDED)
    resemblance: Resemblance | None = field(default=None, metadata=ADDED)
    class_profiles: ClassProfiles | None = field(default=None, metadata=ADDED)

    @property
    def label(self) -> str:
        """The column that it predicts."""
        return str(self.validation["provenance"]["settings"]["discover"]["label"])

    @property
    def validation(self) -> dict[str, Any]:
        """``summary``, parsed."""
        return dict(json.loads(self.summary))

    @property
    def peaks(self) -> PeakPreprocessor | None:
        """How the model measures raw spectra, if it can."""
        own = self.preprocessor
        return own if isinstance(own, PeakPreprocessor) else self.table_peaks

    @property
    def inputs(self) -> Array | None:
        """The names of the features that it reads from a table, if it was found from one."""
        own = self.preprocessor
        return own.inputs if isinstance(own, TablePreprocessor) else None

    def on_spectra(
        self, instrument: Instrument, spectra: ProcessedSpectra, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        """For each distinct ``sample`` code, its features and any reason to make no call."""
        if (peaks := self.peaks) is None:
            raise InputError("the model was made from a table", "give it a table like that one")
        if not peaks.reads(instrument):
            raise InputError(
                "these spectra were processed for another study", "give the raw spectra"
            )
        return self.on_measured(*peaks.measure(spectra, rows, sample))

    def on_measured(self, measured: Measured, sample: Ints) -> tuple[Floats, list[str]]:
        """The same for spectra that ``peaks`` has measured."""
        assert self.peaks is not None
        own, cohort = self.preprocessor, self.peaks.cohort
        reasons = cohort.no_call_reasons(measured, sample)
        if isinstance(own, PeakPreprocessor):
            X, usual = cohort.merge(measured.X, sample), cohort.usual
        else:
            each = np.arange(len(sample))
            values = own.arrange(cohort.merge(measured.X, each), cohort.names, self.panel)
            X, of_table = own.apply(values, each, sample, self.panel)
            X[np.isnan(means_by(values[:, own.adapter.kept[own.chosen]], sample))] = np.nan
            usual = np.array([own.usual.centre, own.usual.scale])[:, own.chosen]
            reasons = either(reasons, of_table)
        whole, uncovered = completed(X, own.names, self.panel, self.rule, usual)
        return self._judged(whole, X, sample, either(uncovered, reasons))

    def _judged(
        self, X: Floats, measured: Floats, sample: Ints, reasons: list[str]
    ) -> tuple[Floats, list[str]]:
        """Decline those that resemble no class. ``measured`` has NaN where ``X`` is made up."""
        if self.resemblance is None:
            return X, reasons
        counts, calls = np.unique(sample, return_counts=True)[1], self.rule.decide(X)[1]
        return X, either(reasons, self.resemblance.reasons(measured, counts, calls))

    def on_table(
        self, X: Floats, names: Sequence[str], made_by: Collection[str], rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        """The same for a table. ``made_by`` has the fingerprints of the preprocessors behind it."""
        own, peaks = self.preprocessor, self.peaks
        if fingerprint(own) in made_by and set(own.names) <= set(names):
            X = means_by(X[rows][:, pd.Index(names).get_indexer(own.names)], sample)
            return self._judged(X, X, sample, [""] * len(X))
        if isinstance(own, PeakPreprocessor):
            raise InputError(
                "the model was made from raw spectra, and this table is not on its peak list",
                _OWN_PEAKS,
                option="peaks_from",
            )
        if made_by and own.adapter.scale != "finished":
            raise InputError("this feature store is already transformed", "give the original table")
        if made_by and peaks and not set(self.panel) <= set(names):
            raise InputError(
                "this table has a peak list of its own", _OWN_PEAKS, option="peaks_from"
            )
        X, known, reasons = own.read(X, names, rows, sample, self.panel, self.rule)
        return self._judged(X, np.where(known, X, np.nan), sample, reasons)

    def describe(self) -> dict[str, Any]:
        """The facts that ``inspect`` shows."""
        known = self.validation
        estimates = {
            name: "{estimate:.3f} ({low:.3f} to {high:.3f})".format(**figure)
            for name, figure in (known["performance"] or {}).items()
            if figure and name in ("auc", "balanced_accuracy")
        }
        takes = ["spectra"] * (self.peaks is not None) + ["table"] * (self.inputs is not None)
        return {
            "input": " or ".join(takes),
            "classes": ", ".join(self.classes),
            "positive": self.positive or "none",
            "method": self.method,
            "panel": ", ".join(map(feature_label, self.panel))
            if len(self.panel) <= 50
            else f"{len(self.panel):,} features",
            "verdict": self.verdict,
            "training samples": known["n_samples"],
            **estimates,
            **({"adapted on": f"{self.adapted_on} local samples"} if self.adapted_on else {}),
        }
