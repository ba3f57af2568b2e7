"""``discover``: find a panel, validate it, and freeze it."""
