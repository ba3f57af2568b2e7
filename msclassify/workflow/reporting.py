"""A result's report and figures. Nothing that draws is imported until one is asked for."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from msclassify.model import PeakFront
from msclassify.report.profiles import Profiles
from msclassify.store.spectra import SpectraStore
from msclassify.validation.design import Design
from msclassify.validation.held_out import HeldOut
from msclassify.workflow.material import Material
from msclassify.workflow.profiles import gather_profiles
from msclassify.workflow.quality import quality_table
from msclassify.workflow.run import Run

if TYPE_CHECKING:
    from msclassify.report.style import Drawings

_MOST_AVERAGED = 1000


def drawings_of_run(run: Run, summary: Mapping[str, Any]) -> "partial[Drawings]":
    """Read now what needs the stored spectra, which may be temporary, and leave the rest."""
    store, front, roster, profiles = run.material.data, run.survey.front, run.roster, None
    if isinstance(store, SpectraStore) and isinstance(front, PeakFront):
        design, sample = roster.design, roster.sample
        weight = (design.weights(design.stratified) / np.bincount(sample))[sample]
        profiles = gather_profiles(
            store, front, roster.rows, design.y[sample], summary["classes"], weight, _MOST_AVERAGED
        )
    return partial(_of_run, run, summary, profiles, quality_table(run.material, run.survey))


def drawings_of_cohort(
    material: Material, held: HeldOut, design: Design, summary: Mapping[str, Any]
) -> "partial[Drawings]":
    """The same for ``evaluate``."""
    return partial(_of_cohort, material, quality_table(material), held, design, summary)


def _of_run(
    run: Run, summary: Mapping[str, Any], profiles: Profiles | None, quality: pd.DataFrame | None
) -> "Drawings":
    from msclassify.workflow.discovery_figures import discovery_drawings

    return discovery_drawings(run, summary, profiles, quality)


def _of_cohort(
    material: Material,
    quality: pd.DataFrame | None,
    held: HeldOut,
    design: Design,
    summary: Mapping[str, Any],
) -> "Drawings":
    from msclassify.workflow.quality_figures import quality_drawings
    from msclassify.workflow.score_figures import score_drawings

    scores = score_drawings(held, design, summary, summary["positive"])
    return scores | quality_drawings(material, quality, None)
