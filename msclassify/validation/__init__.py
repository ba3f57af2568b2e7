"""Honest figures: designs, splits, the nested loop, tests and intervals."""
