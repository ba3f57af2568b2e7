"""If-then rules on fuzzy sets."""

from collections.abc import Sequence

import numpy as np
from sklearn.utils.validation import check_is_fitted

from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.fuzzy_rules import RuleBase, firing, fuzzy_sets
from msclassify.core.solvers.separation import fisher_order
from msclassify.estimator import Training


class FuzzyRules(ShareClassifier):
    """Rules such as "if A is low and B is high then cancer", one proposed by each training row.

    Low, medium and high peak at a feature's 10th, 50th and 90th percentiles. The ``n_features``
    best single features are used. Keep them few: there are 3^n_features possible rules, and a row
    that fires none gets the priors.
    """

    form_: RuleBase

    def __init__(self, n_features: int = 5) -> None:
        self.n_features = n_features

    def _learn(self, data: Training) -> RuleBase:
        if self.n_features < 1:
            raise ValueError(f"n_features must be 1 or more, not {self.n_features}")
        columns = fisher_order(data.X, data.y)[: self.n_features]
        peaks = np.percentile(data.X[:, columns], [10, 50, 90], axis=0)
        sets = fuzzy_sets(data.X[:, columns], peaks)
        conditions = np.unique(sets.argmax(axis=2), axis=0)
        classes = np.eye(data.k)
        beta = firing(sets, conditions).T @ classes[data.y]
        weights = classes[beta.argmax(axis=1)] * beta / beta.sum(axis=1, keepdims=True)
        return RuleBase(columns, peaks, conditions, weights, np.bincount(data.y) / len(data.y))

    def rules(self, feature_names: Sequence[str]) -> list[str]:
        """The rules in words, each with its weight. ``feature_names`` names every input column."""
        check_is_fitted(self)
        return self.form_.rules(feature_names, list(self.classes_))
