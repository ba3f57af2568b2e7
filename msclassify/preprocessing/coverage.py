"""Spectra that cover only part of a model's range. They are NaN where they do not reach."""

from dataclasses import replace

import numpy as np

from msclassify.arrays import Floats, Mask
from msclassify.preprocessing.processed import Block
from msclassify.preprocessing.quantification import Windows
from msclassify.preprocessing.resampling import POINTS_PER_WIDTH

MOST_OF_THE_RANGE = 0.5
_EDGE = 2 * POINTS_PER_WIDTH  # so near a spectrum's end, its baseline cannot be told from a peak
_AREA_PER_WINDOW = 1.31  # a Gaussian's whole area, over that within its width


def on_whole_grid(signal: Floats, part: slice, size: int) -> Floats:
    """The ``signal`` of this ``part`` of a grid, with NaN beyond it and just inside its ends."""
    whole = np.full(size, np.nan, signal.dtype)
    whole[part] = signal
    if part.start > 0:
        whole[: part.start + _EDGE] = np.nan
    if part.stop < size:
        whole[part.stop - _EDGE :] = np.nan
    return whole


def is_partial(block: Block) -> Mask:
    """Which rows stop short at either end."""
    return np.asarray(np.isnan(block.intensity[:, [0, -1]]).any(axis=1))


def out_of_reach(windows: Windows, block: Block, error: Floats, grid: Floats) -> Mask:
    """Rows by windows: whether any of the window lies beyond the spectrum."""
    beyond = np.zeros((len(block.rows), len(windows.mz)), dtype=bool)
    if (partial := is_partial(block)).any():
        gaps = np.isnan(block.intensity[partial]).astype(np.float32)
        beyond[partial] = windows.heights(gaps, error[partial], grid) > 0
    return beyond


def current_shares(
    block: Block, common: Windows, levels: Floats, grid: Floats, noise: Floats
) -> Floats:
    """What each row's mean intensity would usually be, where that of a whole spectrum is 1."""
    area = noise * np.gradient(grid)
    peak_areas = _AREA_PER_WINDOW * np.maximum(levels - common.noise, 0) * common.width_da
    np.add.at(area, grid.searchsorted(common.mz).clip(max=len(grid) - 1), peak_areas)
    shares = np.ones(len(block.rows))
    for row in np.flatnonzero(is_partial(block)):
        reached = np.flatnonzero(~np.isnan(block.intensity[row]))
        span = np.ptp(grid[reached]) / np.ptp(grid)
        shares[row] = area[reached].sum() / area.sum() / span
    return shares


def filled(block: Block, scales: Floats) -> Block:
    """With zeros where the rows do not reach, and each row multiplied by its scale."""
    peaks = [table * [1, scale, 1] for table, scale in zip(block.peaks, scales, strict=True)]
    intensity = np.nan_to_num(block.intensity) * scales[:, None].astype(np.float32)
    return replace(block, intensity=intensity, peaks=peaks)
