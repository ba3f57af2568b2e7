"""Studies whose peaks and markers are known."""

from msclassify.simulation.design import Design
from msclassify.simulation.files import simulate
from msclassify.simulation.population import Population, draw_population
from msclassify.simulation.site import at_another_site
from msclassify.simulation.study import SimulatedStudy, draw_study

__all__ = [
    "Design",
    "Population",
    "SimulatedStudy",
    "at_another_site",
    "draw_population",
    "draw_study",
    "simulate",
]
