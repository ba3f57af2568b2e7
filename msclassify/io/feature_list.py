"""A fixed panel, from a file."""

import os
import re
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.sheet import read_sheet
from msclassify.io.text import read_text


def listed_features(given: object) -> object:
    """``features`` may name a file: a panel.csv, or one feature a line. Else it stays as it is."""
    if (
        not isinstance(given, str | os.PathLike)
        or len(str(given)) > 250
        or not Path(given).is_file()
    ):
        return given
    lines = [line.strip() for line in read_text(Path(given)).splitlines() if line.strip()]
    if lines and re.match(r'"?(features?|genes?|peaks?|m/?z)"?([,;\t]|$)', lines[0], re.I):
        lines = list(read_sheet(Path(given)).iloc[:, 0])
    if not lines:
        raise InputError(f"{given} lists no features", file=given)
    return lines
