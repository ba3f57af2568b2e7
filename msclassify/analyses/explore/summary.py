"""results.json of ``explore``, key by key. docs/explore.md says what each means."""

from typing import Literal

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance
from msclassify.results.summary import as_json_data

StructureName = Literal["clusters", "batches", "none"]


class CountScore(TypedDict):
    """The mean silhouette with this many clusters, and its mean and range without any."""

    clusters: int
    silhouette: float
    chance: float
    chance_low: float
    chance_high: float


class StructureTest(TypedDict):
    p: float
    n_samples: int
    suggested: int
    by_count: list[CountScore]


class Marker(TypedDict):
    feature: str
    auc: float
    difference: float


class ClusterSummary(TypedDict):
    """``classes`` counts its samples by class."""

    cluster: int
    size: int
    silhouette: float | None
    typical: str
    classes: dict[str, int]
    markers: list[Marker]


class Outlier(TypedDict):
    sample: str
    remoteness: float


class ColumnShare(TypedDict):
    """``groups`` is None for a column that is taken as a scale."""

    column: str
    is_batch: bool
    n_samples: int
    groups: int | None
    variation: float
    clusters: float | None


class FeatureTrend(TypedDict):
    feature: str
    correlation: float
    q: float


class Trend(TypedDict):
    """``steps`` are the values in the order that was given, if one was. Dates count ``in_days``."""

    column: str
    steps: list[str]
    in_days: bool
    n_samples: int
    n_significant: int
    strongest: list[FeatureTrend]


class NearIdentical(TypedDict):
    """``groups`` gives each representative that stands for others, with those others."""

    similarity: float
    n_representatives: int
    groups: dict[str, list[str]]


@with_config(ConfigDict(extra="forbid"))
class ExplorationSummary(TypedDict):
    kind: str
    structure: StructureName
    reason: str
    method: str
    n_samples: int
    n_features: int
    n_clusters: int
    silhouette: float | None
    structure_test: StructureTest
    clusters: list[ClusterSummary]
    outliers: list[Outlier]
    variation: list[ColumnShare]
    trends: list[Trend]
    design: list[Inference]
    replicate_similarity: float | None
    near_identical: NearIdentical | None
    unit: str
    steps: list[str]
    excluded: list[Exclusion]
    findings: list[Finding]
    provenance: Provenance


def as_summary(value: object) -> ExplorationSummary:
    """``value`` as JSON data. pydantic raises a ``ValueError`` unless it has just this shape."""
    return TypeAdapter(ExplorationSummary).validate_python(as_json_data(value), strict=True)
