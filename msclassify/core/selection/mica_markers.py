"""MICA's biomarker search, after Han and Li (2011): two filters, then a greedy wrapper."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.forms.base import Standardize
from msclassify.core.forms.kernel import Kernel
from msclassify.core.projection.mica import MICA
from msclassify.core.selection.population import t_order, t_sizes
from msclassify.core.solvers.held_out_svm import HeldOutSVM
from msclassify.errors import InputError
from msclassify.estimator import Selector, Training
from msclassify.progress import track


def bayes_factor(t: Floats, n_first: Ints | int, n: int) -> Floats:
    """For equal means against an effect size of prior variance 1 (Gönen et al. 2005).

    ``t`` is the pooled t of ``n_first`` rows against the rest of ``n``. Small is strong evidence.
    """
    nu, g = max(n - 2, 1), 1 + n_first * (n - n_first) / n
    return np.asarray(np.sqrt(g) * ((1 + t**2 / (nu * g)) / (1 + t**2 / nu)) ** ((nu + 1) / 2))


class MICAMarkers(Selector):
    """Takes the ``pool`` features of least Bayes factor, then the half that weigh most in MICA.

    From those it adds whichever most raises the fitness, the share of held-out rows that an RBF
    SVM gets right, until none does or ``max_markers`` are found. ``n_folds`` at or above the number
    of subjects leaves one out at a time, at a cost that grows with their number.

    ``markers_`` lists them in that order, and ``history_`` the fitness after each. The other
    features rank by ``bayes_factors_``; ``coefficients_`` holds their weights in MICA.
    """

    def __init__(
        self,
        n_features: int | None = None,
        pool: int = 100,
        max_markers: int = 10,
        n_folds: int = 10,
        level: int | str = 3,
        wavelet: str = "db8",
        random_state: int | None = 0,
    ) -> None:
        self.n_features = n_features
        self.pool = pool
        self.max_markers = max_markers
        self.n_folds = n_folds
        self.level = level
        self.wavelet = wavelet
        self.random_state = random_state

    def _rank(self, data: Training) -> Ints:
        if self.pool < 1 or self.max_markers < 1 or self.n_folds < 2:
            raise InputError("pool and max_markers must be 1 or more, and n_folds 2 or more")
        sizes = np.bincount(data.y)[int(data.k == 2) :, None]
        self.bayes_factors_ = bayes_factor(t_sizes(data), sizes, len(data.y)).min(axis=0)
        mica = MICA(self.level, self.wavelet, random_state=self.random_state).learn(data)
        self.coefficients_ = np.abs(mica.components_).sum(axis=0)
        # The Bayes factor falls as |t| rises, and unlike |t| it can underflow.
        order = t_order(data)
        pool = order[: self.pool]
        # Half of the pool asked for, so that a table which is already short is not halved.
        heavy = np.argsort(-self.coefficients_[pool], kind="stable")[: (self.pool + 1) // 2]
        candidates = pool[np.sort(heavy)]
        X = data.X[:, candidates]
        self.markers_ = candidates[self._grow(data.with_features(Standardize.of(X).apply(X)))]
        return np.concatenate([self.markers_, order[~np.isin(order, self.markers_)]])

    def _grow(self, data: Training) -> list[int]:
        splits = data.splits(self.n_folds, np.random.default_rng(self.random_state))
        svm = HeldOutSVM(data.y, data.k, splits)
        chosen: list[int] = []
        left, history = list(range(data.X.shape[1])), [-1.0]
        steps = min(self.max_markers, len(left))
        for size in track(range(1, steps + 1), "Adding markers", steps):
            kernel = Kernel("rbf", 1 / size)
            trials = (data.X[:, [*chosen, j]] for j in left)
            fitness = [svm.share_right(kernel(rows, rows)) for rows in trials]
            if max(fitness) <= history[-1]:
                break
            chosen.append(left.pop(int(np.argmax(fitness))))
            history.append(max(fitness))
        self.history_, self.fitness_ = np.array(history[1:]), history[-1]
        return chosen

    def _own_size(self) -> int:
        return len(self.markers_)
