"""Each measurement as a short list of peaks, which is all that a library keeps of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from msclassify.arrays import Floats, Ints
from msclassify.preprocessing import steps
from msclassify.preprocessing.detection import curvature, significant_maxima
from msclassify.preprocessing.instrument import Instrument
from msclassify.preprocessing.processed import Block
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH
from msclassify.record import Record

# Below the limit of detection. Faint peaks tell strains apart, and false ones average out.
_FAINTEST_SNR = 3.0


@dataclass(frozen=True, eq=False)
class PeakLists(Record, kind="peak-lists"):
    """Rows of position, height and signal-to-noise. List i runs from ``start[i]`` to the next."""

    peaks: Floats
    start: Ints

    @classmethod
    def of(cls, lists: Sequence[Floats]) -> "PeakLists":
        """From one table for each list."""
        peaks = np.concatenate([np.empty((0, 3)), *lists], dtype=np.float32)
        return cls(peaks, np.cumsum([0, *map(len, lists)]))

    def __len__(self) -> int:
        return len(self.start) - 1

    def __getitem__(self, number: int) -> Floats:
        return self.peaks[self.start[number] : self.start[number + 1]]

    def __iter__(self) -> Iterator[Floats]:
        return (self[number] for number in range(len(self)))

    @property
    def owner(self) -> Ints:
        """The list that each peak is in."""
        return np.repeat(np.arange(len(self)), np.diff(self.start))


def with_faint_peaks(instrument: Instrument, block: Block) -> Iterator[Floats]:
    """Each spectrum's peaks, down to fainter ones than detection reports."""
    if instrument.centroided:
        yield from block.peaks
        return
    grid, usual = instrument.mz, instrument.noise
    typical = np.median(usual[:: len(usual) // 32])
    for intensity, own, clear in zip(
        block.intensity, block.quality["noise"], block.peaks, strict=True
    ):
        signal, noise = np.nan_to_num(intensity).astype(float), usual * max(own / typical, 1)
        response = curvature(signal, POINTS_PER_WIDTH)
        position = significant_maxima(response, noise, POINTS_PER_WIDTH, 1e-3)[0]
        mz, height, level = (steps.at_positions(v, position) for v in (grid, signal, noise))
        kept = (height > _FAINTEST_SNR * level) & ~steps.excluded(mz, instrument.settings)
        yield np.column_stack([mz, height, height / level])[kept] if kept.any() else clear
