"""Mascot generic format: peak lists between BEGIN IONS and END IONS."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.rows import lines
from msclassify.io.spectra.peak_text import kind_of_list, points
from msclassify.io.spectra.scan import Scan, damaged
from msclassify.io.text import read_text

_MS1 = re.compile(r"(?im)^\s*MSLEVEL\s*=\s*1\b")


def scans(path: Path) -> Iterator[Scan]:
    """Every list, as few files state a level. Beside MS1 lists, fragments are left out."""
    text = read_text(path)
    has_ms1, count = _MS1.search(text) is not None, 0
    fields: dict[str, str] = {}
    peaks: list[tuple[int, list[str]]] | None = None
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        if line.upper() == "BEGIN IONS":
            if peaks is not None:
                raise damaged(path, f"END IONS is missing above line {number}")
            fields, peaks, count = {}, [], count + 1
        elif not line or line[0] in "#;!/":
            continue
        elif peaks is None:
            if count and "=" not in line:
                raise damaged(path, f"line {number} lies outside BEGIN IONS and END IONS")
        elif line.upper() == "END IONS":
            if not has_ms1 or fields.get("MSLEVEL", "1") == "1":
                yield Scan(path, partial(points, peaks, path), _describe(fields, count))
            peaks = None
        elif "=" in line and not line[0].isdigit():
            key, _, value = line.partition("=")
            fields[key.strip().upper()] = value.strip()
        else:
            peaks.append((number, line.split()))
    if peaks is not None:
        raise damaged(path, "its last END IONS is missing")
    if not count:
        raise InputError(
            f"{path} has no line BEGIN IONS, so it is not MGF", "export it again", file=path
        )


def _describe(fields: dict[str, str], number: int) -> dict[str, object]:
    seconds = re.match(r"\d+\.?\d*", fields.get("RTINSECONDS", ""))
    return {
        "name": fields.get("TITLE") or fields.get("NAME"),
        "id": str(number),
        **kind_of_list(
            fields.get("IONMODE") or fields.get("CHARGE", "")[-1:], fields.get("MSLEVEL", "")
        ),
        "retention_time": float(seconds[0]) if seconds else None,
    }
