"""``process``: raw spectra to a feature store."""
