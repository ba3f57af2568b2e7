"""NIST's MSP: for each list, ``key: value`` lines, ``Num Peaks``, and that many peaks."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msclassify.arrays import Floats
from msclassify.errors import InputError
from msclassify.io.rows import lines
from msclassify.io.spectra.peak_text import kind_of_list, points
from msclassify.io.spectra.scan import Scan, damaged
from msclassify.io.text import read_text

_FIELD = re.compile(r"([^\W\d][^:]*):(.*)")
_NUMBERS_ONLY = re.compile(r"[-+.\deE\s,:;()\[\]{}]*")
_DECIMAL_COMMAS = re.compile(r"\d+,\d+\s+\d+(,\d+)?")

_Lines = list[tuple[int, str]]


def scans(path: Path) -> Iterator[Scan]:
    """Every list, by its name."""
    count = 0
    for count, (fields, below) in enumerate(_records(path), 1):
        name = fields.get("name") or fields.get("compoundname") or fields.get("title")
        decode = partial(_decode, path, fields.get("numpeaks", ""), below)
        level = fields.get("spectrumtype") or fields.get("mslevel", "")
        kind = kind_of_list(fields.get("ionmode", ""), level)
        yield Scan(path, decode, {"name": name, "id": str(count), **kind})
    if not count:
        raise InputError(
            f"{path} has no line 'Num Peaks:', so it is not MSP", "export it again", file=path
        )


def _records(path: Path) -> Iterator[tuple[dict[str, str], _Lines]]:
    fields: dict[str, str] = {}
    below: _Lines = []
    for number, line in enumerate(map(str.strip, lines(read_text(path))), 1):
        if field := _FIELD.match(line):
            key = re.sub(r"[\W_]", "", field[1]).lower()
            if below or (key == "name" and "numpeaks" in fields and "name" in fields):
                yield fields, below
                fields, below = {}, []
            fields[key] = field[2].strip()
        elif "numpeaks" in fields and line and line[0] != "#":
            below.append((number, line))
    if "numpeaks" in fields or "name" in fields:
        yield fields, below


def _decode(path: Path, stated: str, below: _Lines) -> tuple[Floats, Floats]:
    if not stated.isdecimal():
        raise damaged(path, "a list has no number of peaks")
    peaks = []
    for number, line in below:
        line = re.sub('"[^"]*"', " ", line)
        if _DECIMAL_COMMAS.fullmatch(line.strip()):
            line = line.replace(",", ".")
        words = re.findall(r"[^\s,:;()\[\]{}]+", line)
        # A line has one peak and perhaps its annotation, or several peaks.
        several = len(below) < int(stated) and _NUMBERS_ONLY.fullmatch(line)
        peaks += [(number, words[i : i + 2]) for i in range(0, len(words) if several else 1, 2)]
    if len(peaks) != int(stated):
        raise damaged(path, f"a list states {int(stated):,} peaks and has {len(peaks):,}")
    return points(peaks, path)
