"""What a library's profiles run along: m/z for spectra, and named features for a table."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array

from msclassify.arrays import Array, Floats, Ints
from msclassify.preprocessing.alignment import nearest
from msclassify.preprocessing.anchors import align_to_anchors, find_anchors
from msclassify.preprocessing.detection import local_maxima
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.peak_lists import PeakLists
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH, draw_centroids
from msclassify.preprocessing.smoothing import WIDTH_PER_SIGMA
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class MassAxis(Record, kind="mass-axis"):
    """The instrument's whole grid. There is no peak list, so a later entry may have any peaks."""

    instrument: Instrument
    anchors: PeakLists

    title: ClassVar[str] = "m/z"
    #: Bins, by which a component of a mixture may be off. Unrelated entries are not aligned to each
    #: other, so each keeps its own error of calibration. This is one peak width.
    slide: ClassVar[int] = 2
    points_per_bin: ClassVar[int] = POINTS_PER_WIDTH // 2

    @property
    def of_raw_spectra(self) -> bool:
        """Whether the peaks were found here, and not by other software."""
        return not self.instrument.centroided

    @property
    def positions(self) -> Floats:
        """Of the points."""
        return self.instrument.mz

    def name(self, point: int) -> str:
        """For people."""
        return f"{self.positions[point]:.0f}"

    def outline(self, values: Floats) -> tuple[Floats, Ints]:
        """A profile's value at each point once its peaks have their width, and their summits."""
        grid = self.instrument.mz
        curve = draw_centroids(grid, values, grid)
        return curve, local_maxima(curve, POINTS_PER_WIDTH // 2, 1e-6 * curve.max())

    @cached_property
    def spread(self) -> csr_array:
        """Points by bins: it draws each point as a peak, which is read every half width."""
        size, offsets = len(self.instrument.mz), np.arange(-7, 8)
        bell = np.exp(-0.5 * (offsets * WIDTH_PER_SIGMA / POINTS_PER_WIDTH) ** 2)
        centres = np.arange(0, size, self.points_per_bin, dtype=np.int32)
        points = centres[:, None] + offsets.astype(np.int32)
        inside = (points >= 0) & (points < size)
        values = np.broadcast_to(bell.astype(np.float32), points.shape)[inside]
        starts = np.append(0, inside.sum(axis=1).cumsum()).astype(np.int32)
        return csc_array((values, points[inside], starts), (size, len(centres))).tocsr()

    def fitted(self, lists: PeakLists) -> "MassAxis":
        """With the anchors of these reference spectra."""
        return replace(self, anchors=find_anchors(self.instrument, lists))

    def placed(self, lists: PeakLists) -> Ints:
        """The point of each peak, once its spectrum is aligned."""
        aligned = align_to_anchors(self.instrument, self.anchors, lists)
        return nearest(self.instrument.mz, aligned.peaks[:, 0])


@dataclass(frozen=True, eq=False)
class FeatureAxis(Record, kind="feature-axis"):
    """A table's features. If it is ``logged``, a value x stands for the height 2^x."""

    names: Array
    logged: bool

    title: ClassVar[str] = "Feature"
    slide: ClassVar[int] = 0
    points_per_bin: ClassVar[int] = 1
    of_raw_spectra: ClassVar[bool] = False

    @property
    def positions(self) -> Floats:
        """The features' numbers."""
        return np.arange(1.0, len(self.names) + 1)

    def name(self, point: int) -> str:
        """For people."""
        return str(self.names[point])

    def outline(self, values: Floats) -> tuple[Floats, Ints]:
        """A profile, and the features that it has."""
        return values, np.flatnonzero(values)

    @cached_property
    def spread(self) -> csr_array:
        """Each feature is a bin of its own."""
        return eye_array(len(self.names), dtype=np.float32, format="csr")

    def fitted(self, lists: PeakLists) -> "FeatureAxis":
        """A table needs no alignment."""
        return self

    def placed(self, lists: PeakLists) -> Ints:
        """The feature of each peak."""
        return lists.peaks[:, 0].astype(int)


Axis: TypeAlias = MassAxis | FeatureAxis
