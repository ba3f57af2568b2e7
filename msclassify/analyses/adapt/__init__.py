"""``adapt``: carry a model to another instrument or site."""
