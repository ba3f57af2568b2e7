"""What the folders and files around a Bruker acquisition say of its analyte."""

import json
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from msclassify.errors import InputError
from msclassify.io.spectra.bruker_paths import split_path
from msclassify.io.text import read_text

UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def analyte(fid: Path) -> str:
    """The name that the lab gave a Biotyper spot, whose folder has only a UUID; else ""."""
    parts = split_path(fid.absolute().parts)[0]
    # Building a Path takes longer than asking the disk, and there is one for each spectrum.
    info = os.path.join(*parts, "info")  # noqa: PTH118
    found = _json(Path(info)) if os.path.isfile(info) else {}  # noqa: PTH113
    if "AnalyteId" not in found and parts and UUID.fullmatch(parts[-1]):
        folder = Path(*parts)
        run = folder.with_name("runInfo.json")
        found = (
            _run(run, run.stat().st_mtime_ns).get(folder.name.lower(), {}) if run.is_file() else {}
        )
    return str(found.get("AnalyteId") or "").strip()


@lru_cache(maxsize=4)
def _run(path: Path, _changed: int) -> dict[str, dict[str, Any]]:
    listed = _json(path).get("Analytes")
    entries = [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []
    return {str(entry.get("AnalyteUid")).lower(): entry for entry in entries}


def _json(path: Path) -> dict[str, Any]:
    try:
        found = json.loads(read_text(path)) if path.is_file() else {}
    except (InputError, ValueError, RecursionError):  # Anyone's notes may be called "info".
        return {}
    return found if isinstance(found, dict) else {}
