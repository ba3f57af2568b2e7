"""What ``explore`` returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from msclassify.analyses.explore import summary as keys
from msclassify.arrays import Floats
from msclassify.core.clustering.tree import newick
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance
from msclassify.results.result import Result

if TYPE_CHECKING:
    from msclassify.report.style import Drawings


@dataclass(frozen=True, eq=False)
class ClusterPlots:
    """The numbers behind the plots, with a row a sample. The fields are the layout of results.h5.

    The dot products of ``directions`` are the similarities. ``linkage`` is the tree as scipy has
    it, with the ``support`` of each join. ``points`` lie on the principal axes. ``values`` has the
    features that are drawn, ``groups`` the classes and batches, and ``orders`` the trends' columns.
    """

    directions: Floats
    linkage: Floats
    support: Floats
    points: Floats
    axis_names: list[str]
    values: pd.DataFrame
    groups: pd.DataFrame
    orders: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class ExplorationResult(Result):
    """How a study's samples resemble each other.

    Attributes
    ----------
    summary
        The content of results.json.
    clusters, markers, trends
        The CSV files of those names.
    plots
        The numbers behind the report's plots, which ``figure`` draws.
    """

    summary: keys.ExplorationSummary
    clusters: pd.DataFrame
    markers: pd.DataFrame
    trends: pd.DataFrame
    plots: ClusterPlots

    kind: str = field(init=False)
    structure: keys.StructureName = field(init=False)
    reason: str = field(init=False)
    n_samples: int = field(init=False)
    n_clusters: int = field(init=False)
    silhouette: float | None = field(init=False)
    outliers: list[keys.Outlier] = field(init=False)
    variation: list[keys.ColumnShare] = field(init=False)
    excluded: list[Exclusion] = field(init=False)
    findings: list[Finding] = field(init=False)
    provenance: Provenance = field(init=False)

    def __post_init__(self) -> None:
        vars(self).update({**self.summary, **vars(self)})

    def __repr__(self) -> str:
        return f"<ExplorationResult: {self.n_samples} samples, n_clusters={self.n_clusters}>"

    @property
    def similarity(self) -> pd.DataFrame:
        """Samples by samples, from -1 to 1. It is computed when asked for, as it may be large."""
        names, directions = pd.Index(self.clusters["sample"]), self.plots.directions
        table = directions @ directions.T
        return pd.DataFrame(np.clip(table, -1, 1, out=table), names, names, copy=False)

    @property
    def newick(self) -> str:
        """The tree, as in tree.nwk."""
        return newick(self.plots.linkage, list(self.clusters["sample"]), self.plots.support)

    def _drawings(self) -> "Drawings":
        from msclassify.analyses.explore.figures import cluster_drawings  # It imports matplotlib.

        return cluster_drawings(self)
