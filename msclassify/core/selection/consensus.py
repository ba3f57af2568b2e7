"""Consensus markers: the features that a selector keeps choosing over resamples."""

import numpy as np
from sklearn.base import clone

from msclassify.arrays import Ints
from msclassify.core.selection.subsample import subsamples
from msclassify.core.selection.svm_rfe import SVMRFE
from msclassify.errors import InputError
from msclassify.estimator import Selector, Training
from msclassify.progress import track


class Consensus(Selector):
    """Ranks by how often ``estimator`` selects a feature, after Zhou and Tuck (2007).

    ``estimator`` is any selector of this package, SVM-RFE by default; its own ``n_features`` sets
    the size of each choice. Each resample leaves out a share ``omit`` of every class's subjects.
    ``markers_`` are the columns whose ``frequency_`` reaches ``threshold``, and are what is kept
    unless ``n_features`` is given. Mean rank breaks ties.
    """

    def __init__(
        self,
        estimator: Selector | None = None,
        n_features: int | None = None,
        n_resamples: int = 100,
        omit: float = 0.25,
        threshold: float = 0.5,
        random_state: int | None = 0,
    ) -> None:
        self.estimator = estimator
        self.n_features = n_features
        self.n_resamples = n_resamples
        self.omit = omit
        self.threshold = threshold
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        selector = SVMRFE() if self.estimator is None else clone(self.estimator)
        if not isinstance(selector, Selector):
            raise InputError("consensus needs a selector as its estimator, such as svm-rfe")
        rng = np.random.default_rng(self.random_state)
        chosen, ranks = np.zeros((2, data.X.shape[1]))
        parts = subsamples(data, self.n_resamples, self.omit, False, rng)
        for part in track(parts, "Resampling the selection", self.n_resamples):
            chosen += selector.learn(part).get_support()
            ranks += selector.ranking_
        self.frequency_ = chosen / self.n_resamples
        order = np.lexsort((ranks, -chosen))
        self.markers_ = order[self.frequency_[order] >= self.threshold]
        return order

    def _own_size(self) -> int:
        return len(self.markers_)
