"""Classifiers, as scikit-learn estimators on plain matrices."""
