"""Something that a reader of the results should know."""

from typing_extensions import TypedDict


class Finding(TypedDict):
    """``kind`` is for programs, and ``message`` for people."""

    kind: str
    message: str
