"""Non-negative matrix factorization, after Lee and Seung (1999)."""

import warnings

import numpy as np
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning

from msclassify.core.forms.base import Standardize
from msclassify.core.forms.projection import Parts
from msclassify.estimator import Projection, Training


class NMF(Projection):
    """Each row as a sum of ``n_components`` non-negative parts, the rows of ``components_``.

    A feature with negative training values, as logs may have, is measured from its training
    minimum; the others are left as they are. Parts are scaled so that their amounts have SD 1 on
    the training rows, whatever the unit of intensity. ``n_components`` should be at least the
    number of classes; it is lowered to what the table allows.
    """

    def __init__(
        self, n_components: int = 10, max_steps: int = 200, random_state: int | None = 0
    ) -> None:
        self.n_components = n_components
        self.max_steps = max_steps
        self.random_state = random_state

    def _learn(self, data: Training) -> Parts:
        floor = np.minimum(data.X.min(axis=0), 0)
        X = data.X - floor
        parts = np.zeros((1, X.shape[1]))
        if X.any():
            with warnings.catch_warnings():
                # The amounts are solved exactly for whatever parts the budget reaches.
                warnings.simplefilter("ignore", ConvergenceWarning)
                parts = non_negative_factorization(
                    X / X.mean(),
                    n_components=min(self.n_components, *X.shape),
                    init="nndsvd",
                    max_iter=self.max_steps,
                    random_state=self.random_state,
                )[1]
        spread = Standardize.of(Parts(floor, parts).apply(data.X)).scale
        self.components_ = parts * spread[:, None]
        return Parts(floor, self.components_)
