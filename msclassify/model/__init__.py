"""Everything between a raw measurement and a class, frozen."""

import json
from dataclasses import dataclass
from typing import Any

from msclassify.arrays import Array
from msclassify.forms.rule import Rule
from msclassify.model.peaks import PeakFront
from msclassify.model.table import TableFront
from msclassify.record import Record

__all__ = ["Model", "PeakFront", "TableFront"]


@dataclass(frozen=True, eq=False)
class Model(Record, kind="model"):
    """``front`` makes features and ``rule`` classifies them. No sample is named.

    ``seen`` holds a short hash of each training measurement, so that none passes for new data.
    ``summary`` is JSON: the settings, and the figures that validation gave.
    """

    front: PeakFront | TableFront
    rule: Rule
    classes: Array
    positive: str | None
    method: str
    panel: Array
    verdict: str
    seen: Array
    summary: str

    @property
    def validation(self) -> dict[str, Any]:
        """``summary``, parsed."""
        return dict(json.loads(self.summary))

    def describe(self) -> dict[str, Any]:
        """The facts that ``inspect`` shows."""
        known = self.validation
        figures = {
            name: "{estimate:.3f} ({low:.3f} to {high:.3f})".format(**figure)
            for name, figure in (known["performance"] or {}).items()
            if figure and name in ("auc", "balanced_accuracy")
        }
        return {
            "input": "spectra" if isinstance(self.front, PeakFront) else "table",
            "classes": ", ".join(self.classes),
            "positive": self.positive or "none",
            "method": self.method,
            "panel": ", ".join(self.panel)
            if len(self.panel) <= 50
            else f"{len(self.panel):,} features",
            "verdict": self.verdict,
            "training samples": known["n_samples"],
            **figures,
        }
