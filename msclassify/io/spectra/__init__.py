"""Readers of raw spectra, one module a format."""

from msclassify.io.spectra.reading import read_spectra

__all__ = ["read_spectra"]
