"""Partial least squares components."""

from msclassify.core.forms.linear import Axes
from msclassify.core.solvers.principal import pls_axes
from msclassify.estimator import Projection, Training


class PLS(Projection):
    """Coordinates along the directions that covary most with the classes.

    ``n_components=None`` takes 3, or one fewer than the classes if that is more, since fewer
    cannot separate them linearly. More components fit the training labels more closely.
    """

    supervised = True

    def __init__(self, n_components: int | None = None) -> None:
        self.n_components = n_components

    def _learn(self, data: Training) -> Axes:
        centre = data.X.mean(axis=0)
        return Axes(centre, pls_axes(data.X - centre, data.y, self.n_components))
