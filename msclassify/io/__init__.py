"""Files of spectra, sample sheets and tables."""
