"""Multi-resolution independent component analysis, after Han and Li (2011)."""

import numpy as np

from msclassify.arrays import Floats
from msclassify.core.forms.projection import Affine
from msclassify.core.projection.ica import FEW_FEATURES, independent_components
from msclassify.core.projection.wavelet import Smoothing, deepest_level
from msclassify.core.solvers.held_out_svm import HeldOutSVM
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Projection, Training

_HIGHEST_THRESHOLD = 11


def condition_number(profiles: Floats) -> float:
    """Of the uncentred components diag(1/s) U' X*; for the centred ones it is always 1."""
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    singular, axes = principal_axes(centred)
    return float(np.linalg.cond((centred @ axes / singular**2).T @ profiles))


def least_condition(numbers: dict[int, float]) -> int:
    """The level of least condition number. Within 1% they tie, and the lowest above 1 wins."""
    tied = [level for level, value in numbers.items() if value <= 1.01 * min(numbers.values())]
    return min(tied, key=lambda level: (level == 1, level))


class MICA(Projection):
    """Smooths each row with wavelets, then describes it as a mixture of independent profiles.

    The details of levels 1 (the finest) to ``level`` are rebuilt from their first principal
    component over the training rows. That presumes that neighbouring features are alike, as the
    points of a spectrum are; on genes or a peak table it blurs markers with their neighbours.

    ``level`` is a number, "condition" (the least condition number of the components) or "cv" (the
    best linear SVM in 5 inner folds; the only setting that looks at labels). It is lowered to
    what the number of features allows, for db8 to 0 below 30 features, and ``level_`` is the level
    used. ``n_components`` and ``max_steps`` are as for ICA, and ``components_`` holds the profiles.
    """

    def __init__(
        self,
        level: int | str = 3,
        wavelet: str = "db8",
        n_components: int | None = None,
        max_steps: int = 30,
        random_state: int | None = 0,
    ) -> None:
        self.level = level
        self.wavelet = wavelet
        self.n_components = n_components
        self.max_steps = max_steps
        self.random_state = random_state

    @property
    def supervised(self) -> bool:  # type: ignore[override]
        """Whether labels are needed."""
        return self.level == "cv"

    def _learn(self, data: Training) -> Affine:
        self.level_ = self._threshold(data)
        smoothing = Smoothing(data.X, self.wavelet, self.level_)
        self.components_ = independent_components(
            smoothing.apply(data.X), self.n_components, self.max_steps, self.random_state
        )
        loadings = self.components_.T
        weights = smoothing.fold_into(loadings)
        return Affine(weights, smoothing.centre @ (loadings - weights))

    def _threshold(self, data: Training) -> int:
        deepest = deepest_level(data.X.shape[1], self.wavelet)
        if isinstance(self.level, int | np.integer) and self.level >= 0:
            return min(int(self.level), deepest)
        if self.level not in ("condition", "cv"):
            raise ValueError(f"level must be 0 or more, 'condition' or 'cv', not {self.level!r}")
        if deepest == 0:
            return 0
        levels = range(1, min(deepest, _HIGHEST_THRESHOLD) + 1)
        if self.level == "cv":
            return max(levels, key=lambda level: self._rows_right(data, level))
        profiles = (Smoothing(data.X, self.wavelet, level).apply(data.X) for level in levels)
        return least_condition(dict(zip(levels, map(condition_number, profiles), strict=True)))

    def _rows_right(self, data: Training, level: int) -> int:
        """Held-out rows that MICA-SVM gets right. ICA only rotates, so it is left out."""
        p, right = data.X.shape[1], 0
        for train, test in data.splits(5, np.random.default_rng(self.random_state)):
            profiles = Smoothing(data.X[train], self.wavelet, level).apply(data.X)
            if p > FEW_FEATURES:
                profiles -= profiles.mean(axis=1, keepdims=True)
            svm = HeldOutSVM(data.y, data.k, [(train, test)])
            right += round(svm.share_right(profiles @ profiles.T) * len(test))
        return right
