"""results.json of ``compare``, key by key. docs/compare.md says what each means."""

from typing import Literal

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from msclassify.analyses.compare.linear_model import Term
from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance

LEVEL = 0.05
"""A feature differs if its q is no more than this."""


class Limits(TypedDict):
    """With its 95% interval."""

    estimate: float | None
    low: float | None
    high: float | None


class TopFeature(TypedDict):
    feature: str
    mz: float | None
    compared: str | None
    fold_change: Limits
    difference: Limits
    absent_in: str | None
    p: float
    q: float


class FittedCurve(TypedDict):
    feature: str
    ec50: Limits
    hill: float
    rises: bool
    explained: float


class TrendSummary(TypedDict):
    """``steps`` are the values in the order that was given, if one was. Dates count ``in_days``."""

    steps: list[str]
    in_days: bool
    lowest: str
    highest: str
    n_values: int
    dose_series: bool
    n_curves: int
    curves: list[FittedCurve]


class Moderation(TypedDict):
    """``prior_df`` is None if it is infinite. ``prior_variance`` is the median over features."""

    residual_df: int
    prior_df: float | None
    prior_variance: float


@with_config(ConfigDict(extra="forbid"))
class ComparisonSummary(TypedDict):
    kind: str
    headline: str
    reason: str
    confounded: bool
    compared: Literal["subjects", "spots"]
    label: str
    control: str | None
    class_sizes: dict[str, int]
    trend: TrendSummary | None
    n_samples: int
    n_subjects: int
    n_features: int
    n_significant: int
    test: Literal["t", "F"]
    terms: list[Term]
    moderation: Moderation
    top: list[TopFeature]
    unit: str
    design: list[Inference]
    steps: list[str]
    excluded: list[Exclusion]
    findings: list[Finding]
    provenance: Provenance
