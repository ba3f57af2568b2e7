"""From a folder, archive or sheet to the list of a study's spectra, samples and classes."""

from msclassify.io.study.finding import Study, find_study
from msclassify.io.study.recognition import holds_spectra

__all__ = ["Study", "find_study", "holds_spectra"]
