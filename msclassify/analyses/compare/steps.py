"""A study's features, tested one by one in a linear model."""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from msclassify import progress
from msclassify.analyses.compare.dose_response import Curve, DoseSeries
from msclassify.analyses.compare.gaps import absence_p, lacking
from msclassify.analyses.compare.linear_model import LinearModel, linear_model
from msclassify.analyses.compare.moderated import ModeratedFit
from msclassify.analyses.compare.question import Question
from msclassify.analyses.compare.scale import Scale
from msclassify.analyses.compare.sporadic import Sporadic
from msclassify.analyses.compare.summary import LEVEL
from msclassify.analyses.compare.units import Units, find_units, typed_places
from msclassify.analyses.scoring.controls import Controls
from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.file import Config
from msclassify.core.clustering.association import rank_correlations
from msclassify.dataset import Dataset, FeatureStore
from msclassify.dataset.restatements import without_restatements
from msclassify.design.classes import per_sample
from msclassify.design.design import Design
from msclassify.design.rules import DesignRules

MOST_CURVES = 500
"""Curves are tried for this many features at most, the clearest first."""


@dataclass(frozen=True, eq=False)
class Compared:
    """``subjects`` is the design that says who they are, even where the ``units`` are spots."""

    data: Dataset
    question: Question
    config: Config
    units: Units
    subjects: Design
    store: FeatureStore
    scale: Scale

    @classmethod
    def of(cls, data: Dataset, question: Question, config: Config) -> "Compared":
        """Measure the samples that take part. No class has a say in the features."""
        if not question.trend:
            labels = DesignRules(question.stated).labels(data.sheet)
            data = without_restatements(data, labels.label, labels.discovery & data.usable)
        units, subjects = find_units(data, question, config.microarray)
        config = data.settled(config)
        if config.microarray.max_missing is None:  # Gaps do no harm here, and may be the finding.
            config = replace(config, microarray=replace(config.microarray, max_missing=1.0))
        store = data.measure(data.preprocessor(units.design.rows, config), config)
        if not (question.stated.group or units.are_spots):
            units = units.with_look_alikes(data, store.values)
        return cls(
            data, question, config, units, subjects, store, Scale.of(data, store, question.log_base)
        )

    @cached_property
    def X(self) -> Floats:
        """Units by features. NaN where a unit has no measured value."""
        return self.units.means(self.data.unfilled(self.store))

    @cached_property
    def gaps(self) -> Mask:
        """Those of ``X``."""
        return np.isnan(self.X)

    @cached_property
    def control(self) -> int | None:
        """The class that the others are set against. A trend has none."""
        return None if self.units.along else self.question.control_of(self.units.design.labels)

    @cached_property
    def controls(self) -> Controls:
        """What carries no biology, and so must not go with the classes."""
        return Controls.of(self.store.marks, self.units.design)

    @cached_property
    def model(self) -> LinearModel:
        """What is tested, and what is allowed for."""
        return linear_model(self.units, self.control, self.question, self.data.sheet)

    @cached_property
    def fit(self) -> ModeratedFit:
        """Of all features."""
        model = self.model
        return ModeratedFit.of(self.X, model.tested, model.nuisance, self.scale.compression(self.X))

    @cached_property
    def sporadic(self) -> Sporadic:
        """The peaks that come and go. It is for classes: no trend rests on one step."""
        absent = self.scale.absent(self.X)
        return Sporadic.of(self.X, absent, self.units.level, self.model.nuisance, self.fit)

    @cached_property
    def compared(self) -> list[str]:
        """The classes of the tested columns."""
        classes = self.units.design.labels.classes
        return [] if self.control is None else list(np.delete(classes, self.control))

    @cached_property
    def contrasts(self) -> list[pd.DataFrame]:
        """For each tested column, a row a feature."""
        fit, features, tables = self.fit, self.store.table.features, []
        tested = self.model.tested.T @ ~self.gaps / (~self.gaps).sum(axis=0)
        baseline = np.nanmean(self.X, axis=0) - np.nansum(tested * fit.effects, axis=0)
        parts = zip(fit.effects, *fit.intervals(), *fit.t_test(), strict=True)
        for number, (effect, low, high, t, p) in enumerate(parts):
            among = np.unique(self.units.level)
            if self.control is not None:
                among = np.array([self.control, number + (number >= self.control)])
                p = np.maximum(p, self.sporadic.least_p(among))
            p = np.nan_to_num(np.where(np.isnan(p), self._absence_p(among), p), nan=1)
            folds = self.scale.fold_change(baseline + effect / 2, np.array([effect, low, high]))
            table = {
                "feature": features.index.to_numpy(dtype=object),
                "mz": features["mz"].to_numpy(dtype=float) if "mz" in features else np.nan,
                **({"compared": self.compared[number]} if self.compared else {}),
                **dict(zip(("fold_change", "fold_low", "fold_high"), folds, strict=True)),
                **{"difference": effect, "difference_low": low, "difference_high": high},
                **{"t": t, "p": p, "q": false_discovery_control(p)},
                **(self._about_gaps(among) if self.gaps.any() else {}),
            }
            tables.append(pd.DataFrame(table))
        return tables

    def _absence_p(self, among: Ints) -> Floats:
        model = self.model
        return absence_p(self.gaps, self.units.level, among, model.tested, model.nuisance)

    def _about_gaps(self, among: Ints) -> dict[str, Array]:
        """In how many units of these levels each feature was measured, and which have none."""
        level, names = self.units.level, self.level_names[among]
        empty = lacking(self.gaps, level)[among].T
        return {
            "n_measured": (~self.gaps[np.isin(level, among)]).sum(axis=0),
            "absent_in": np.array([", ".join(names[row]) for row in empty], dtype=object),
        }

    @cached_property
    def level_names(self) -> Array:
        """The classes, or the trend's values as the sheet has them."""
        along, design = self.units.along, self.units.design
        if along is None:
            return design.labels.classes
        text = per_sample(self.data.sheet, self.units.column, along.steps)[design.rows]
        return np.asarray(typed_places(along.places[design.sample], text))

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """A row a feature, the smallest P first. The index is the feature's column in ``X``."""
        table = self.contrasts[0].copy() if len(self.contrasts) == 1 else self._of_several()
        if self.units.along:
            table["correlation"] = self._correlations()
            curves = {column: asdict(curve) for column, curve in self.curves.items()}
            names = [field.name for field in fields(Curve)]
            table[names] = pd.DataFrame(curves.values(), list(curves), names, dtype=float)
        features = self.store.table.features
        for name in features.columns.intersection(["family", "replicate_cv", "qc_cv", "in_blank"]):
            table[name] = features[name].to_numpy()
        strength = table["t" if "t" in table else "f"].abs()
        return table.iloc[np.lexsort((-strength, table["p"]))]

    def _of_several(self) -> pd.DataFrame:
        """The F test, with the fold change of the positive class, or else of the furthest."""
        labels, columns = self.units.design.labels, np.arange(self.X.shape[1])
        shown = np.nan_to_num(np.abs(self.fit.effects), nan=np.inf).argmax(axis=0)
        if labels.positive is not None:
            shown[:] = self.compared.index(labels.classes[labels.positive])
        table = pd.concat(self.contrasts).iloc[shown * len(columns) + columns]
        f, p = self.fit.f_test()
        every = np.arange(len(labels.classes))
        # Where a class lacks the feature and the others have values to compare, two tests are made.
        tests = np.array([np.maximum(p, self.sporadic.least_p(every)), self._absence_p(every)])
        p = np.fmin(np.fmin.reduce(tests) * (~np.isnan(tests)).sum(axis=0), 1)
        table = table.assign(**self._about_gaps(every) if self.gaps.any() else {})
        return table.rename(columns={"t": "f"}).assign(f=f, p=p, q=false_discovery_control(p))

    def _correlations(self) -> Floats:
        """Spearman's with the trend, over the units in which each feature was measured."""
        if not self.gaps.any():
            return rank_correlations(self.X, self.units.places)[0]
        places = np.where(self.gaps, np.nan, self.units.places[:, None])
        ours, theirs = (pd.DataFrame(each).rank() for each in (self.X, places))
        return np.asarray(ours.corrwith(theirs))

    @property
    def held_back(self) -> pd.Index:
        """The features whose P was raised, as sporadic peaks might have given the same."""
        plain = self.fit.t_test()[1][0] if len(self.contrasts) == 1 else self.fit.f_test()[1]
        raised = self.statistics["p"].sort_index() > plain
        return self.store.table.features.index[raised & ~self.gaps.any(axis=0)]

    @cached_property
    def series(self) -> DoseSeries | None:
        """The trend as doses, if it can be."""
        if not (along := self.units.along) or along.steps or along.in_days:
            return None
        series = DoseSeries(self.units.places, self.model.nuisance, self.scale.log_base)
        return series if series.possible else None

    @cached_property
    def curves(self) -> dict[int, Curve]:
        """By column of ``X``, for the features that follow the dose and support one."""
        if self.series is None:
            return {}
        tried = self.contrasts[0].query(f"q <= {LEVEL}").nsmallest(MOST_CURVES, "p").index
        tried = progress.track(tried, "Fitting curves", len(tried))
        found = {column: self.series.of_measured(self.X[:, column]) for column in tried}
        return {column: curve for column, curve in found.items() if curve}
