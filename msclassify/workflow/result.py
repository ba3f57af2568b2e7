"""What ``discover`` returns and writes."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.config.file import Config
from msclassify.io.spreadsheet import write_csv
from msclassify.model import Model
from msclassify.table import FeatureTable
from msclassify.workflow.predict import Predictor, short_hashes
from msclassify.workflow.run import Run
from msclassify.workflow.summary import summarize

_KEPT_IN_MODEL = ("reason", "permutation_p", "n_samples", "performance", "prevalence", "provenance")


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """``summary`` is the content of results.json. Its keys can be read as attributes too."""

    summary: dict[str, Any]
    predictions: pd.DataFrame

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("summary", ()):
            return self.summary[name]
        raise AttributeError(f"the result has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.method}, {self.n_samples} samples>"

    def write(self, folder: Path) -> None:
        """Write results.json and the tables into a folder that is being staged."""
        text = json.dumps(self.summary, indent=1, ensure_ascii=False)
        (folder / "results.json").write_text(text + "\n", encoding="utf-8")
        write_csv(folder / "predictions.csv", self.predictions)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Scores):
    """With the panel, every feature's statistics, the feature table and the model."""

    panel: pd.DataFrame
    statistics: pd.DataFrame
    table: FeatureTable
    model: Predictor
    config: Config

    @classmethod
    def of(cls, run: Run) -> "Result":
        summary = summarize(run)
        kept = json.loads(json.dumps({key: summary[key] for key in _KEPT_IN_MODEL}))
        del kept["provenance"]["settings"]["discover"]["test"]  # it could name a sample
        model = Model(
            run.survey.front,
            run.outcome.trained.rule,
            run.roster.design.classes,
            summary["positive"],
            summary["method"],
            run.panel["feature"].to_numpy(dtype=object),
            summary["verdict"],
            np.unique(short_hashes(run.material.content[run.roster.rows])),
            json.dumps(kept),
        )
        return cls(
            summary,
            run.predictions,
            run.panel,
            run.statistics,
            run.survey.table,
            Predictor(model),
            run.config,
        )

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_csv(folder / "panel.csv", self.panel)
        write_csv(folder / "statistics.csv", self.statistics)
        (folder / "config.toml").write_text(self.config.as_toml(), encoding="utf-8")
        self.model.save(folder / "model.h5")
