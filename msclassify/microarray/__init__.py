"""The adapter: from the values of any table to what the methods expect, fitted inside folds."""

from msclassify.microarray.adapter import Adapter
from msclassify.microarray.fitting import fit_adapter

__all__ = ["Adapter", "fit_adapter"]
