"""From a folder, archive, sheet or list to a study's spectra, with their samples and classes."""

from msclassify.io.study.finding import StudyFiles, find_study
from msclassify.io.study.listed import listed_study, matrix_study
from msclassify.io.study.recognition import holds_spectra

__all__ = ["StudyFiles", "find_study", "holds_spectra", "listed_study", "matrix_study"]
