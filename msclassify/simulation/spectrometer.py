"""A time-of-flight instrument: peak heights in, a raw spectrum out."""

from typing import TypeVar

import numpy as np

from msclassify.arrays import Floats
from msclassify.simulation.design import Design
from msclassify.spectrum import Spectrum

MATRIX_END_MZ = 700.0
_CEILING = 65535
Mass = TypeVar("Mass", float, Floats)


def peak_width_da(design: Design, mz: Mass) -> Mass:
    """The width at half height: a fixed spread in time, and one in energy that grows with mass."""
    relative = mz / (design.mz_min * design.mz_max) ** 0.5
    width: Mass = mz / design.resolution * (0.4 / relative + 0.4 + 0.2 * relative) ** 0.5
    return width


def acquire(
    design: Design,
    mz: Floats,
    heights: Floats,
    error_ppm: Floats,
    rng: np.random.Generator,
    breadth: Floats | float = 1.0,
) -> Spectrum:
    """One spectrum. ``error_ppm`` has the mass error and its tilt, as from a wrong delay."""
    axis = np.linspace(design.mz_min**0.5, design.mz_max**0.5, design.points) ** 2
    width = breadth * peak_width_da(design, mz) * rng.lognormal(0, 0.05)
    if design.isotopes:
        mz, heights, width = _with_isotopes(mz, heights, width)
    middle = (design.mz_min * design.mz_max) ** 0.5
    mz = mz * (1 + 1e-6 * (error_ppm[0] + error_ppm[1] * ((middle / mz) ** 0.5 - 1)))
    signal = _peaks(axis, mz, heights, width) + _background(design, axis, rng)
    signal *= rng.lognormal(0, 0.25)
    # Electronic and counting noise, a little smoothed by the amplifier.
    noise = np.convolve(rng.normal(size=design.points + 2), [0.3, 0.9, 0.3], "valid")
    counts = 40 + signal + design.noise * np.sqrt(64 + 0.6 * signal) * noise
    return Spectrum(axis, np.rint(counts).clip(0, _CEILING))


def _with_isotopes(mz: Floats, heights: Floats, width: Floats) -> tuple[Floats, Floats, Floats]:
    """Poisson numbers of heavy atoms, as in an average peptide. The tallest isotope has 1."""
    extra = np.arange(int(8 + mz.max() / 900))
    log_shares = extra * np.log(mz[:, None] / 1850) - np.cumsum(np.log(np.maximum(extra, 1)))
    shares = np.exp(log_shares - log_shares.max(axis=1, keepdims=True))
    masses = mz[:, None] + 1.0028 * extra
    return masses.ravel(), (heights[:, None] * shares).ravel(), width.repeat(len(extra))


def _peaks(axis: Floats, mz: Floats, heights: Floats, width: Floats) -> Floats:
    """Gaussian cores on Lorentzian feet, leaning to high mass."""
    first, last = axis.searchsorted(mz - 12 * width), axis.searchsorted(mz + 12 * width)
    counts = last - first
    peak = np.repeat(np.arange(len(mz)), counts)
    point = np.arange(counts.sum()) + np.repeat(last - counts.cumsum(), counts)
    offset = (axis[point] - mz[peak]) / width[peak]
    square = (2 * offset / np.where(offset > 0, 1.1, 0.9)) ** 2
    shape = 0.8 * np.exp2(-square) + 0.2 / (1 + square)
    return np.bincount(point, heights[peak] * shape, len(axis)).astype(float)


def _background(design: Design, axis: Floats, rng: np.random.Generator) -> Floats:
    """A decaying baseline with a hump, and the crowd of matrix ions at low mass."""
    time = np.linspace(0, 1, design.points)
    decay, hump, rate = rng.lognormal(np.log([700, 150, 4]), [0.3, 0.4, 0.15])
    baseline: Floats = decay * np.exp(-rate * time) + hump * np.exp(-(((time - 0.3) / 0.15) ** 2))
    if design.mz_min >= MATRIX_END_MZ:
        return baseline
    mz = np.arange(100, MATRIX_END_MZ, 6.0)
    mz += 2 * np.sin(mz)
    heights = 20000 * np.exp(-(((mz - 250) / 200) ** 2)) * rng.lognormal(0, 0.8, len(mz))
    return baseline + _peaks(axis, mz, heights, peak_width_da(design, mz))
