"""The methods, on plain matrices. Nothing here knows of spectra or files."""
