"""What ``discover`` returns and writes."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from msclassify.config.file import Config
from msclassify.errors import InputError
from msclassify.io.spreadsheet import write_csv
from msclassify.model import Model
from msclassify.table import FeatureTable
from msclassify.workflow.predict import Predictor, short_hashes
from msclassify.workflow.reporting import drawings_of_run
from msclassify.workflow.run import Run
from msclassify.workflow.summary import summarize

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from msclassify.report.style import Drawings

_KEPT_IN_MODEL = ("reason", "permutation_p", "n_samples", "performance", "prevalence", "provenance")


@dataclass(frozen=True, eq=False, repr=False)
class Scores:
    """``summary`` is the content of results.json. Its keys can be read as attributes too."""

    summary: dict[str, Any]
    predictions: pd.DataFrame
    _gather: Callable[[], "Drawings"] = field(default=dict, kw_only=True)
    _page: ClassVar[str] = "evaluate"

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("summary", ()):
            return self.summary[name]
        raise AttributeError(f"the result has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.method}, {self.n_samples} samples>"

    @cached_property
    def _drawings(self) -> "Drawings":
        return self._gather()

    @property
    def figures(self) -> list[str]:
        """The names of the report's figures."""
        return list(self._drawings)

    def figure(self, name: str) -> "Figure":
        """Draw one of ``figures`` as a matplotlib figure."""
        if name not in self._drawings:
            raise InputError(f"there is no figure {name!r}; this result has {self.figures}")
        return self._drawings[name]()

    def write_report(self, folder: Path) -> None:
        """Write report.html and its figures into a folder that is being staged."""
        from msclassify.report.page import write_report

        write_report(folder, self._page, self.summary, self._drawings)

    def write(self, folder: Path) -> None:
        """Write results.json and the tables into a folder that is being staged."""
        text = json.dumps(self.summary, indent=1, ensure_ascii=False)
        (folder / "results.json").write_text(text + "\n", encoding="utf-8")
        write_csv(folder / "predictions.csv", self.predictions)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Scores):
    """With the panel, every feature's statistics, the feature table and the model.

    ``held_out`` has a row for each time that a sample was held out, with its repeat and split.
    """

    panel: pd.DataFrame
    statistics: pd.DataFrame
    table: FeatureTable
    model: Predictor
    config: Config
    held_out: pd.DataFrame
    _page: ClassVar[str] = "discover"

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
            run.held_out,
            _gather=drawings_of_run(run, summary),
        )

    def write(self, folder: Path) -> None:
        super().write(folder)
        write_csv(folder / "panel.csv", self.panel)
        write_csv(folder / "statistics.csv", self.statistics)
        (folder / "config.toml").write_text(self.config.as_toml(), encoding="utf-8")
        self.model.save(folder / "model.h5")
