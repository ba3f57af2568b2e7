"""The result of ``compare``: the features that differ most clearly."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from nicegui import ui

import msclassify as ms
from msclassify.analyses.compare.result import MOST_DRAWN
from msclassify.app.opened_spectra import OpenedSpectra
from msclassify.app.screens.frame import Visit, cells, heading, soft, table, tile
from msclassify.app.screens.peak import open_peak
from msclassify.phrases import feature_label
from msclassify.report.wording import interval, p_value


def comparison(visit: Visit, result: "ms.ComparisonResult", opened: OpenedSpectra | None) -> None:
    """Its counts, and a row for each of those features."""
    summary: Mapping[str, Any] = result.summary
    along, widths = summary["trend"], result.plots.width_da
    noun = "peak" if opened else "feature"
    with ui.element("div").classes("tiles"):
        who = "Subjects" if summary["compared"] == "subjects" else "Preparations"
        tile(who, f"{result.n_subjects:,}")
        tile(f"{noun.capitalize()}s tested", f"{result.n_features:,}")
        tile("With q ≤ 0.05", f"{result.n_significant:,}")
    curves = {each["feature"]: each["ec50"] for each in along["curves"]} if along else {}
    with ui.card():
        heading(f"The clearest {noun}s", 2)
        click = " Click a peak to see it in the spectra." * bool(opened)
        soft(f"The table statistics.csv has every {noun}. Intervals are of 95%.{click}")
        with table(noun.capitalize(), "Change", "Compares", "P", "q", *["EC50"] * bool(curves)):
            for place, each in enumerate(summary["top"][:MOST_DRAWN]):
                with ui.element("tr"):
                    with ui.element("td"):
                        name = feature_label(each["feature"]).replace("mz_", "m/z ")
                        if opened is None or widths is None:
                            ui.label(name)
                        else:
                            peak = (each["mz"], float(widths[place]), summary["label"])
                            look = partial(open_peak, visit, opened, *peak)
                            ui.button(name, on_click=look).props("flat dense")
                    cells(
                        f"× {interval(each['fold_change'], '.3g')}"
                        if each["fold_change"]["estimate"] is not None
                        else f"absent in {each['absent_in']}"
                        if each["difference"]["estimate"] is None and each["absent_in"]
                        else interval(each["difference"], ".3g"),
                        f"{along['highest']} with {along['lowest']}"
                        if along
                        else f"{each['compared']} with {summary['control']}",
                        p_value(each["p"]),
                        p_value(each["q"]),
                        *[interval(curves.get(each["feature"]), ".3g")] * bool(curves),
                    )
