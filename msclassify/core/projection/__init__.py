"""Projections, as scikit-learn transformers on plain matrices."""
