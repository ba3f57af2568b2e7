"""A section of the config file as a checked dataclass."""

import json
from collections.abc import Mapping
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from typing import Any, Self, cast

from msclassify.errors import InputError
from msclassify.record import Record


class Section(Record):
    """Base of the settings dataclasses. None means "decide from the data", "auto" in a file.

    pydantic checks values against the annotations; ``__post_init__`` checks ranges.
    """

    def updated(self, values: Mapping[str, Any]) -> Self:
        """A copy with ``values`` checked and put in."""
        if not values:
            return self
        from pydantic import ValidationError  # predict sets nothing, and starts faster without it

        current = {field.name: getattr(self, field.name) for field in fields(self)}
        for name in values.keys() - current.keys():
            close = get_close_matches(name, current, 1)
            advice = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(current)}"
            raise InputError(f"unknown setting {name!r}", advice)
        optional = {field.name for field in fields(self) if field.default is None}
        given = {
            name: None if name in optional and str(value) == "auto" else value
            for name, value in values.items()
        }
        try:
            # As JSON, strict checking takes lists for tuples, yet no text or true for a number.
            text = json.dumps(current | given, default=_as_json)
            checked: Self = _checker(cast(type, type(self))).validate_json(text, strict=True)
        except ValidationError as faults:
            fault = faults.errors()[0]
            if not fault["loc"]:
                raise InputError(str(fault["ctx"]["error"])) from None
            name, demand = str(fault["loc"][0]), fault["msg"].removeprefix("Input ")
            raise InputError(f"the setting {name} {demand}, not {values[name]!r}") from None
        return checked

    def as_dict(self) -> dict[str, Any]:
        """The values as a config file holds them."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: "auto" if value is None else value for name, value in values.items()}


@cache
def _checker(section: type) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(section)


def _as_json(value: Any) -> Any:
    """numpy's numbers and arrays as Python's. Anything else fails the check as an object."""
    return value.tolist() if hasattr(value, "tolist") else {}
