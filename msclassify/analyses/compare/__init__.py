"""``compare``: which features differ between classes, or follow a column."""
