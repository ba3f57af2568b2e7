"""Mass alignment among spectra that may have no peak in common, as those of many species.

A cohort has one reference. Here each family of like spectra has its own, the landmarks of one
member, its anchor. A spectrum is aligned to the anchor that it shares most peaks with.
"""

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.preprocessing.alignment import Landmarks, Reference, landmarks, warp_peaks
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.peak_lists import PeakLists
from msclassify.progress import track

_TRIED = 3
_LEAST_MATCHES = 4
# Shares of a spectrum's landmarks. Among thousands of anchors, chance matches some.
_RELATED, _SAME_FAMILY = 0.35, 0.6
_BINS_IN_SEARCH = 3


class _Index:
    """Which anchors have a peak near each m/z, in bins that are coarse enough to hide drift."""

    def __init__(self, instrument: Instrument, most: int) -> None:
        self.instrument = instrument
        self.anchors: list[Floats] = []
        self._step = 1e-6 * max(instrument.max_shift_ppm, 1000) / _BINS_IN_SEARCH
        self._margin = 3 * _BINS_IN_SEARCH + 2
        self._near = np.zeros((self._bin(instrument.mz[-1:])[0] + self._margin, most), np.uint8)
        self._size = np.zeros(most)

    def _bin(self, mz: Floats) -> Ints:
        grid = self.instrument.mz
        inside = mz.clip(grid[0], grid[-1])
        return np.asarray(np.log(inside / grid[0]) / self._step + self._margin, dtype=int)

    def add(self, new: PeakLists) -> None:
        bins, first = self._bin(new.peaks[:, 0]), len(self.anchors)
        owner = first + new.owner
        for side in (-1, 0, 1):
            self._near[bins + side, owner] = 1
        self._size[first : first + len(new)] = np.diff(new.start)
        self.anchors += new

    def align(self, peaks: Floats, marks: Landmarks) -> tuple[Floats, float]:
        """The peaks at their aligned m/z, and the share of the landmarks that found a match."""
        grid, count = self.instrument.mz, len(self.anchors)
        bins = self._bin(marks.mz[marks.weight > 0])
        shared = np.max(
            [self._near[bins + shift, :count].sum(axis=0, dtype=np.uint8) for shift in (-2, 0, 2)],
            axis=0,
        )
        best, aligned = 0.0, peaks
        likely = -(shared / np.sqrt(self._size[:count]))
        for number in np.argsort(likely.astype(np.float32), kind="stable")[:_TRIED]:
            mz, _, snr = self.anchors[number].astype(float).T
            weight = snr**2 / (snr**2 + 100)
            reference = Reference(mz, weight, self.instrument.max_shift_ppm, _LEAST_MATCHES)
            warps = reference.warps(marks, grid, self.instrument.settings.alignment)
            share = warps.matched[0] / min(len(bins), len(mz))
            if warps.trusted[0] and share >= max(best, _RELATED):
                moved = warp_peaks([peaks], warps.error, grid)[0]
                best, aligned = share, np.column_stack([moved, peaks[:, 1:]])
            if best >= _SAME_FAMILY:
                break
        return aligned, best


def find_anchors(instrument: Instrument, lists: PeakLists) -> PeakLists:
    """Go through the spectra, clearest first. One that is in no family so far starts its own."""
    marks, index = landmarks(list(lists), instrument.mz), _Index(instrument, len(lists))
    order = np.argsort(-marks.weight.sum(axis=1), kind="stable")
    for row in track(order, "Finding like spectra", len(order)):
        peaks, share = index.align(lists[row], marks[np.array([row])])
        if share < _SAME_FAMILY:
            clearest = np.argsort(-peaks[:, 2], kind="stable")[: marks.mz.shape[1]]
            index.add(PeakLists.of([peaks[np.sort(clearest)]]))
    return PeakLists.of(index.anchors)


def align_to_anchors(instrument: Instrument, anchors: PeakLists, lists: PeakLists) -> PeakLists:
    """Each list by itself. One that is related to no anchor stays as it is."""
    marks, index = landmarks(list(lists), instrument.mz), _Index(instrument, len(anchors))
    index.add(anchors)
    rows = track(range(len(lists)), "Aligning", len(lists))
    return PeakLists.of([index.align(lists[row], marks[np.array([row])])[0] for row in rows])
