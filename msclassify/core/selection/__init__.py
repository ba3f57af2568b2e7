"""Feature selectors, as scikit-learn estimators on plain matrices."""
