"""A study, whatever it came as: its measurements, what is known of them, and their features."""

from msclassify.dataset.base import Dataset, FeatureStore, Request
from msclassify.dataset.opening import Input, open_dataset, open_for
from msclassify.io.spectra.columns import Columns

__all__ = ["Columns", "Dataset", "FeatureStore", "Input", "Request", "open_dataset", "open_for"]
