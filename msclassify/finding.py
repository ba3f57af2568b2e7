"""Something that a reader of the results should know."""

from typing_extensions import TypedDict

UNLIKE = "unlike anything in training"
"""How the status of a sample begins that gets no call for that reason."""


class Finding(TypedDict):
    """``kind`` is for programs, and ``message`` for people."""

    kind: str
    message: str
