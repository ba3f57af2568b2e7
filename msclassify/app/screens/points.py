"""A plot of points, each of which opens the spectra behind it."""

from collections.abc import Awaitable, Callable

from nicegui import ui
from nicegui.events import GenericEventArguments

from msclassify.app.figures import Scatter, Window, scatter_figure
from msclassify.app.screens.exports import csv_button, picture_buttons
from msclassify.app.screens.frame import soft

_ENDS = [f"{axis}axis.range[{end}]" for axis in "xy" for end in (0, 1)]


class Points:
    """``on_click`` gets the position of a point in the scatter."""

    def __init__(
        self, label: str, scatter: Scatter, on_click: Callable[[int], Awaitable[None]]
    ) -> None:
        self.plot = ui.plotly({"data": [], "layout": {}}).classes("plot points").props("role=img")
        self.plot.props["aria-label"] = label
        # The event would otherwise carry the data of the whole plot back.
        self.plot.on(
            "plotly_click",
            lambda event: on_click(int(event.args)),
            js_handler="(event) => emit(event.points[0].customdata)",
        )
        self.plot.on("plotly_relayout", self._zoomed)
        with ui.row().classes("unwrapped"):
            self.hidden = soft().classes("grow")
            name = label.lower().replace(" ", "-")
            picture_buttons(self.plot, name)
            csv_button(name, lambda: self.scatter.table)
        self.show(scatter)

    def show(self, scatter: Scatter, window: Window | None = None) -> None:
        """All of it, or a part."""
        self.scatter, self.window = scatter, window or scatter.window
        figure, hidden = scatter_figure(scatter, self.window)
        self.plot.update_figure(figure)
        told = f"{hidden:,} more points lie under these. Drag to zoom in on them."
        self.hidden.text = told if hidden else ""

    def _zoomed(self, event: GenericEventArguments) -> None:
        if event.args.get("xaxis.autorange"):
            self.show(self.scatter)
        elif any(end in event.args for end in _ENDS):
            left, right, bottom, top = map(event.args.get, _ENDS, self.window)
            self.show(self.scatter, (left, right, bottom, top))
