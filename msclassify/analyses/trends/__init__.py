"""Features along a dose, time or grade, for ``explore`` and ``compare``."""
