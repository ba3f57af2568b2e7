"""results.json of ``discover``, key by key. docs/python.md says what each means."""

from typing import NotRequired

from pydantic import ConfigDict, with_config
from typing_extensions import TypedDict

from msclassify.analyses.discover.candidates import CandidateMatches
from msclassify.analyses.discover.confirmation import ConfirmingStudy
from msclassify.results.summary import Estimate, Headline, Scores, Summary, VerdictName


class Difference(Estimate):
    p: float


class MethodScores(Headline):
    method: str
    chosen: float
    auc_difference: Difference | None


class CovariateScores(TypedDict):
    panel: Headline
    covariates: Headline
    both: Headline
    auc_added: Difference | None


class BlindScores(Scores):
    reason: str
    same_subjects: list[str]
    like_training: NotRequired[list[str]]
    delong_p: float | None
    confounded: bool
    methods: NotRequired[list[MethodScores]]
    covariates: NotRequired[CovariateScores | None]


class PanelFeature(TypedDict):
    feature: str
    gene: NotRequired[str | None]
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
    family: NotRequired[str]
    reliable: NotRequired[bool]
    ratio: NotRequired[str]
    stands_in_for: NotRequired[str]


class PanelRatio(TypedDict):
    ratio: str
    features: list[str]
    compared: str
    difference: float | None
    fold_change: float | None
    auc: float | None
    p: float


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


class ListedPeak(TypedDict):
    feature: str
    mz: float
    family: str


class QualitySummary(TypedDict):
    n_spectra: int
    n_qc: int
    n_blanks: int
    n_unaligned: int
    medians: dict[str, float]
    in_blank: list[str]
    peaks: NotRequired[list[ListedPeak]]


class Validated(Scores):
    """One model's verdict, with its held-out and blind scores."""

    verdict: VerdictName
    reason: str
    permutation_p: float | None
    permutation: Permutations | None
    test: BlindScores | None
    without_look_alikes: NotRequired[Headline | None]


class ProfileScores(Validated):
    """The whole-profile model. ``auc_over_panel`` is its AUC less the panel's, fold by fold."""

    auc_over_panel: Difference | None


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
    ratios: list[PanelRatio]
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
