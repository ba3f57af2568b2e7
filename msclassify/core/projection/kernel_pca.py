"""Kernel PCA, after Schölkopf, Smola and Müller (1998), and ICA on its coordinates."""

from dataclasses import replace

import numpy as np

from msclassify.core.forms.kernel import Expansion, Kernel
from msclassify.core.projection.ica import independent_rotation
from msclassify.core.solvers.principal import leading_eigenpairs
from msclassify.estimator import Projection, Training


class KernelPCA(Projection):
    """Principal components in a kernel's feature space. The fitted form holds the training rows.

    ``kernel``, ``gamma``, ``degree`` and ``coef0`` are as for the SVM. ``n_components`` is as for
    PCA; at full rank, a linear SVM after it equals the SVM with that kernel.
    """

    def __init__(
        self,
        n_components: int | str | None = "auto",
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0

    def _learn(self, data: Training) -> Expansion:
        kernel = Kernel.of(data.X, self.kernel, self.gamma, self.coef0, self.degree)
        gram = kernel(data.X, data.X)
        means = gram.mean(axis=0)
        centred = gram - means - means[:, None] + means.mean()
        values, vectors = leading_eigenpairs(centred, self.n_components)
        # Weights that sum to 0 centre a new row's kernel values at no cost.
        weights = (vectors - vectors.mean(axis=0)) / np.sqrt(values)
        return Expansion(kernel, data.X.copy(), weights, -means @ weights)


class KernelICA(KernelPCA):
    """Kernel PCA, whitened and then rotated by FastICA, with the rows as its observations.

    It approximates kernel ICA; it is not the method of Bach and Jordan. Whitening gives weak
    components the weight of strong ones, so keep ``n_components`` well below the number of rows.
    """

    def __init__(
        self,
        n_components: int | None = 10,
        kernel: str = "rbf",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1.0,
        max_steps: int = 100,
        random_state: int | None = 0,
    ) -> None:
        super().__init__(n_components, kernel, gamma, degree, coef0)
        self.max_steps = max_steps
        self.random_state = random_state

    def _learn(self, data: Training) -> Expansion:
        form = super()._learn(data)
        scores = form.apply(data.X)
        if not scores.any():
            return form
        spread = scores.std(axis=0)
        rotation = independent_rotation(scores / spread, self.max_steps, self.random_state)
        unmixing = rotation / spread[:, None]
        return replace(form, weights=form.weights @ unmixing, bias=form.bias @ unmixing)
