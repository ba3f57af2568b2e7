"""What ``compare`` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from msclassify.analyses.compare.summary import ComparisonSummary
from msclassify.arrays import Floats, Ints
from msclassify.dataset.profiles import Profiles
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance
from msclassify.results.result import Result

if TYPE_CHECKING:
    from msclassify.report.style import Drawings

MOST_DRAWN = 12


@dataclass(frozen=True, eq=False)
class ComparisonPlots:
    """The numbers behind the plots. The fields are the layout of results.h5.

    ``values`` has a row for each subject and class, and the features that are drawn. ``y`` indexes
    the summary's ``class_sizes``, and ``subject`` is the same for the rows of a pair. ``width_da``
    is that of the top peaks. A trend has ``places``, and ``curves`` at the ``curve_doses``.
    """

    values: pd.DataFrame
    y: Ints
    subject: Ints
    width_da: Floats | None = None
    profiles: Profiles | None = None
    places: Floats | None = None
    curve_doses: Floats | None = None
    curves: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False, repr=False)
class ComparisonResult(Result):
    """Which features differ between classes, or follow a column.

    Attributes
    ----------
    summary
        The content of results.json.
    statistics
        A row for each feature, the smallest P first, as in statistics.csv.
    contrasts
        With three classes or more, each against the control, as in contrasts.csv. Else None.
    plots
        The numbers behind the report's plots, which ``figure`` draws.
    """

    summary: ComparisonSummary
    statistics: pd.DataFrame
    contrasts: pd.DataFrame | None
    plots: ComparisonPlots

    kind: str = field(init=False)
    headline: str = field(init=False)
    reason: str = field(init=False)
    confounded: bool = field(init=False)
    n_subjects: int = field(init=False)
    n_features: int = field(init=False)
    n_significant: int = field(init=False)
    excluded: list[Exclusion] = field(init=False)
    findings: list[Finding] = field(init=False)
    provenance: Provenance = field(init=False)

    def __post_init__(self) -> None:
        vars(self).update({**self.summary, **vars(self)})

    def __repr__(self) -> str:
        return f"<ComparisonResult: {self.headline}>"

    def _drawings(self) -> "Drawings":
        from msclassify.analyses.compare.figures import comparison_drawings  # It needs matplotlib.

        return comparison_drawings(self)
