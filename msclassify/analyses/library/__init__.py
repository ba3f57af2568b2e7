"""``library`` and ``identify``: reference profiles, and new samples against them."""
