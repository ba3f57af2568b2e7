"""``sheet``: a draft sample sheet."""
