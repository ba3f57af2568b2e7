"""scikit-learn's interface for type checkers, since it declares no types of its own."""

from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Parameters:
    """What every scikit-learn estimator has."""

    def get_params(self, deep: bool = True) -> dict[str, object]:
        raise NotImplementedError

    def set_params(self, **parameters: object) -> Self:
        raise NotImplementedError


class Estimator(Protocol):
    """What ``make`` gives. Which of these it has depends on the kind of its last method."""

    classes_: NDArray[np.generic]
    ranking_: NDArray[np.intp]

    def fit(self, X: ArrayLike, y: ArrayLike, **more: object) -> Self: ...

    def predict(self, X: ArrayLike) -> NDArray[np.generic]: ...

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]: ...

    def score(self, X: ArrayLike, y: ArrayLike) -> float: ...

    def transform(self, X: ArrayLike) -> NDArray[np.float64]: ...

    def get_support(self) -> NDArray[np.bool_]: ...

    def get_params(self, deep: bool = True) -> dict[str, object]: ...

    def set_params(self, **parameters: object) -> Self: ...

    def __getitem__(self, step: str | int) -> "Estimator": ...


class Fittable(Protocol):
    """Any scikit-learn classifier or pipeline."""

    @property
    def fit(self) -> object: ...
