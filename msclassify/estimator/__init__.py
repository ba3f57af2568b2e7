"""What all methods share: the scikit-learn interface, and the data that they learn from."""

from msclassify.estimator.base import Classifier, Projection, Selector, frozen
from msclassify.estimator.training import Training, assign_folds

__all__ = ["Classifier", "Projection", "Selector", "Training", "assign_folds", "frozen"]
