"""All that one ``discover`` found, and the tables made from it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Ints, Mask
from msclassify.config.file import Config
from msclassify.model import PeakFront
from msclassify.validation.nested import Fold, held_out, panel_of
from msclassify.validation.outcome import Outcome
from msclassify.validation.stability import selections
from msclassify.validation.univariate import univariate_statistics
from msclassify.workflow.calls import calls_frame
from msclassify.workflow.labels import Labels
from msclassify.workflow.material import Material
from msclassify.workflow.roster import Roster
from msclassify.workflow.survey import Survey


@dataclass(frozen=True, eq=False)
class Run:
    """``roster`` holds the samples that were learned from, ``blind`` those of ``--test``.

    ``extras`` are the optional analyses, by their keys in results.json.
    """

    config: Config
    material: Material
    labels: Labels
    roster: Roster
    blind: Roster | None
    outcome: Outcome
    survey: Survey
    extras: dict[str, Any]

    @cached_property
    def selected(self) -> Mask:
        """Outer folds by final features: which were in each fold's panel."""
        return selections(
            [fold.panel for fold in self.outcome.folds], self.outcome.features.columns
        )

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Every feature on its own, and how often folds selected it."""
        settings, features = self.config.discover, self.survey.table.features
        front = self.survey.front
        table = univariate_statistics(
            self.outcome.features.train,
            self.roster.design,
            self.labels.positive,
            front.log_base,
            settings.multiplicity,
            settings.seed,
            front.cohort.offsets if isinstance(front, PeakFront) else 0.0,
        )
        table.insert(0, "frequency", self.selected.mean(axis=0))
        if "mz" in features:
            table.insert(0, "mz", features["mz"].to_numpy())
        table.insert(0, "feature", front.names)
        for name in features.columns.intersection(["replicate_cv", "qc_cv", "in_blank"]):
            table[name] = features[name].to_numpy()
        return table

    @cached_property
    def columns(self) -> Ints:
        """The final panel's columns, most often selected first."""
        columns = panel_of(self.outcome.trained.rule, self.outcome.features)
        rows = self.statistics.iloc[columns]
        return columns[np.lexsort((rows["p"], -rows["frequency"]))]

    @property
    def panel(self) -> pd.DataFrame:
        """The statistics of the final panel."""
        return self.statistics.iloc[self.columns].reset_index(drop=True)

    @cached_property
    def blind_folds(self) -> list[Fold]:
        """The blind set's scores, with rows numbered as in its own roster."""
        if (fold := self.outcome.blind) is None:
            return []
        return [replace(fold, split=replace(fold.split, test=np.arange(len(fold.split.test))))]

    @property
    def held_out(self) -> pd.DataFrame:
        """Every out-of-fold prediction."""
        held, design = self.outcome.held, self.roster.design
        status = np.concatenate([fold.status for fold in self.outcome.folds])
        frame = calls_frame(
            self.roster.names[held.row], design.classes, held.probabilities, held.calls, status
        )
        frame.insert(1, "class", design.classes[design.y[held.row]])
        return frame.assign(repeat=held.repeat, split=held.fold)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """Each sample's held-out prediction, averaged over the repeats."""
        parts = [_predictions(self.roster, self.outcome.folds, "validation")]
        if self.blind is not None:
            parts.append(_predictions(self.blind, self.blind_folds, "test"))
        return pd.concat(parts, ignore_index=True)


def _predictions(roster: Roster, folds: list[Fold], name: str) -> pd.DataFrame:
    held, design = held_out(folds), roster.design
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
    frame = calls_frame(roster.names[held.samples], design.classes, probabilities, calls, usual)
    frame.insert(1, "class", design.classes[y])
    return frame.assign(misclassified=1 - shares[np.arange(len(y)), y], set=name)
