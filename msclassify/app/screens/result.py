"""One result, the verdict first."""

import asyncio
from collections.abc import Mapping
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from nicegui import ui

import msclassify as ms
from msclassify.app.downloads import result_at
from msclassify.app.figures import Scatter, View
from msclassify.app.opened_spectra import OpenedSpectra, spectra_of
from msclassify.app.saved import saved_at
from msclassify.app.screens import scores
from msclassify.app.screens.command_line import command_of
from msclassify.app.screens.comparison import comparison
from msclassify.app.screens.frame import (
    Visit,
    bullets,
    cells,
    heading,
    link_button,
    soft,
    table,
    tile,
)
from msclassify.app.screens.peak import open_peak
from msclassify.app.screens.points import Points
from msclassify.app.screens.results import title_of, when
from msclassify.app.screens.viewer import open_viewer
from msclassify.phrases import feature_label
from msclassify.report.wording import number, p_value

_MOST_PEAKS = 50
#: The lines on the design say this already.
_IN_DESIGN = ("batch_unchecked", "order_unchecked")
#: As in the report, these stand beside the verdict.
_WEIGHTY = (
    "training_overlap",
    "same_subjects",
    "batch",
    "run_order",
    "confounder",
    "associated",
    "negative_control",
    "guessed",
    "not_replicates",
    "preparations",
    "many_labels",
    "fixed_panel",
    "permutations",
)


async def show(visit: Visit) -> None:
    """The result in the folder that the address names."""
    workspace, name = visit.workspace, visit.query.get("path", "")
    saved = saved_at(workspace, name)
    result = await asyncio.to_thread(result_at, workspace, name)
    summary: Mapping[str, Any] = result.summary
    opened = await asyncio.to_thread(spectra_of, workspace, name)
    above = PurePosixPath(name).parent.as_posix()
    if opened is None and workspace.path(above, "summary.csv").exists():
        opened = await asyncio.to_thread(spectra_of, workspace, above)

    with ui.row().classes("spread"):
        with ui.row().classes("tools"):
            heading(title_of(saved))
            soft(f"{name}, {when(saved.made)}")
        with ui.row().classes("tools"):
            if workspace.path(name, "report.html").exists():
                link_button("Open the full report", visit.file(f"{name}/report.html"), True, True)
            link_button("Plots and tables", visit.address("downloads", path=name))
            if workspace.path(name, "model.h5").exists():
                address = visit.address("routine", model=f"{name}/model.h5")
                link_button("Classify a plate with it", address)
            elif saved.kind == "labels":
                link_button("Classify a plate with all", visit.address("routine", model=name))
    reason = summary.get("reason", "")
    findings = [f for f in summary.get("findings", ()) if f["kind"] not in _IN_DESIGN]
    findings = [f for f in findings if f["message"] not in reason]
    weighty = [f for f in findings if f["kind"] in _WEIGHTY]
    with ui.column().classes(f"verdict {saved.tone}"):
        heading(saved.verdict, 2)
        ui.label(visit.worded(reason))
        if weighty:
            bullets([visit.worded(finding["message"]) for finding in weighty])
    if isinstance(result, ms.DiscoveryResult | ms.EvaluationResult):
        scores.estimates(summary, result.positive)
    if isinstance(result, ms.DiscoveryResult):
        scores.of_discovery(result)
        _panel(visit, result, opened)
    elif isinstance(result, ms.ExplorationResult):
        _clusters(visit, result, opened)
    elif isinstance(result, ms.ComparisonResult):
        comparison(visit, result, opened)
    elif isinstance(result, ms.LabelsResult):
        scores.by_label(visit, name, result)
    notes = [*summary.get("design", ()), *(f for f in findings if f not in weighty)]
    if notes:
        with ui.card():
            heading("To keep in mind", 2)
            bullets([visit.worded(each["message"]) for each in notes])
    await command_of(visit, name)


