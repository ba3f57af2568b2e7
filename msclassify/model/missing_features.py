"""Whether a call stands, when some of what it rests on could not be measured."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Mask
from msclassify.core.forms.rule import Rule
from msclassify.phrases import listing
from msclassify.preprocessing.processed import NOT_COVERED

_MUCH = 0.25  # a smaller change turns only calls that were near even anyway
_SHORT_PANEL = 20
_LITTLE = 0.1  # of the variance of the log odds


def could_differ(rule: Rule, X: Floats, others: Iterable[Floats]) -> Mask:
    """The rows that get another call, and a clearly other probability, in one of ``others``."""
    probabilities, calls = rule.decide(X)
    differs = np.zeros(len(X), dtype=bool)
    for other in others:
        changed, other_calls = rule.decide(other)
        differs |= (other_calls != calls) & (np.abs(changed - probabilities).max(axis=1) > _MUCH)
    return differs


def completed(
    X: Floats, names: Sequence[str], panel: Array, rule: Rule, usual: Floats | None
) -> tuple[Floats, list[str]]:
    """Rows with their NaN at the training means, and the reason for no call where those matter.

    A short panel must be whole. ``usual`` has the features' means and SDs, if they are known.
    """
    missing, reasons = np.isnan(X), np.full(len(X), "", dtype=object)
    if not missing.any():
        return X, list(reasons)
    lacking = missing & pd.Index(names).isin(panel)
    for pattern in np.unique(lacking[lacking.any(axis=1)], axis=0):
        if usual is None or len(panel) <= _SHORT_PANEL or _share(rule, usual, pattern) > _LITTLE:
            needed = listing(np.array(names)[pattern])
            reasons[(lacking == pattern).all(axis=1)] = f"{NOT_COVERED}: the model needs {needed}"
    return np.where(missing, 0 if usual is None else usual[0], X), list(reasons)


def _share(rule: Rule, usual: Floats, features: Mask) -> float:
    """How much of the variance of the log odds is lost with these features at their means.

    It is measured on made-up rows, so it holds for any scorer, and is the same for every sample.
    """
    X = usual[0] + usual[1] * np.random.default_rng(0).normal(size=(500, len(features)))
    logits = np.array(
        [
            rule.calibration.logits(rule.scorer.scores(x))
            for x in (X, np.where(features, usual[0], X))
        ]
    )
    whole, without = logits - logits.mean(axis=2, keepdims=True)
    return float(((whole - without) ** 2).mean() / max(whole.var(axis=0).mean(), 1e-300))
