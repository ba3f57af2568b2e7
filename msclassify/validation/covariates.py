"""What clinical covariates achieve alone, and together with the panel."""

import numpy as np
import pandas as pd
from scipy.stats import skew

from msclassify.arrays import Floats, means_by
from msclassify.core.classification.logistic import Logistic
from msclassify.core.forms.base import Standardize
from msclassify.core.forms.rule import softmax
from msclassify.estimator import Training
from msclassify.validation.batches import decouple
from msclassify.validation.design import StudyDesign
from msclassify.validation.features import Features
from msclassify.validation.procedure import Trained
from msclassify.validation.splits import Split


def with_covariates(
    covariates: pd.DataFrame,
    split: Split,
    design: StudyDesign,
    trained: Trained,
    features: Features,
) -> dict[str, Floats]:
    """Test probabilities of two logistic models, "covariates" and "both".

    The panel enters as its inner held-out scores: fitted scores would drown the covariates.
    """
    rule = trained.rule
    inner = trained.trial.scores[trained.chosen]
    inner = inner if features.owner is None else means_by(inner, features.owner)
    panel = rule.calibration.logits(np.vstack([inner, rule.scorer.scores(features.test)]))
    panel = (panel - panel.mean(axis=1, keepdims=True))[:, design.k == 2 :]
    n = len(split.train)
    rows = covariates.iloc[np.r_[split.train, split.test]]
    alone = np.column_stack([_encode(rows[name], n) for name in rows])
    rng, results = np.random.default_rng(split.seed), {}
    for name, values in (("covariates", alone), ("both", np.column_stack([alone, panel]))):
        values = Standardize.of(values[:n]).apply(values)
        train = decouple(values[:n], design, rng) if design.stratified else values[:n]
        form = (
            Logistic().learn(Training(np.ascontiguousarray(train), design.y, design.classes)).form_
        )
        results[name] = softmax(form.scores(values[n:]) - np.log(np.bincount(design.y)))
    return results


def _encode(column: pd.Series, n_train: int) -> Floats:
    """Categories as indicators; numbers with gaps filled, and logged if skewed as assays are."""
    if not pd.api.types.is_numeric_dtype(column):
        text = column.to_numpy(dtype=str)
        return np.asarray(text[:, None] == np.unique(text[:n_train]), dtype=float)
    values = column.to_numpy(dtype=float)
    known = values[:n_train][~np.isnan(values[:n_train])]
    if len(known) == 0 or np.ptp(known) == 0:
        return np.zeros((len(values), 1))
    values = np.where(np.isnan(values), np.median(known), values)
    if known.min() >= 0 and skew(known) > 1:
        values = np.log(np.maximum(values, known[known > 0].min() / 2))
    return np.asarray(values[:, None])
