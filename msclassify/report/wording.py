"""Numbers as the page shows them. What is not known shows as a dash."""

from collections.abc import Callable, Mapping
from typing import Any

from msclassify.phrases import counted, feature_label

_UNKNOWN = "–"


def number(value: float | None, form: str = ".3f") -> str:
    """In a format, with a true minus sign."""
    if value is None or value != value:
        return _UNKNOWN
    text = format(value, form)
    return "−" + text[1:] if text.startswith("-") else text


def interval(figure: Mapping[str, Any] | None, form: str = ".3f", gap: str = " ") -> str:
    """An estimate with its limits."""
    if not figure:
        return _UNKNOWN
    estimate, low, high = (number(figure[key], form) for key in ("estimate", "low", "high"))
    return f"{estimate}{gap}({low}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high})"


def p_value(value: float | None) -> str:
    """Two digits, down to where more would mean nothing."""
    return "< 0.0001" if value is not None and value < 1e-4 else number(value, ".2g")


FILTERS: dict[str, Callable[..., Any]] = {
    "number": number,
    "interval": interval,
    "p": p_value,
    "counted": counted,
    "feature": feature_label,
}
