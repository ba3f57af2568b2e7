"""The list of spectra beside their plot. It fills a screen, or opens over another."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from nicegui import ui
from nicegui.events import GenericEventArguments

from msclassify.app.figures import Mode, View, spectra_figure, spectra_table
from msclassify.app.opened_spectra import MOST_GROUPS, MOST_SHOWN, OpenedSpectra
from msclassify.app.screens.exports import csv_button, picture_buttons
from msclassify.app.screens.frame import Visit, box, retitle, soft
from msclassify.errors import InputError
from msclassify.phrases import listing

_PAGE = 15
_NARROWEST_PPM = 20


class Viewer:
    """The browser holds one page of the list, and the plot's points for the range in view."""

    def __init__(
        self,
        visit: Visit,
        opened: OpenedSpectra,
        view: View,
        on_drawn: Callable[[View], None] = lambda _: None,
    ) -> None:
        self.visit, self.opened, self.view, self.on_drawn = visit, opened, view, on_drawn
        if view.grouping not in opened.table:
            view.grouping = opened.groupings[0]
        self.found = opened.matching("")
        self.page = view.rows[0] // _PAGE if view.rows else 0
        self.ticks: dict[int, ui.checkbox] = {}
        self._drawing, self._drawn = asyncio.Lock(), View()
        with ui.element("div").classes("viewer"):
            with ui.column().classes("list"):
                self._build_list()
            with ui.column().classes("stage"):
                self._build_plot()
        self._list()

    def _build_list(self) -> None:
        search = ui.input(placeholder="Find a sample or class", on_change=self._search)
        search.props('debounce=250 clearable aria-label="Find a sample or class"')
        self.entries = ui.column().classes("entries")
        with ui.row().classes("spread"):
            _icon_button("chevron_left", "Earlier spectra", partial(self._turn, -1))
            self.place = soft()
            _icon_button("chevron_right", "Later spectra", partial(self._turn, 1))

    def _build_plot(self) -> None:
        view = self.view
        groupings = list(dict.fromkeys([*self.opened.groupings, view.grouping]))
        with ui.row().classes("tools roomy"):
            self.mode = ui.toggle(list(get_args(Mode)), value=view.mode, on_change=self._changed)
            self.mode.props("no-caps unelevated").classes("modes")
            self.grouping = ui.select(groupings, label="Group by", value=view.grouping)
            self.peaks = ui.checkbox("Peaks", value=view.peaks)
            self.roots = ui.checkbox("Lift small peaks", value=view.roots)
            self.single_spectra = ui.checkbox("Single spectra", value=view.single_spectra)
            for control in (self.grouping, self.peaks, self.roots, self.single_spectra):
                control.props("dense").on_value_change(self._changed)
        self.plot = ui.plotly({"data": [], "layout": {}}).classes("plot")
        self.plot.props('role=img aria-label="Spectra"').on("plotly_relayout", self._zoomed)
        with ui.row().classes("tools"):
            self.low, self.high = (
                ui.number(text, format="%.1f") for text in ("From m/z", "To m/z")
            )
            for end in (self.low, self.high):
                end.on("keydown.enter", self._typed).on("blur", self._typed)
            _icon_button("zoom_in", "Zoom in", partial(self._move, 0, 0.5))
            _icon_button("zoom_out", "Zoom out", partial(self._move, 0, 2))
            _icon_button("west", "Lower m/z", partial(self._move, -0.5, 1))
            _icon_button("east", "Higher m/z", partial(self._move, 0.5, 1))
            ui.button("Whole range", on_click=partial(self._look, None)).props("flat")
            soft("Or drag across the plot to zoom.")
        with ui.row().classes("unwrapped"):
            self.caption = soft().props("role=status").classes("caption grow")
            picture_buttons(self.plot, "spectra")
            csv_button("spectra", lambda: spectra_table(self.opened, self.view))

    async def draw(self) -> None:
        """Bring the plot up to date. Changes that pile up meanwhile are drawn once."""
        async with self._drawing:
            if (view := replace(self.view, rows=list(self.view.rows))) == self._drawn:
                return
            self.plot.props("aria-busy=true")
            try:
                figure, caption = await asyncio.to_thread(spectra_figure, self.opened, view)
            except (InputError, OSError) as error:
                figure = spectra_figure(self.opened, replace(view, rows=[], mode="Overlay"))[0]
                caption = self.visit.sentence(error)
            self._drawn, self.caption.text = view, self.visit.worded(caption)
            self.plot.props("aria-busy=false").update_figure(figure)
            self.single_spectra.visible, self.roots.visible = (
                view.mode == "Means",
                view.mode != "Steps",
            )
            self.on_drawn(view)

    @property
    def _span(self) -> tuple[float, float]:
        mz = self.opened.browser.mz
        return self.view.span or (float(mz[0]), float(mz[-1]))

    async def show(self) -> None:
        """Draw for the first time."""
        await self._look(self.view.span)

    async def _look(self, span: tuple[float, float] | None) -> None:
        self.view.span = span
        self.low.value, self.high.value = (round(end, 1) for end in self._span)
        await self.draw()

    async def _zoomed(self, event: GenericEventArguments) -> None:
        low, high = (event.args.get(f"xaxis.range[{end}]") for end in (0, 1))
        if event.args.get("xaxis.autorange"):
            self._drawn = View()  # Plotly has changed the range by itself.
            await self._look(None)
        elif low is not None or high is not None:
            await self._look((low or self._span[0], high or self._span[1]))

    async def _typed(self) -> None:
        low, high = self.low.value, self.high.value
        as_shown = [round(end, 1) for end in self._span]
        if low is None or high is None or low >= high:
            self.caption.text = "“From m/z” must be a number below “To m/z”."
            self._drawn = View()  # So that the next range brings its caption back.
        elif [low, high] == as_shown:
            await self.draw()
        else:
            self.view.span = (low, high)
            await self.draw()

    async def _move(self, shift: float, scale: float) -> None:
        (low, high), (first, last) = self._span, self.opened.browser.mz[[0, -1]]
        width = min(max((high - low) * scale, high * _NARROWEST_PPM / 1e6), last - first)
        start = min(max((low + high - width) / 2 + shift * width, first), last - width)
        await self._look((float(start), float(start + width)))

    async def _changed(self) -> None:
        view = self.view
        regrouped = view.grouping != self.grouping.value
        view.mode, view.grouping = self.mode.value, self.grouping.value
        view.peaks, view.single_spectra = bool(self.peaks.value), bool(self.single_spectra.value)
        view.roots = bool(self.roots.value)
        if regrouped:
            self._list()
        await self.draw()

    def _search(self, event: Any) -> None:
        self.found, self.page = self.opened.matching(event.value or ""), 0
        self._list()

    def _turn(self, pages: int) -> None:
        self.page = min(max(self.page + pages, 0), max(len(self.found) - 1, 0) // _PAGE)
        self._list()

    def _list(self) -> None:
        opened, first = self.opened, self.page * _PAGE
        rows, self.ticks = self.found[first : first + _PAGE].tolist(), {}
        groups = opened.table.get(self.view.grouping)
        with self.entries.clear():
            for row in rows:
                with ui.row().classes("entry"):
                    tick = ui.checkbox(value=row in self.view.rows).props("dense")
                    tick.props["aria-label"] = f"Also show {opened.name(row)}"
                    self.ticks[row] = tick.on_value_change(partial(self._ticked, row))
                    name = ui.button(
                        opened.name(row), on_click=partial(self._show, [row]), color=None
                    )
                    name.props("flat dense align=left").props["title"] = opened.table["file"].iloc[
                        row
                    ]
                    if not opened.browser.usable[row]:
                        ui.label("excluded").classes("soft declined")
                    elif groups is not None:
                        soft(groups.iloc[row])
        count = len(self.found)
        self.place.text = (
            f"{first + 1:,}–{first + len(rows):,} of {count:,}" if rows else "None fits"
        )

    async def _ticked(self, row: int) -> None:
        if self.ticks[row].value != (row in self.view.rows):
            others = [each for each in self.view.rows if each != row]
            rows = [*others, row] if self.ticks[row].value else others
            if len(rows) > MOST_SHOWN:
                ui.notify(f"At most {MOST_SHOWN} spectra are shown at once. For more, see Means.")
            # Of many groups, a tick chooses which means are drawn.
            chooses = len(self.opened.groups(self.view.grouping)) > MOST_GROUPS
            await self._show(rows[:MOST_SHOWN], keep_mode=chooses)

    async def _show(self, rows: list[int], keep_mode: bool = False) -> None:
        self.view.rows = rows
        for row, tick in self.ticks.items():
            tick.value = row in rows
        if self.view.mode == "Means" and not keep_mode:
            self.view.mode = self.mode.value = "Overlay"
        await self.draw()


def _icon_button(icon: str, label: str, action: Any) -> None:
    button = ui.button(icon=icon, on_click=action).props("flat dense")
    button.props["aria-label"] = button.props["title"] = label


async def open_viewer(visit: Visit, opened: OpenedSpectra, title: str, view: View) -> None:
    """Over the screen at hand. The ``title`` holds for the spectra that it begins with."""
    first = view.rows = view.rows[:MOST_SHOWN]

    def name(drawn: View) -> None:
        names = listing(map(opened.name, drawn.rows), 3)
        retitle(dialog, title if drawn.rows == first else f"Spectra: {names or 'none chosen'}")

    with visit.complaining():
        with box(title, "wide") as dialog:
            ui.button("Close", on_click=dialog.close).props("flat").classes("close")
            viewer = Viewer(visit, opened, view, name)
        await viewer.show()
