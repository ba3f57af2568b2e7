"""Every plot and table of a result, to download."""

import asyncio
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from nicegui import ui

from msclassify.app.downloads import PICTURES, result_at, tables_of
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, heading, link_button, soft
from msclassify.phrases import feature_label
from msclassify.results.result import Result

_FILES = {".csv": "", ".nwk": " (the tree, as Newick)"}


async def show(visit: Visit) -> None:
    """Of the result in the folder that the address names."""
    workspace, folder = visit.workspace, visit.query.get("path", "")
    result = await asyncio.to_thread(result_at, workspace, folder)
    stem = PurePosixPath(folder).name
    with ui.row().classes("spread"):
        with ui.row().classes("tools"):
            heading("Plots and tables")
            soft(folder)
        link_button("Back to the result", visit.address("result", path=folder))
    with ui.card():
        heading("Tables", 2)
        with ui.row().classes("tools roomy"):
            for path in workspace.members(folder):
                if path.suffix in _FILES:
                    ui.link(path.name + _FILES[path.suffix], visit.file(workspace.name(path)))
        soft("The smaller tables of the result and its report, as CSV:")
        with ui.row().classes("tools"):
            for name, table in tables_of(result.summary).items():
                csv_button(f"{stem}-{name}", table.copy, _title(name))
    if not isinstance(result, Result):
        soft("Each label has its own plots. Click it in the result.")
        return
    soft("SVG stays sharp at any size, and its text can be edited. PNG has 300 dots an inch.")
    with ui.element("div").classes("gallery"):
        for name in await asyncio.to_thread(lambda: result.figures):
            address, title = f"./plot/{quote(folder)}/{name}", _plot_title(name, result.summary)
            with ui.card():
                with ui.row().classes("tools"):
                    heading(title, 2)
                    for kind in PICTURES:
                        link = ui.link(kind.upper(), f"{address}.{kind}")
                        link.props["download"] = f"{stem}-{name}.{kind}"
                        link.props["aria-label"] = f"{title} as {kind.upper()}"
                picture = ui.element("img").props("loading=lazy")
                picture.props.update(src=f"{address}.svg", alt=title)


def _title(name: str) -> str:
    words = name.replace("_", " ").replace("-", " ").capitalize().split()
    return " ".join(w.upper() if w.lower() in ("roc", "pca", "umsa") else w for w in words)


def _plot_title(name: str, summary: Mapping[str, Any]) -> str:
    """The plot of a feature does not show its name."""
    kind, _, place = name.partition("-")
    if kind == "ratio":
        return str(summary["ratios"][int(place) - 1]["ratio"])
    if kind != "feature":
        return _title(name)
    each = (summary.get("panel") or summary["top"])[int(place) - 1]
    return f"{place}. {feature_label(each['feature'], each.get('gene')).replace('mz_', 'm/z ')}"
