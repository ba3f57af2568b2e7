"""The ways of measuring whose spectra cannot be compared."""

import re
from collections.abc import Mapping
from typing import Any

MODES = (("linear", "reflector"), ("positive", "negative"), ("ms1", "ms2"))
#: The folder of a Bruker acquisition, such as 1SLin.
MODE_FOLDER = re.compile(r"\d+S?(Lin|Ref)", re.IGNORECASE)
_FOLDERS = {"lin": "linear", "ref": "reflector"}


def mode_named(name: str) -> str:
    """The mode that a word, or a folder's name such as 1SLin, stands for; else ""."""
    if folder := MODE_FOLDER.fullmatch(name):
        return _FOLDERS[folder[1].lower()]
    return name.lower() if any(name.lower() in pair for pair in MODES) else ""


def mode_in(location: str) -> str:
    """Linear or reflector, if the path of a Bruker acquisition says so; else ""."""
    folders = map(MODE_FOLDER.fullmatch, re.split(r"[\\/]", location)[-3:])
    return next((mode_named(folder[0]) for folder in folders if folder), "")


def polarity_named(text: str) -> str:
    """From "+", "P", "Positive" and the like; else ""."""
    words = {"positive": ("+", "p", "pos", "positive"), "negative": ("-", "n", "neg", "negative")}
    return next((name for name, own in words.items() if text.strip().lower() in own), "")


def modes_in(metadata: Mapping[str, Any]) -> frozenset[str]:
    """Those of the ``MODES`` that a spectrum is known to be in."""
    level = metadata.get("ms_level")
    known = (metadata.get("mode"), metadata.get("polarity"), level and f"ms{min(level, 2)}")
    return frozenset(filter(None, known))
