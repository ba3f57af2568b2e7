"""What ``adapt`` returns."""

from dataclasses import dataclass

import pandas as pd

from msclassify.analyses.predict.model import Model
from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.provenance import Exclusion
from msclassify.validation.intervals import Estimate


@dataclass(frozen=True, eq=False)
class SiteScores:
    """A model on the local samples.

    Attributes
    ----------
    called
        The share of samples that get a call.
    balanced_accuracy, auc
        With their 95% intervals, over all samples, called or not. None without labels.
    predictions
        As ``predict`` gives them, but with the probabilities of declined samples too.
    """

    called: float
    balanced_accuracy: Estimate | None
    auc: Estimate | None
    predictions: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class AdaptationResult:
    """What ``adapt`` returns.

    Attributes
    ----------
    model
        The model corrected by all the local samples.
    before
        The given model on those samples.
    after
        Each sample under a correction that was made without its subject.
    findings, excluded
        What a reader should know, and the measurements that could not be used.
    design
        How the subjects were found.
    """

    model: Model
    before: SiteScores
    after: SiteScores
    findings: list[Finding]
    excluded: list[Exclusion]
    design: list[Inference]

    def __repr__(self) -> str:
        return f"<AdaptationResult: {self.n_samples} samples, {self.after.called:.0%} called>"

    @property
    def n_samples(self) -> int:
        """How many local samples were used."""
        return len(self.after.predictions)
