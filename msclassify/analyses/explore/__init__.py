"""``explore``: how samples resemble each other."""
