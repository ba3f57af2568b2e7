"""What the text formats of peak lists share."""

from pathlib import Path

import numpy as np

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io import limits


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
