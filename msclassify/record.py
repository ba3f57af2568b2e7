"""Fitted state as plain data, so that it can be stored without pickles."""

from typing import Any, ClassVar


class Record:
    """Base of the frozen dataclasses that go into files.

    A field holds a numeric, boolean or text array, a bool, int, float, str or None, another
    record, or a tuple of these. ``kind`` and the field names are part of the file formats::

        @dataclass(frozen=True)
        class Linear(Scorer, kind="linear"):
            weights: Floats
    """

    kind: ClassVar[str]
    kinds: ClassVar[dict[str, type["Record"]]] = {}
    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            if kind in Record.kinds:
                raise TypeError(f"two records are called {kind!r}")
            cls.kind = kind
            Record.kinds[kind] = cls
