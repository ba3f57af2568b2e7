"""The figures of a ``discover`` report."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from msclassify.report.performance import permutation_figure
from msclassify.report.profiles import Profiles
from msclassify.report.spectra import gel_figure, means_figure, steps_figure
from msclassify.report.style import Drawings
from msclassify.workflow.run import Run
from msclassify.workflow.score_figures import score_drawings


def discovery_drawings(run: Run, summary: Mapping[str, Any], profiles: Profiles | None) -> Drawings:
    """Every figure that applies to the run."""
    drawings = score_drawings(run.outcome.held, run.roster.design, summary, summary["positive"])
    if test := run.outcome.test:
        drawings["permutation"] = partial(permutation_figure, test.null, test.observed)
    if profiles:
        drawings["means"] = partial(means_figure, profiles, list(run.panel["mz"][:20]))
        drawings["gel"] = partial(gel_figure, profiles)
        drawings["steps"] = partial(steps_figure, profiles.stages)
    return drawings
