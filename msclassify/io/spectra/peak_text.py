"""What the text formats of peak lists share."""

import re
from pathlib import Path

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits
from msclassify.io.spectra.modes import polarity_named


def kind_of_list(polarity: str, level: str) -> dict[str, object]:
    """The metadata of a list, from such fields as "Positive" and "MS2"."""
    stated = re.fullmatch(r"(?i)(?:ms)?([1-9])", level.strip())
    known = {"polarity": polarity_named(polarity), "ms_level": int(stated[1]) if stated else None}
    return {"centroided": True, **known}


def points(peaks: list[tuple[int, list[str]]], path: Path) -> tuple[Floats, Floats]:
    """From each peak's line number and its words, of which the first two count."""
    limits.check_points(len(peaks), path)
    values = np.empty((len(peaks), 2))
    for row, (number, words) in enumerate(peaks):
        try:
            values[row] = float(words[0].replace(",", ".")), float(words[1].replace(",", "."))
        except (ValueError, IndexError):
            raise InputError(
                f"{path}, line {number}: {' '.join(words)[:40]!r} is not an m/z and an intensity",
                "mend it, or export the peaks again with their intensities",
                file=path,
            ) from None
    return values[:, 0], values[:, 1]
