"""The lengths and products of damped profiles, from the few bins that have a peak.

Damping fills every bin. But its axes are orthonormal, so the product of two damped profiles is
their plain product, less that of the parts that they lose along the axes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from msclassify.analyses.library.profiles import filled_columns, means, squares_of
from msclassify.analyses.library.score_limit import scatter_from
from msclassify.arrays import Floats, Ints, means_by
from msclassify.core.forms.damping import Damping

_ROUNDING = 1e-12  # Copies differ by less than this share of their squares.


@dataclass(frozen=True, eq=False)
class Damped:
    """The ``rows`` are drawn and not damped. ``along`` has their parts along the damping's axes."""

    damping: Damping
    rows: csr_array
    along: Floats

    @classmethod
    def of(cls, damping: Damping, rows: csr_array) -> "Damped":
        """From rows over the bins."""
        along = np.zeros((rows.shape[0], len(damping.axes)))
        for bins, part in filled_columns(rows):
            along += part @ damping.axes.take(bins, axis=1).T
        return cls(damping, rows.astype(float), along)

    def __getitem__(self, rows: slice) -> "Damped":
        return Damped(self.damping, self.rows[rows], self.along[rows])

    @cached_property
    def lost(self) -> Floats:
        """The share of the squares that goes along each axis."""
        return np.asarray(1 - self.damping.kept.astype(float) ** 2)

    @cached_property
    def lengths(self) -> Floats:
        """Of the damped rows."""
        return np.asarray(np.sqrt(squares_of(self.rows) - self.along**2 @ self.lost))

    def means(self, code: Ints) -> "Damped":
        """The mean row of each ``code`` from 0 up."""
        return Damped(self.damping, means(self.rows, code), means_by(self.along, code))

    def scatter(self, code: Ints) -> Floats:
        """As ``scatter_of`` the damped rows."""
        centres, count = self.means(code), np.bincount(code)
        whole = np.bincount(code, squares_of(self.rows))
        squares = whole - count * squares_of(centres.rows)
        squares -= np.bincount(code, (self.along - centres.along[code]) ** 2 @ self.lost)
        return scatter_from(squares * (squares > _ROUNDING * whole), count, centres.lengths**2)

    def scores(self) -> Floats:
        """Of each row against each."""
        products = -(self.along * self.lost) @ self.along.T
        for _, part in filled_columns(self.rows):
            products += part @ part.T
        return np.asarray(products / np.outer(self.lengths, self.lengths))

    def scores_with(self, other: "Damped") -> Floats:
        """Of each row against the same row of the other."""
        plain = self.rows.multiply(other.rows).sum(axis=1)
        products = plain - (self.along * other.along) @ self.lost
        return np.asarray(products / (self.lengths * other.lengths))

    def probes(self) -> Floats:
        """Bins by rows. A column's product with an entry's plain profile is their score."""
        along = -self.along * self.lost / self.lengths[:, None]
        probes, cells = self.damping.axes.T @ along.T.astype(np.float32), self.rows.tocoo()
        probes[cells.col, cells.row] += cells.data / self.lengths[cells.row]
        return probes
