"""The cubic histogram rule, which on discrete features is the plug-in rule."""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.core.classification.probability import ShareClassifier
from msclassify.core.forms.levels import Cells, cells_of
from msclassify.estimator import Training


class Histogram(ShareClassifier):
    """The majority among the training rows in the cell floor(x / ``width``), or overall if none.

    Cells multiply with each feature, so it suits only a few. Width 1 on quantized features is the
    plug-in rule. None takes 8, 4, 2, 1 or 0.5 SDs, whichever errs least when each subject is left
    out in turn.
    """

    def __init__(self, width: float | None = None) -> None:
        self.width = width

    def _learn(self, data: Training) -> Cells:
        if self.width is not None and self.width <= 0:
            raise ValueError(f"width must be above 0, not {self.width}")
        widths = (np.sqrt(data.X.var(axis=0).mean()) or 1) * np.array([8, 4, 2, 1, 0.5])
        width = float(self.width or min(widths, key=lambda h: _left_out_errors(data, h)))
        cells, cell = _occupied(data.X, width)
        # One more row, spread over the classes, makes a full cell count for more than a sparse one.
        shares = _counts(cell, data) + 1 / data.k
        shares /= shares.sum(axis=1, keepdims=True)
        return Cells(width, cells, shares, np.bincount(data.y) / len(data.y))


def _occupied(X: Floats, width: float) -> tuple[Floats, Ints]:
    """The cells that hold rows, sorted so as to keep no trace of their order, and each row's."""
    cells = np.ascontiguousarray(cells_of(X, width))
    keys = cells.view(f"V{cells[0].nbytes}").ravel()
    _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    return cells[first], cell


def _counts(cell: Ints, data: Training) -> Ints:
    size = (cell.max() + 1) * data.k
    return np.bincount(cell * data.k + data.y, minlength=size).reshape(-1, data.k)


def _left_out_errors(data: Training, width: float) -> int:
    cell = _occupied(data.X, width)[1]
    subject = np.arange(len(cell)) if data.groups is None else data.groups
    own = np.unique(subject * len(cell) + cell, return_inverse=True)[1]
    others = _counts(cell, data)[cell] - _counts(own, data)[own]
    others[~others.any(axis=1)] = np.bincount(data.y)
    return int((others.argmax(axis=1) != data.y).sum())
