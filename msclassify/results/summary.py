"""The keys that the results.json of several jobs share. docs/python.md says what each means."""

import json
from functools import cache
from typing import Any, Literal, NotRequired, TypeVar, cast

from pydantic import TypeAdapter
from typing_extensions import TypedDict

from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance

S = TypeVar("S")
VerdictName = Literal["supported", "not_supported", "confounded", "untested"]


class Estimate(TypedDict):
    """With its 95% interval."""

    estimate: float
    low: float
    high: float


class Headline(TypedDict):
    auc: Estimate | None
    balanced_accuracy: Estimate


class ClassRates(TypedDict, total=False):
    """One class against the rest."""

    sensitivity: Estimate
    specificity: Estimate
    ppv: Estimate | None
    npv: Estimate | None
    lift: Estimate | None


class Performance(Headline, ClassRates):
    """The rates are those of the positive class, if there is one."""


class CalibrationBins(TypedDict):
    brier: float
    stated: list[float]
    observed: list[float]
    share: list[float]


class RunOrderCheck(TypedDict):
    p: float | None
    associated: bool
    explained: float | None
    accounts: bool
    blocked: NotRequired[bool]


class ConfounderCheck(TypedDict):
    columns: list[str]
    p: float
    adds: bool


class NegativeControl(TypedDict):
    name: Literal["calibration", "below_ions"]
    auc: float
    p: float
    differs: bool
    separates: bool


class BatchScores(Headline):
    batch: str
    class_sizes: dict[str, int]


class ResistanceErrors(TypedDict):
    """The shares of resistant isolates called susceptible, and of susceptible called resistant."""

    very_major: Estimate | None
    major: Estimate | None


class TwoThresholds(TypedDict):
    """``missed`` is a share of all positives, and ``false_alarms`` of all negatives."""

    inconclusive: Estimate
    error_of_the_rest: Estimate | None
    missed: Estimate | None
    false_alarms: Estimate | None


class Scores(TypedDict):
    """Of one set of held-out predictions."""

    classes: list[str]
    n_samples: int
    n_subjects: int
    class_sizes: dict[str, int]
    performance: Performance | None
    confounded_performance: Performance | None
    per_class: dict[str, ClassRates]
    prevalence: dict[str, float]
    confusion: list[list[float]]
    calibration: CalibrationBins
    within_batches: bool
    no_calls: dict[str, float]
    two_thresholds: NotRequired[TwoThresholds | None]
    resistance: ResistanceErrors | None
    by_batch: list[BatchScores]
    design: list[Inference]
    confounders: ConfounderCheck | None
    controls: NotRequired[list[NegativeControl]]


class Summary(Scores):
    """What ``discover`` and ``evaluate`` share."""

    kind: str
    label: str
    method: str
    positive: str | None
    run_order: RunOrderCheck | None
    excluded: list[Exclusion]
    findings: list[Finding]
    provenance: Provenance


def with_later_keys(scores: dict[str, Any]) -> dict[str, Any]:
    """Saved ``Scores`` of any release, with the keys that came later."""
    later: dict[str, Any] = {
        "confounded_performance": None,
        "resistance": None,
        "by_batch": [],
        "design": [],
        "confounders": None,
        "controls": [],
        "two_thresholds": None,
        "reason": "",
    }
    if "provenance" in scores:
        later["label"] = scores["provenance"]["settings"]["discover"]["label"]
    return later | scores


def as_json_data(value: Any) -> Any:
    """Without numpy's types, and with None for what is not a number."""
    text = json.dumps(value, default=lambda each: each.tolist())
    return json.loads(text, parse_constant=lambda _: None)


def checked(kind: type[S], value: Any) -> S:
    """``value`` as JSON data. pydantic raises a ``ValueError`` unless it has just this shape."""
    data = as_json_data(value)
    shape: Any = kind
    _checker(shape).validate_python(data, strict=True)
    return cast(S, data)


@cache
def _checker(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
