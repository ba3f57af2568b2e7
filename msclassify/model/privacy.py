"""Whether a classifier keeps training samples' values."""

from dataclasses import fields
from typing import Any

from msclassify.record import Record

# Their rows, points, prototypes or cells are training samples, or may be single ones.
_WITH_ROWS = {"kernel-expansion", "neighbours", "parzen", "clusters", "cells"}


def holds_rows(value: Any) -> bool:
    """Whether a record, or any within it, is of such a kind."""
    if isinstance(value, Record):
        own = getattr(value, "kind", "") in _WITH_ROWS
        return own or any(holds_rows(getattr(value, field.name)) for field in fields(value))
    return isinstance(value, tuple) and any(map(holds_rows, value))
