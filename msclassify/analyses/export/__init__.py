"""``export``: features and spectra for other programs."""
