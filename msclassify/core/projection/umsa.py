"""UMSA component analysis."""

from msclassify.arrays import Floats
from msclassify.core.forms.linear import Axes
from msclassify.core.solvers.machines import sample_bounds
from msclassify.core.solvers.margin_axes import margin_axes
from msclassify.core.solvers.umsa import UMSAMachines
from msclassify.estimator import Projection, Training


class UMSAAxes(Projection):
    """Successive orthogonal axes of greatest UMSA separation, after Zhang, Page and Zhang (2001).

    There are fewer than ``n_components`` where nothing is left to separate. Plot held-out samples
    too: with more features than samples, training samples separate even on noise. The other
    parameters are as for ``UMSA``.
    """

    supervised = True
    form_: Axes

    def __init__(
        self, n_components: int = 3, C: float = 1.0, sigma: float = 1.0, delta: str = "disagreement"
    ) -> None:
        self.n_components = n_components
        self.C = C
        self.sigma = sigma
        self.delta = delta

    @property
    def components_(self) -> Floats:
        """Unit loadings, axes by features."""
        return self.form_.loadings.T

    def _learn(self, data: Training) -> Axes:
        centre = data.X.mean(axis=0)
        rows = data.X - centre
        bounds = sample_bounds(data.y, data.classes, self.C)
        machines = UMSAMachines(data.y, data.k, bounds, self.sigma, self.delta)

        def fit(rest: Floats, earlier: Floats) -> Floats:
            loadings = rows.T @ earlier
            machines.refer((rows - rows @ loadings @ loadings.T).T, rest)
            machines.solve(rest)
            return machines.coefs

        return Axes(centre, rows.T @ margin_axes(fit, rows @ rows.T, self.n_components))