def _panel(visit: Visit, result: "ms.DiscoveryResult", opened: OpenedSpectra | None) -> None:
    async def look(feature: str) -> None:
        assert opened is not None
        mz, width = result.table.features.loc[feature, ["mz", "width_da"]].astype(float)
        await open_peak(visit, opened, mz, width, result.label)

    def named(feature: str, gene: str | None) -> None:
        if opened is None:
            ui.label(feature_label(feature, gene))
        else:
            text = feature.replace("mz_", "m/z ")
            ui.button(text, on_click=partial(look, feature)).props("flat dense")

    panel = result.summary["panel"]
    with ui.card():
        heading("The panel" + " (unconfirmed)" * (result.verdict != "supported"), 2)
        click = " Click a peak to see it in the spectra." * bool(opened and panel)
        first = f" These are the first {_MOST_PEAKS}." * (len(panel) > _MOST_PEAKS)
        reads = f"reads {len(panel):,} of {result.n_features:,} {'peaks' if opened else 'features'}"
        soft(f"The model ({result.method}) {reads}.{first}{click}")
        ratios = {each["features"][0]: each for each in result.ratios}
        heads = ("Reliable", "Direction", "Fold change", "AUC alone", "q", "Chosen in folds")
        with table("Peak" if opened else "Feature", *heads):
            for each in panel[:_MOST_PEAKS]:
                if each.get("ratio") and each["feature"] not in ratios:
                    continue
                own: Any = ratios.get(each["feature"], each)
                with ui.element("tr"):
                    with ui.element("td"), ui.row().classes("items-center gap-1"):
                        for place, name in enumerate(own.get("features", [each["feature"]])):
                            if place:
                                ui.label("/")
                            named(name, own.get("gene"))
                        if other := each.get("stands_in_for"):
                            ui.label("stands in for")
                            named(other, None)
                    difference = own["difference"] or 0
                    way = "higher" if difference > 0 else "lower" if difference else "no different"
                    cells(
                        {True: "yes", False: "no", None: "not judged"}[each.get("reliable")],
                        f"{way} in {own['compared']}",
                        number(own["fold_change"], ".2f"),
                        number(own["auc"], ".2f"),
                        p_value(own.get("q")),
                        number(each["frequency"], ".0%"),
                    )


def _clusters(visit: Visit, result: "ms.ExplorationResult", opened: OpenedSpectra | None) -> None:
    samples, plots = list(result.clusters["sample"]), result.plots
    groups = {"cluster": "cluster " + result.clusters["cluster"].astype(str)}
    groups |= {name: column.replace("", f"no {name}") for name, column in plots.groups.items()}

    def scatter() -> Scatter:
        x, y = plots.points.T
        return Scatter(x, y, samples, groups[grouping.value], plots.axis_names)

    async def look(sample: str) -> None:
        if opened is not None:
            await open_viewer(visit, opened, f"Sample {sample}", View(opened.rows_of(sample)))

    with ui.element("div").classes("columns wide-first"):
        with ui.card():
            with ui.row().classes("tools"):
                grouping = ui.select(list(groups), label="Colour by", value="cluster")
                soft("Click a point to see its spectra." * bool(opened))
            points = Points("Principal components", scatter(), lambda i: look(samples[i]))
            points.plot.classes("short")
            grouping.on_value_change(lambda: points.show(scatter(), points.window))
        with ui.column().classes("stack"):
            with ui.element("div").classes("tiles"):
                tile("Samples", f"{result.n_samples:,}")
                tile("Clusters", f"{result.n_clusters:,}")
            with ui.card():
                heading("Outliers", 2)
                with ui.row().classes("tools"):
                    for each in result.outliers[:_MOST_PEAKS]:
                        ui.button(each["sample"], on_click=partial(look, each["sample"])).props(
                            "flat dense"
                        )
                    if not result.outliers:
                        ui.label("There are none.")
            soft("The dendrogram, the heat map and each cluster's peaks are in the full report.")
