"""The results in an output folder that has no list of its files, as 0.1.0 wrote them."""

import json
import tomllib
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.hdf5 import open_hdf5, read_whole
from msclassify.store.ownership import STORES, stamp_of

_UNREADABLE = (OSError, ValueError, LookupError, TypeError, InputError)
_HEADERS = {
    "predictions.csv": (b"sample,class,prediction,", b",status"),
    "panel.csv": (b"feature,", b",frequency,"),
    "statistics.csv": (b"feature,", b",frequency,"),
}


def unlisted_results(folder: Path) -> list[str]:
    """Each is known by what it holds, since a user's file may have the same name."""
    names = [name for name in (*STORES, "results.h5") if stamp_of(folder / name)]
    settings = []
    with suppress(*_UNREADABLE):
        results = json.loads((folder / "results.json").read_bytes())
        if "msclassify" in results["provenance"]["versions"]:
            tables = list(_HEADERS) if "verdict" in results else ["predictions.csv"]
            names += ["results.json", *(name for name in tables if _has_header(folder / name))]
            settings += [results["provenance"]["settings"]] if "verdict" in results else []
    with suppress(*_UNREADABLE), open_hdf5(folder / "features.h5ad") as file:
        settings.append(json.loads(read_whole(file["uns/msclassify/provenance"]))["settings"])
    with suppress(*_UNREADABLE):
        if tomllib.loads((folder / "config.toml").read_text(encoding="utf-8")) in settings:
            names.append("config.toml")
    with suppress(OSError):
        if b"Made by msclassify" in (page := (folder / "report.html").read_bytes()):
            names.append("report.html")
            for path in folder.glob("report_figures/*.svg"):
                if b'base64,%s"' % b64encode(path.read_bytes()) in page:
                    names.append(f"report_figures/{path.name}")
    return names


def _has_header(path: Path) -> bool:
    if not path.is_file():
        return False
    start, within = _HEADERS[path.name]
    with path.open("rb") as stream:
        header = stream.readline().replace(b'"', b"")
    return header.startswith(start) and within in header
