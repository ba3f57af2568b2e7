"""results.json, key by key. docs/python.md says what each means."""

import json
from functools import cache
from typing import Any, Literal, NotRequired, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, with_config
from typing_extensions import TypedDict

from msclassify.dataset.inference import Inference
from msclassify.finding import Finding
from msclassify.provenance import Exclusion, Provenance
from msclassify.results.candidates import CandidateMatches
from msclassify.results.confirmation import ConfirmingStudy

S = TypeVar("S", "DiscoverySummary", "EvaluationSummary", "ModelSummary")
VerdictName = Literal["supported", "not_supported", "confounded", "untested"]


class Estimate(TypedDict):
    """With its 95% interval."""

    estimate: float
    low: float
    high: float


class Difference(Estimate):
    p: float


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


class MethodScores(Headline):
    method: str
    chosen: float
    auc_difference: Difference | None


class CovariateScores(TypedDict):
    panel: Headline
    covariates: Headline
    both: Headline
    auc_added: Difference | None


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


class BatchScores(Headline):
    batch: str
    class_sizes: dict[str, int]


class ResistanceErrors(TypedDict):
    """The shares of resistant isolates called susceptible, and of susceptible called resistant."""

    very_major: Estimate | None
    major: Estimate | None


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
    resistance: ResistanceErrors | None
    by_batch: list[BatchScores]
    design: list[Inference]
    confounders: ConfounderCheck | None


class BlindScores(Scores):
    reason: str
    same_subjects: list[str]
    delong_p: float | None
    confounded: bool
    methods: NotRequired[list[MethodScores]]
    covariates: NotRequired[CovariateScores | None]


class PanelFeature(TypedDict):
    feature: str
    mz: NotRequired[float | None]
    frequency: float
    compared: str
    difference: float | None
    fold_change: float | None
    auc: float | None
    p: float
    q: float
    q_sam: NotRequired[float | None]
    q_korn: NotRequired[float | None]
    replicate_cv: NotRequired[float | None]
    qc_cv: NotRequired[float | None]
    in_blank: NotRequired[bool]


class ProjectionNote(TypedDict):
    method: str
    components: int


class RelatedPeak(TypedDict):
    feature: str
    relation: str
    of: str
    correlation: float


class SizeError(TypedDict):
    method: str
    size: int | None
    auc: float | None
    error: float


class ValidationScheme(TypedDict):
    scheme: str
    splits: int
    refitted: NotRequired[list[str]]


class Permutations(TypedDict):
    p: float
    observed: float
    null: list[float]


class Batches(TypedDict):
    source: str
    subjects: dict[str, list[int]]
    association_p: float
    comparable: int


class BatchPanel(TypedDict):
    batch: str
    method: str
    panel: list[str]
    validated_on: dict[str, Headline]


class ErrorEstimate(TypedDict):
    estimator: str
    error: float
    optimistic: bool


class LearningPoint(TypedDict):
    n_subjects: int
    auc: float | None
    error: float


class EstimatorPrecision(TypedDict):
    estimator: str
    bias: float | None
    sd: float | None
    rms: float | None


class Bound(TypedDict):
    case: str
    value: float


class SubjectsNeeded(TypedDict):
    half_width: float
    subjects: int


class SmallSample(TypedDict):
    learning_curve: list[LearningPoint]
    estimators: list[EstimatorPrecision]
    bounds: list[Bound]
    test_size: list[SubjectsNeeded]


Suspect = TypedDict(
    "Suspect",
    {"sample": str, "class": str, "prediction": str, "misclassified": float, "probability": float},
)


class QualitySummary(TypedDict):
    n_spectra: int
    n_qc: int
    n_blanks: int
    n_unaligned: int
    medians: dict[str, float]
    in_blank: list[str]


class Validated(Scores):
    """One model's verdict, with its held-out and blind scores."""

    verdict: VerdictName
    reason: str
    permutation_p: float | None
    permutation: Permutations | None
    test: BlindScores | None


class ProfileScores(Validated):
    """The whole-profile model. ``auc_over_panel`` is its AUC less the panel's, fold by fold."""

    auc_over_panel: Difference | None


class Summary(Scores):
    """What ``discover`` and ``evaluate`` share."""

    label: str
    method: str
    positive: str | None
    run_order: RunOrderCheck | None
    excluded: list[Exclusion]
    findings: list[Finding]
    provenance: Provenance


@with_config(ConfigDict(extra="forbid"))
class DiscoverySummary(Summary, Validated):
    profile: ProfileScores | None
    methods: list[MethodScores]
    covariates: CovariateScores | None
    panel: list[PanelFeature]
    n_features: int
    stability: Estimate | None
    rules: list[str]
    odds_ratios: dict[str, float | None] | None
    projection: ProjectionNote | None
    related_peaks: list[RelatedPeak]
    candidates: CandidateMatches | None
    confirmation: ConfirmingStudy | None
    error_by_size: list[SizeError]
    validation: ValidationScheme
    batches: Batches
    per_batch: list[BatchPanel] | None
    error_estimates: list[ErrorEstimate] | None
    small_sample: SmallSample | None
    suspects: list[Suspect]
    preprocessing: dict[str, str | float] | list[str]
    steps: list[str]
    quality: QualitySummary | None


class ModelSummary(TypedDict):
    """What a model says of its own validation."""

    verdict: VerdictName
    panel: list[str]
    reason: str
    permutation_p: float | None
    n_samples: int
    performance: Performance | None
    prevalence: dict[str, float]
    provenance: Provenance
    columns: NotRequired[dict[str, list[str]]]


@with_config(ConfigDict(extra="forbid"))
class EvaluationSummary(Summary):
    reason: str
    confounded: bool
    delong_p: float | None
    model: ModelSummary


def completed(saved: dict[str, Any]) -> dict[str, Any]:
    """A results.json of any release, with the keys that came later."""
    scores: dict[str, Any] = {
        "confounded_performance": None,
        "resistance": None,
        "by_batch": [],
        "design": [],
        "confounders": None,
        "reason": "",
    }
    saved = {"label": saved["provenance"]["settings"]["discover"]["label"]} | saved
    if "verdict" not in saved:
        return scores | saved
    test = saved["test"] and scores | {"same_subjects": []} | saved["test"]
    later: dict[str, Any] = {"steps": [], "profile": None, "candidates": None, "confirmation": None}
    return scores | later | saved | {"test": test}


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
