"""What ``discover`` returns."""

from dataclasses import dataclass, field

import pandas as pd

from msclassify.analyses.discover import summary as keys
from msclassify.analyses.discover.candidates import CandidateMatches
from msclassify.analyses.discover.confirmation import ConfirmingStudy
from msclassify.analyses.predict.model import Model
from msclassify.analyses.scoring.result import ScoredResult
from msclassify.config.file import Config
from msclassify.errors import InputError
from msclassify.results.plots import Plots
from msclassify.results.summary import Estimate, Headline, VerdictName
from msclassify.table import FeatureTable


@dataclass(frozen=True, eq=False)
class Discovered:
    """What a discovery has besides its summary. A saved one may lack ``model`` or ``held_out``."""

    panel: pd.DataFrame
    statistics: pd.DataFrame
    table: FeatureTable
    config: Config
    model: Model | None = field(repr=False)
    profile_model: Model | None = field(repr=False)
    held_out: pd.DataFrame | None = field(repr=False)


class DiscoveryResult(ScoredResult):
    """A panel, its validation and its model, as ``discover`` returns them.

    Attributes
    ----------
    summary
        The content of results.json. Each of its keys is an attribute too.
    verdict, reason
        Whether the panel is supported, and why in a sentence.
    performance
        AUC, balanced accuracy and the other estimates on held-out samples, with 95% intervals.
    permutation_p
        The P value of the permutation test, if it was run.
    profile
        The verdict and the estimates of the whole-profile model, if there is one.
    predictions
        A row for each sample, as in predictions.csv.
    design
        What was inferred about subjects, batches and run order, and from what.
    findings
        What a reader should know, each with a ``kind`` and a ``message``.
    """

    summary: keys.DiscoverySummary
    verdict: VerdictName
    permutation_p: float | None
    permutation: keys.Permutations | None
    methods: list[keys.MethodScores]
    covariates: keys.CovariateScores | None
    profile: keys.ProfileScores | None
    n_features: int
    stability: Estimate | None
    rules: list[str]
    odds_ratios: dict[str, float | None] | None
    projection: keys.ProjectionNote | None
    related_peaks: list[keys.RelatedPeak]
    ratios: list[keys.PanelRatio]
    candidates: CandidateMatches | None
    confirmation: ConfirmingStudy | None
    error_by_size: list[keys.SizeError]
    validation: keys.ValidationScheme
    batches: keys.Batches
    per_batch: list[keys.BatchPanel] | None
    error_estimates: list[keys.ErrorEstimate] | None
    small_sample: keys.SmallSample | None
    test: keys.BlindScores | None
    without_look_alikes: Headline | None
    suspects: list[keys.Suspect]
    preprocessing: dict[str, str | float] | list[str]
    steps: list[str]
    quality: keys.QualitySummary | None

    def __init__(
        self,
        summary: keys.DiscoverySummary,
        predictions: pd.DataFrame,
        plots: Plots,
        found: Discovered,
    ) -> None:
        super().__init__(summary, predictions, plots)
        self._found = found

    @property
    def panel(self) -> pd.DataFrame:
        """The statistics of the panel's features, as in panel.csv."""
        return self._found.panel

    @property
    def statistics(self) -> pd.DataFrame:
        """Those of every feature."""
        return self._found.statistics

    @property
    def table(self) -> FeatureTable:
        """The features of all samples, measured as the final model measures them."""
        return self._found.table

    @property
    def config(self) -> Config:
        """The settings."""
        return self._found.config

    @property
    def model(self) -> Model:
        """The final model."""
        if self._found.model is None:
            raise InputError("these results were saved without a model.h5", "run discover again")
        return self._found.model

    @property
    def profile_model(self) -> Model:
        """The whole-profile model, which comes with the default methods."""
        if self._found.profile_model is None:
            raise InputError("there is no whole-profile model", "it comes with the method 'blend'")
        return self._found.profile_model

    @property
    def held_out(self) -> pd.DataFrame:
        """A row for each time that a sample was held out, as in held_out.csv."""
        if self._found.held_out is None:
            raise InputError("these results were saved without a results.h5", "run discover again")
        return self._found.held_out
