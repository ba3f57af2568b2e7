"""The negative controls of a cohort, and what they mean for its result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from msclassify.design.design import Design
from msclassify.finding import Finding
from msclassify.preprocessing.run_marks import LIGHTEST_ION_MZ, RunMarks
from msclassify.results.findings import finding
from msclassify.results.plots import ControlValues
from msclassify.validation.controls import Control, below_ions_control, calibration_control

WHAT = {
    "calibration": "mass calibration error",
    "below_ions": f"signal below m/z {LIGHTEST_ION_MZ:g}",
}


@dataclass(frozen=True, eq=False)
class Controls:
    """Those that the measurements of ``samples`` allow."""

    samples: Design
    each: list[Control]

    @classmethod
    def of(cls, marks: RunMarks, samples: Design) -> "Controls":
        """``marks`` has a row for each measurement of the dataset."""
        errors, shapes = (
            pd.DataFrame(values[samples.rows]).groupby(samples.sample).mean().to_numpy(float)
            for values in (marks.mass_errors, marks.below_ions)
        )
        design = samples.codes
        found = (calibration_control(errors, design), below_ions_control(shapes, design))
        return cls(samples, [one for one in found if one])

    @property
    def flaw(self) -> str:
        """Why the cohort is confounded; or "" if it is not, or the lab vouches for its run."""
        one = next((one for one in self.each if one.separates), None)
        if one is None or self.samples.vouched:
            return ""
        return (
            f"The {WHAT[one.name]} carries no biology, yet it tells the classes apart (AUC "
            f"{one.auc:.2f}). So they were not measured alike, and any difference may come from "
            "the run. Measure them together in random order, or vouch for the run with --order "
            "none."
        )

    @property
    def summary(self) -> list[dict[str, Any]]:
        """As results.json holds them."""
        return [{k: v for k, v in vars(one).items() if k != "values"} for one in self.each]

    @property
    def plots(self) -> dict[str, ControlValues]:
        """By the controls' names."""
        design = self.samples.codes
        y = design.y[design.first]
        return {one.name: ControlValues(one.values, y) for one in self.each}

    def findings(self, reason: str) -> Iterator[Finding]:
        """A clear difference, unless it is the ``reason`` for the verdict already."""
        for one in self.each:
            if one.differs and WHAT[one.name] not in reason:
                yield finding(
                    "negative_control",
                    f"The {WHAT[one.name]} differs by class (AUC {one.auc:.2f}, P = {one.p:.1g}), "
                    "though it carries no biology. The classes may have been measured in different "
                    "runs, and part of the accuracy may come from that.",
                )
