"""All that one ``discover`` found, and the tables made from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from msclassify.analyses.discover.panel_marks import panel_marks
from msclassify.analyses.discover.setup import Setup
from msclassify.analyses.scoring.controls import Controls
from msclassify.arrays import Ints, Mask, means_by
from msclassify.dataset import FeatureStore
from msclassify.design.design import Design
from msclassify.model import Preprocessor
from msclassify.parallel import Workers
from msclassify.results.calls import calls_frame
from msclassify.validation.error_estimators import OPTIMISTIC, ErrorEstimates
from msclassify.validation.nested import Fold, held_out
from msclassify.validation.outcome import Outcome, validate
from msclassify.validation.sites import across_sites, site_splits
from msclassify.validation.small_sample import small_sample_study
from msclassify.validation.stability import selections
from msclassify.validation.univariate import univariate_statistics


@dataclass(frozen=True, eq=False)
class ValidatedStudy:
    """``extras`` are the optional analyses, by their keys in results.json."""

    setup: Setup
    outcome: Outcome
    store: FeatureStore
    controls: Controls
    extras: dict[str, Any]

    @classmethod
    def of(cls, setup: Setup, workers: Workers) -> "ValidatedStudy":
        """Validate, and measure every sample as the final model does."""
        analysis, settings, training = setup.analysis, setup.config.discover, setup.training
        sites = site_splits(training.codes, settings.seed) if settings.per_batch else []
        outcome = validate(
            analysis,
            settings,
            workers,
            training.order,
            setup.blind_rows,
            training.traits.confounders,
            training.look_alikes.broad,
            setup.blind.codes if setup.blind else None,
        )
        analysis = replace(analysis, procedure=analysis.procedure.with_profile(False))
        estimate = ErrorEstimates(analysis, settings, workers)
        estimates = [
            {"estimator": name, "error": estimate(name), "optimistic": name in OPTIMISTIC}
            for name in settings.estimators
        ]
        extras = {
            "per_batch": across_sites(analysis, sites, training.batches.names, workers)
            if sites
            else None,
            "error_estimates": estimates or None,
            "small_sample": small_sample_study(outcome, settings, workers)
            if settings.small_sample
            else None,
        }
        preprocessor = cast(Preprocessor, outcome.features.preprocessor)
        store = setup.data.measure(preprocessor, setup.config)
        if "family" in (learned := outcome.features.columns):
            store.table.features["family"] = learned["family"].to_numpy()
        controls = Controls.of(store.marks, training)
        return cls(setup, outcome.confounded_by(controls.flaw), store, controls, extras)

    @cached_property
    def family(self) -> Ints:
        """A code for each final feature. One that has no m/z is a family of its own."""
        columns = self.outcome.features.columns
        return np.asarray(pd.factorize(columns["family"] if "mz" in columns else columns.index)[0])

    @cached_property
    def selected(self) -> Mask:
        """Outer folds by families: which had an ion in each fold's panel."""
        ions = selections(
            [fold.panel for fold in self.outcome.folds], self.outcome.features.columns
        )
        return np.asarray(means_by(ions.T.astype(float), self.family).T > 0)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Every feature on its own, and how often folds selected it."""
        settings, features = self.setup.config.discover, self.store.table.features
        preprocessor = self.store.preprocessor
        table = univariate_statistics(
            self.outcome.features.train,
            self.setup.training.codes,
            self.setup.labels.positive,
            preprocessor.log_base,
            settings.multiplicity,
            settings.seed,
            preprocessor.offsets,
        )
        table.insert(0, "frequency", self.selected.mean(axis=0)[self.family])
        if "mz" in features:
            table.insert(0, "mz", features["mz"].to_numpy())
        if "gene" in features:
            table.insert(0, "gene", features["gene"].astype(str).to_numpy())
        table.insert(0, "feature", preprocessor.names)
        for name in features.columns.intersection(["replicate_cv", "qc_cv", "in_blank", "family"]):
            table[name] = features[name].to_numpy()
        return table

    @cached_property
    def panel_marks(self) -> pd.DataFrame:
        """What panel.csv says of each feature beside its statistics."""
        log_base = self.store.preprocessor.log_base
        return panel_marks(self.setup, self.outcome, self.statistics, log_base)

    @property
    def columns(self) -> Ints:
        """The final panel's columns, in the order of the report."""
        return np.asarray(self.panel_marks.index, dtype=np.intp)

    @cached_property
    def panel(self) -> pd.DataFrame:
        """The statistics of the final panel."""
        return self.statistics.iloc[self.columns].join(self.panel_marks).reset_index(drop=True)

    @property
    def blind_folds(self) -> list[Fold]:
        """The blind set's scores, if there is one."""
        return [] if self.outcome.blind is None else [self.outcome.blind]

    @property
    def held_out(self) -> pd.DataFrame:
        """Every out-of-fold prediction, with how much it counts in the estimates."""
        held, design = self.outcome.panel.held, self.setup.training.codes
        status = np.concatenate([fold.status for fold in self.outcome.folds])
        frame = calls_frame(
            self.setup.training.names[held.row],
            design.classes,
            held.probabilities,
            held.calls,
            status,
        )
        frame.insert(1, "class", design.classes[design.y[held.row]])
        _, sample, times = np.unique(held.row, return_inverse=True, return_counts=True)
        return frame.assign(
            repeat=held.repeat,
            split=held.fold,
            weight=(design.take(held.samples).weights(design.stratified) / times)[sample],
            stratum=design.batch[held.row] * design.stratified,
            share=design.share[held.row],
        )

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each sample's held-out prediction, averaged over the repeats."""
        parts = [_predictions(self.setup.training, self.outcome.folds, "validation")]
        if self.setup.blind is not None:
            parts.append(_predictions(self.setup.blind, self.blind_folds, "test"))
        return pd.concat(parts, ignore_index=True)


def _predictions(samples: Design, folds: list[Fold], name: str) -> pd.DataFrame:
    held, design = held_out(folds), samples.codes
    status = np.concatenate([fold.status for fold in folds])
    declined = held.mean((status != "ok")[:, None].astype(float))[:, 0]
    reasons = dict(zip(held.row[status != "ok"], status[status != "ok"], strict=True))
    usual = [
        reasons[row] if share > 0.5 else "ok"
        for row, share in zip(held.samples, declined, strict=True)
    ]
    shares, probabilities, y = (
        held.call_shares(),
        held.mean(held.probabilities),
        design.y[held.samples],
    )
    calls = (shares + 1e-6 * probabilities).argmax(axis=1)
    frame = calls_frame(samples.names[held.samples], design.classes, probabilities, calls, usual)
    frame.insert(1, "class", design.classes[y])
    frame = frame.assign(misclassified=1 - shares[np.arange(len(y)), y], set=name)
    return frame.join(samples.identities().iloc[held.samples].reset_index(drop=True))
