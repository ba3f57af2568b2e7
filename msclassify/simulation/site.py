"""The same population, measured on another instrument."""

from dataclasses import replace

import numpy as np

from msclassify.simulation.population import Population


def at_another_site(
    population: Population,
    gain_spread: float = 0.5,
    offset_ppm: float = 3000.0,
    resolution: float = 0.6,
    seed: int = 0,
) -> Population:
    """The population as another instrument shows it.

    Parameters
    ----------
    population
        As it is seen at home.
    gain_spread
        The standard deviation, between peaks, of the natural logarithm of their gains.
    offset_ppm
        The mass error that all its spectra share.
    resolution
        As a share of that at home.
    seed
        For the gains.
    """
    design = population.design
    gains = np.random.default_rng([seed, 8]).lognormal(0, gain_spread, design.peaks)
    return replace(
        population,
        design=replace(design, resolution=resolution * design.resolution),
        mz=population.mz * (1 + 1e-6 * offset_ppm),
        height=population.height * gains,
    )
