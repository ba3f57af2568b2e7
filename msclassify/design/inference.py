"""One thing that was worked out about a study's design."""

from typing import Literal

from typing_extensions import TypedDict


class Inference(TypedDict):
    """``source`` is what it was inferred from, or empty if nothing told.

    ``columns`` are the sheet's columns among that. ``option`` overrides it.
    """

    what: Literal["subjects", "batches", "order", "confounders"]
    source: str
    columns: list[str]
    message: str
    option: str
