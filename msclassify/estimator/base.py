"""The scikit-learn interface, written once.

A method supplies one private function from checked data to a form. Estimators predict through
that form, so a saved model is the very thing that was validated. ``learn`` is ``fit`` without
the input checks, for loops that fit thousands of times on data checked once.
"""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.core.forms.base import Chain, Columns, Scorer, Transform
from msclassify.estimator.training import Training


class Method(BaseEstimator):
    """Input checks common to all methods."""

    #: Whether validation may choose the parameter ``n_features``, where there is one.
    tunable: ClassVar[bool] = True
    #: Whether time and memory grow with the square of the rows, so that validation limits them.
    quadratic: ClassVar[bool] = False

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to labelled rows. ``groups`` names subjects, which inner splits keep whole."""
        return self.learn(self._training(X, y, groups))

    def learn(self, data: Training) -> Self:
        """Fit to data that needs no checking."""
        raise NotImplementedError

    def _training(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> Training:
        values, labels = validate_data(self, X, y, dtype=np.float64, order="C")
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("y holds only one class; two or more are needed")
        subjects = None if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        return Training(np.require(values, requirements="W"), codes, classes, subjects)

    def _rows(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class Classifier(ClassifierMixin, Method):
    """Subclasses write ``_learn``."""

    form_: Scorer

    def _learn(self, data: Training) -> Scorer:
        raise NotImplementedError

    def learn(self, data: Training) -> Self:
        self.classes_ = data.classes
        self.n_features_in_ = data.X.shape[1]
        self.form_ = self._learn(data)
        return self

    def shrunk(self, n_features: int) -> Scorer | None:
        """The form that a fit with this smaller ``n_features`` gives, if known without one."""
        return None

    def decision_function(self, X: ArrayLike) -> Floats:
        """A score for each class; for two classes, the second's lead over the first."""
        rows = self._rows(X)
        scores = self.form_.scores(rows)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> Array:
        """The class of highest score."""
        rows = self._rows(X)
        return np.asarray(self.classes_[self.form_.scores(rows).argmax(axis=1)])

    def abstains(self, X: ArrayLike) -> Mask:
        """The rows for which the method's own rule makes no call."""
        rows = self._rows(X)
        return self.form_.abstains(rows)


class Selector(SelectorMixin, Method):
    """Subclasses take ``n_features`` and write ``_rank``."""

    n_features: int | None

    def _rank(self, data: Training) -> Ints:
        """Columns, best first. Those left out follow in their own order."""
        raise NotImplementedError

    def _own_size(self) -> int:
        """How many features to keep when ``n_features`` is None. Called after ``_rank``."""
        return 20

    def learn(self, data: Training) -> Self:
        if self.n_features is not None and self.n_features < 1:
            raise ValueError(f"n_features must be 1 or more, not {self.n_features}")
        p = self.n_features_in_ = data.X.shape[1]
        self.classes_ = data.classes
        order = self._rank(data)
        order = (
            np.concatenate([order, np.setdiff1d(np.arange(p), order)]) if len(order) < p else order
        )
        order = order.astype(np.intp)
        constant = (data.X[0] == data.X).all(axis=0)
        self.order_: Ints = order[np.argsort(constant[order], kind="stable")]
        self.ranking_ = np.empty(p, dtype=np.intp)
        self.ranking_[self.order_] = np.arange(1, p + 1)
        self.n_features_: int = min(self.n_features or max(self._own_size(), 1), p)
        self.form_ = Columns(np.sort(self.order_[: self.n_features_]))
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return self.ranking_ <= self.n_features_


class Projection(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Method):
    """Subclasses write ``_learn``. Those that are not ``supervised`` never see the labels."""

    supervised: ClassVar[bool] = False
    form_: Transform

    def _learn(self, data: Training) -> Transform:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: Any = None, groups: ArrayLike | None = None) -> Self:
        """Fit to rows, and to their labels if the method uses any."""
        if self.supervised:
            return super().fit(X, y, groups)
        return self.learn(_unlabelled(validate_data(self, X, dtype=np.float64, order="C")))

    def learn(self, data: Training) -> Self:
        self.n_features_in_ = data.X.shape[1]
        self.form_ = self._learn(data if self.supervised else _unlabelled(data.X))
        self._n_features_out = self.form_.apply(data.X[:1]).shape[1]
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The rows' coordinates."""
        rows = self._rows(X)
        return self.form_.apply(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self.supervised
        return tags


def _unlabelled(X: Floats) -> Training:
    return Training(X, np.zeros(len(X), dtype=np.intp), np.zeros(1))


def frozen(estimator: Classifier | Pipeline) -> Scorer:
    """The form of a fitted classifier, or of a fitted pipeline of this package's methods."""
    if not isinstance(estimator, Pipeline):
        return estimator.form_
    *steps, last = (step for _, step in estimator.steps)
    return Chain(tuple(step.form_ for step in steps), last.form_)
