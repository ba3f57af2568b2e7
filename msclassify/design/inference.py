"""One thing that was worked out about a study's design."""

from typing import Literal, NotRequired

import pandas as pd
from typing_extensions import TypedDict

from msclassify.io.origins import Origin, weakest

OF_SUBJECTS = ("subjects", "look_alikes")


class Inference(TypedDict):
    """``source`` is what it was inferred from, or empty if nothing told.

    ``columns`` are the sheet's columns among that. ``option`` overrides it. If it has a source,
    ``origin`` says whether it was stated, recorded or guessed.
    """

    what: Literal["subjects", "batches", "order", "confounders", "look_alikes"]
    source: str
    columns: list[str]
    message: str
    option: str
    origin: NotRequired[Origin]


def with_origin(inference: Inference, origins: pd.DataFrame) -> Inference:
    """Unless it is a guess itself, it is as sure as the least sure of its columns."""
    if not inference["source"] or "origin" in inference:
        return inference
    return inference | {"origin": weakest(origins.filter(inference["columns"]))}
