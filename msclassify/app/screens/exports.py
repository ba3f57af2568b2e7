"""Buttons that download what a screen shows."""

import asyncio
import json
from collections.abc import Callable

import pandas as pd
from nicegui import ui

from msclassify.errors import InputError
from msclassify.io.spreadsheet import csv_text

_WIDTH_MM, _DOTS_PER_INCH = 180, 600  # two columns of a journal, and its rule for line art
_PIXELS_PER_INCH = 96
#: A legend that scrolls on the screen gets the room that it needs.
_SAVE_PICTURE = """() => {{
  const plot = getElement({id}), legend = plot.$el.layout.legend;
  const entries = plot.$el.layout.showlegend ? plot.$el.querySelectorAll(".legend .traces") : [];
  const widest = Math.max(0, ...[...entries].map((each) => each.getBBox().width + 20));
  const lines = Math.ceil(entries.length / Math.max(Math.floor(({width} - 80) / widest), 1));
  const layout = {{...plot.$el.layout, legend: {{...legend, maxheight: 10000}}}};
  layout.margin = {{...layout.margin, l: 70, b: 56}};
  const height = (plot.$el.layout.yaxis3 ? 720 : 400) + 20 * lines;
  plot.Plotly.downloadImage({{data: plot.$el.data, layout}}, {{...{options}, height}});
}}"""

_SAVE_IMAGE = """async () => {{
  const image = document.getElementById("{id}"), link = document.createElement("a");
  const canvas = document.createElement("canvas"), kind = "{kind}";
  await image.decode();
  canvas.width = {width};
  canvas.height = Math.round({width} * image.naturalHeight / image.naturalWidth);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  link.href = kind == "svg" ? image.src : canvas.toDataURL();
  link.download = `${{image.alt}}.${{kind}}`;
  link.click();
}}"""


def image_buttons(image: ui.element, name: str) -> None:
    """For an ``img`` that shows an SVG file. Its ``alt`` names the download."""
    width = round(_WIDTH_MM / 25.4 * _DOTS_PER_INCH)
    for kind in ("svg", "png"):
        script = _SAVE_IMAGE.format(id=image.html_id, kind=kind, width=width)
        _button(kind.upper(), name).on("click", js_handler=script)


def picture_buttons(plot: ui.plotly, name: str) -> None:
    """The plot as it stands, in the size of a printed figure whatever that of the window."""
    width = round(_WIDTH_MM / 25.4 * _PIXELS_PER_INCH)
    for kind, scale in (("svg", 1), ("png", _DOTS_PER_INCH / _PIXELS_PER_INCH)):
        options = json.dumps({"format": kind, "filename": name, "width": width, "scale": scale})
        script = _SAVE_PICTURE.format(id=plot.id, width=width, options=options)
        _button(kind.upper(), name).on("click", js_handler=script)


def csv_button(name: str, table: Callable[[], pd.DataFrame], text: str = "") -> None:
    """The table is made when it is asked for. A button with a ``text`` stands on its own."""

    async def download() -> None:
        try:
            text = await asyncio.to_thread(lambda: csv_text(table()))
        except InputError as error:
            ui.notify(f"Nothing was downloaded: {error}.")
        else:
            ui.download.content(text, f"{name}.csv", "text/csv")

    button = ui.button(text, icon="download").props("outline") if text else _button("CSV", name)
    button.on_click(download)


def _button(kind: str, name: str) -> ui.button:
    button = ui.button(kind, icon="download").props("flat dense")
    button.props["aria-label"] = button.props["title"] = f"Download {name} as {kind}"
    return button
