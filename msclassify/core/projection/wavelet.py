"""MICA's smoothing: fine wavelet details are rebuilt from their first principal component.

Once fitted, the smoothing is affine. The transform is therefore held as sparse matrices, whose
transposes let any later projection be folded into one matrix of weights.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pywt
from scipy.sparse import csr_array

from msclassify.arrays import Floats
from msclassify.core.solvers.principal import principal_axes


def deepest_level(n_features: int, wavelet: str) -> int:
    """The last level at which some coefficient is free of edge effects."""
    if wavelet not in pywt.wavelist(kind="discrete"):
        raise ValueError(f"unknown wavelet {wavelet!r}; try db8, sym8, coif4 or bior4.4")
    return int(pywt.dwt_max_level(n_features, wavelet))


@dataclass(frozen=True, eq=False)
class Level:
    """One step of ``pywt.dwt`` in symmetric mode, and of its inverse, acting on columns."""

    coarse: csr_array
    detail: csr_array
    from_coarse: csr_array
    from_detail: csr_array


@lru_cache(maxsize=16)
def _level(length: int, wavelet: str) -> Level:
    bank = pywt.Wavelet(wavelet)
    taps = bank.dec_len
    size = (length + taps - 1) // 2
    coefficient, tap = np.divmod(np.arange(size * taps), taps)
    mirrored = np.pad(np.arange(length), taps, mode="symmetric")
    source = mirrored[2 * coefficient + 1 - tap + taps]
    target = 2 * coefficient + tap + 2 - taps
    inside = (target >= 0) & (target < length)
    analysis = [
        csr_array((np.tile(weights, size), (coefficient, source)), shape=(size, length))
        for weights in (bank.dec_lo, bank.dec_hi)
    ]
    where = (target[inside], coefficient[inside])
    synthesis = [
        csr_array((np.tile(weights, size)[inside], where), shape=(length, size))
        for weights in (bank.rec_lo, bank.rec_hi)
    ]
    return Level(*analysis, *synthesis)


class Smoothing:
    """x* = centre + (x - centre) S, fitted to the rows of ``X``. Level 1 is the finest."""

    def __init__(self, X: Floats, wavelet: str, depth: int) -> None:
        self.centre: Floats = X.mean(axis=0)
        self._levels: list[tuple[Level, Floats]] = []
        signal = np.ascontiguousarray((X - self.centre).T)
        for _ in range(depth):
            level = _level(len(signal), wavelet)
            self._levels.append((level, principal_axes((level.detail @ signal).T, 1)[1]))
            signal = level.coarse @ signal

    def apply(self, X: Floats) -> Floats:
        """The meta-profile of each row."""
        return self.centre + self._filter((X - self.centre).T, transposed=False).T

    def fold_into(self, loadings: Floats) -> Floats:
        """S @ loadings, the weights that smooth and project in one step."""
        return self._filter(loadings, transposed=True)

    def _filter(self, signal: Floats, transposed: bool) -> Floats:
        signal = np.ascontiguousarray(signal)
        kept = []
        for level, axis in self._levels:
            detail = (level.from_detail.T if transposed else level.detail) @ signal
            signal = (level.from_coarse.T if transposed else level.coarse) @ signal
            kept.append(
                ((level.detail.T if transposed else level.from_detail) @ axis, axis.T @ detail)
            )
        for (level, _), (shape, amount) in zip(self._levels[::-1], kept[::-1], strict=True):
            signal = (level.coarse.T if transposed else level.from_coarse) @ signal + shape @ amount
        return signal
