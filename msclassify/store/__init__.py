"""The HDF5 files spectra.h5 and model.h5, and the output folder."""
