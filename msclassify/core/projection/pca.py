"""Principal component analysis."""

from msclassify.core.forms.linear import Axes
from msclassify.core.solvers.principal import principal_axes
from msclassify.estimator import Projection, Training


class PCA(Projection):
    """Coordinates along the directions of greatest variance.

    ``n_components=None`` keeps the full rank, which only rotates the data: a linear SVM after it
    equals the SVM alone. "auto" drops directions with under a quarter of the median variance.
    Those arise when features are about as many as rows, and LDA would give their noise the most
    weight. ``explained_variance_`` holds each axis's variance.
    """

    def __init__(self, n_components: int | str | None = "auto") -> None:
        self.n_components = n_components

    def _learn(self, data: Training) -> Axes:
        centre = data.X.mean(axis=0)
        singular, axes = principal_axes(data.X - centre, self.n_components)
        self.explained_variance_ = singular**2 * axes.any(axis=0) / max(len(data.X) - 1, 1)
        return Axes(centre, axes)
