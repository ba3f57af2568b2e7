"""A result's plots as pictures for a paper, and the tables of its report as CSV."""

import threading
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

import pandas as pd

import msclassify as ms
from msclassify.app.saved import saved_at
from msclassify.app.workspace import Workspace
from msclassify.errors import InputError
from msclassify.report.style import styled
from msclassify.results.result import Result

if TYPE_CHECKING:
    from msclassify.analyses.load_result import AnyResult

PICTURES = {"svg": "image/svg+xml", "png": "image/png"}
_DOTS_PER_INCH = 300  # What journals ask for. In an SVG file it holds for crowds of points.
_drawing = threading.Lock()  # matplotlib's settings are global.


def result_at(workspace: Workspace, folder: str) -> "AnyResult":
    """Kept for the next look, as long as it is not replaced."""
    made = saved_at(workspace, folder).made
    workspace.refuse_links_out(workspace.path(folder))
    return _kept(workspace.path(folder), made)


@lru_cache(2)
def _kept(folder: Path, _made: object) -> "AnyResult":
    return ms.load_result(folder)


def plot_file(workspace: Workspace, name: str) -> tuple[bytes, str]:
    """The content and media type of a result's plot, named like "results/panel-1/roc.png"."""
    path, stream = PurePosixPath(name), BytesIO()
    kind = path.suffix.removeprefix(".")
    with _drawing, styled():
        result = result_at(workspace, path.parent.as_posix())
        if kind not in PICTURES or not isinstance(result, Result):
            raise InputError(f"there is no plot {name}")
        result.figure(path.stem).savefig(stream, format=kind, dpi=_DOTS_PER_INCH)
    return stream.getvalue(), PICTURES[kind]


def tables_of(summary: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """Whatever in a results.json has rows and columns, by the keys that lead there."""
    tables = {}
    for key, value in summary.items():
        if not value or key == "provenance":
            continue
        if key == "confusion":
            classes = pd.Index(summary["classes"], name="class")
            called = [f"called {name}" for name in classes]
            tables[key] = pd.DataFrame(value, classes, called).reset_index()
        elif isinstance(value, list) and isinstance(value[0], dict):
            tables[key] = pd.json_normalize(value, sep="_")
        elif isinstance(value, dict) and all(isinstance(v, dict | None) for v in value.values()):
            rows = [{"name": name, **row} for name, row in value.items() if row]
            tables |= {key: pd.json_normalize(rows, sep="_")} if rows else {}
        elif isinstance(value, dict) and _are_columns(value):
            tables[key] = pd.DataFrame(value)
        elif isinstance(value, dict):
            tables |= {f"{key}-{name}": table for name, table in tables_of(value).items()}
    return {name: table.map(_in_one_cell) for name, table in tables.items()}


def _are_columns(parts: Mapping[str, Any]) -> bool:
    lengths = {len(each) if isinstance(each, list) else 0 for each in parts.values()}
    return len(lengths) == 1 and lengths != {0}


def _in_one_cell(value: Any) -> Any:
    return "; ".join(map(str, value)) if isinstance(value, list) else value
