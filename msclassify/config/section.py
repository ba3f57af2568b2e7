"""A section of the config file as a checked dataclass."""

from collections.abc import Mapping
from dataclasses import fields, replace
from difflib import get_close_matches
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Literal, Self, Union, get_args, get_origin, get_type_hints

from msclassify.errors import InputError
from msclassify.record import Record


class Section(Record):
    """Base of the settings dataclasses. None means "decide from the data", "auto" in a file.

    Values are checked against the annotations; ``__post_init__`` checks ranges.
    """

    def updated(self, values: Mapping[str, Any]) -> Self:
        """A copy with ``values`` checked and put in."""
        hints = get_type_hints(type(self))
        names = [field.name for field in fields(self)]
        checked = {}
        for name, value in values.items():
            if name not in names:
                close = get_close_matches(name, names, 1)
                advice = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(names)}"
                raise InputError(f"unknown setting {name!r}; {advice}")
            try:
                checked[name] = _convert(value, hints[name])
            except TypeError:
                wanted = _describe(hints[name])
                raise InputError(f"the setting {name} must be {wanted}, not {value!r}") from None
        return replace(self, **checked)

    def as_dict(self) -> dict[str, Any]:
        """The values as a config file holds them."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: "auto" if value is None else value for name, value in values.items()}


def _convert(value: Any, hint: Any) -> Any:
    origin, options = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if NoneType in options and (value is None or (isinstance(value, str) and value == "auto")):
            return None
        for option in options:
            try:
                return _convert(value, option)
            except TypeError:
                continue
    elif origin is Literal:
        if value in options:
            return value
    elif origin is tuple:
        if isinstance(value, list | tuple):
            parts = options[:1] * len(value) if options[-1] is ... else options
            if len(parts) == len(value):
                return tuple(map(_convert, value, parts))
    elif isinstance(value, bool):
        if hint is bool:
            return value
    elif isinstance(value, {float: Real, int: Integral}.get(hint, hint)):
        return hint(value)
    raise TypeError


def _describe(hint: Any) -> str:
    origin, options = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, options))
    if origin is Literal:
        return "one of " + ", ".join(map(repr, options))
    if origin is tuple:
        return f"a list (each {_describe(options[0])})"
    words = {float: "a number", int: "a whole number", str: "text", bool: "true or false"}
    return words.get(hint, '"auto"')
