"""The samples' principal components, and each spectrum's quality measures."""

import asyncio

import pandas as pd
from nicegui import ui

from msclassify.analyses.quality.measures import quality_plots
from msclassify.app.figures import Scatter, View
from msclassify.app.opened_spectra import OpenedSpectra
from msclassify.app.screens.exports import csv_button
from msclassify.app.screens.frame import Visit, heading, link_button, soft
from msclassify.app.screens.points import Points
from msclassify.app.screens.study import read_shelf
from msclassify.app.screens.viewer import open_viewer

_MEASURES = {
    "peak_count": "Number of peaks",
    "ion_current": "Total ion current",
    "median_snr": "Median signal to noise",
    "noise": "Noise",
    "saturation": "Share of saturated points",
}


def _measures(opened: OpenedSpectra) -> pd.DataFrame:
    data = opened.browser.data
    measures = quality_plots(data).spectra
    assert measures is not None
    return pd.concat([data.sheet, measures[list(_MEASURES)]], axis=1).assign(excluded=data.problems)


async def show(visit: Visit) -> None:
    """A click on a point opens its spectra."""
    with ui.row().classes("spread"):
        heading("PCA and quality")
        opened = await read_shelf(visit)
        report = visit.file(f"{opened.folder}/report.html")
        with ui.row().classes("tools"):
            soft("All measures of all spectra:")
            csv_button("quality-measures", lambda: _measures(opened))
            link_button("Open the quality report", report, new_tab=True)
    principal = await asyncio.to_thread(lambda: opened.principal)
    quality, names = quality_plots(opened.browser.data), list(map(opened.name, opened.table.index))

    def samples() -> Scatter:
        assert principal is not None
        groups = opened.labels(grouping.value).groupby(opened.table["sample"]).first()
        x, y = principal.points.T
        return Scatter(x, y, principal.samples, groups[principal.samples], principal.axis_names)

    def spectra() -> Scatter:
        assert quality.spectra is not None
        groups = opened.labels(grouping.value).mask(quality.excluded, "excluded")
        y = quality.spectra[figure.value].fillna(0).to_numpy()
        axes = [quality.along, _MEASURES[figure.value]]
        return Scatter(quality.place.astype(float), y, names, groups, axes)

    async def open_sample(number: int) -> None:
        assert principal is not None
        sample = principal.samples[number]
        view = View(opened.rows_of(sample), grouping=grouping.value)
        await open_viewer(visit, opened, f"Sample {sample}", view)

    async def open_spectrum(row: int) -> None:
        view = View([row], "Steps" if quality.excluded[row] else "Mirror", grouping=grouping.value)
        await open_viewer(visit, opened, f"Spectrum {names[row]}", view)

    with ui.row().classes("tools"):
        grouping = ui.select(opened.groupings, label="Colour by", value=opened.groupings[0])
        figure = ui.select(_MEASURES, label="Quality measure", value="peak_count").classes("field")
        soft("Click a point to see the spectra behind it. Nothing here is a test of the classes.")
    with ui.element("div").classes("columns"):
        with ui.card():
            heading("Samples that look alike lie close together", 2)
            if principal is None:
                soft("Principal components need three samples or more.")
            else:
                left = Points("Principal components", samples(), open_sample)
                grouping.on_value_change(lambda: left.show(samples(), left.window))
        with ui.card():
            heading("A poor spot or a drift shows here", 2)
            right = Points("Quality of each spectrum", spectra(), open_spectrum)
            grouping.on_value_change(lambda: right.show(spectra(), right.window))
            figure.on_value_change(lambda: right.show(spectra()))
