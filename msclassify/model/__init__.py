"""Everything between a raw measurement and a class, frozen."""

from msclassify.model.frozen import FrozenModel, Preprocessor
from msclassify.model.peaks import PeakPreprocessor
from msclassify.model.table import TablePreprocessor

__all__ = ["FrozenModel", "PeakPreprocessor", "Preprocessor", "TablePreprocessor"]
