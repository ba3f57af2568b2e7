"""Plots as plotly's dictionaries. They hold only what is within the axes' ranges."""

import html
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from msclassify.app.opened_spectra import EVERYTHING, MOST_GROUPS, OpenedSpectra, in_order
from msclassify.app.thinning import COLUMNS, dots, outline
from msclassify.arrays import Floats, Ints
from msclassify.errors import InputError
from msclassify.report.style import BLUE, COLOURS, INK, PALE, RED, colour, tick_step
from msclassify.spectrum import Spectrum

Figure: TypeAlias = dict[str, Any]
Mode: TypeAlias = Literal["Overlay", "Mirror", "Means", "Steps"]
Window: TypeAlias = tuple[float, float, float, float]

_SYMBOLS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x", "star")
_DASHES = ("solid", "dash", "dot", "dashdot")
_MOST_MARKED, _MOST_BEHIND = 200, 24
_LABEL_PIXELS = 50
#: Where a trace keeps its name and all of its points, which are not sent to the browser.
_CURVE = "curve"
_HOVER = "m/z %{{x}}<br>%{{{}:.6~r}}"
_CLOSE = 20  # peak widths in view
#: Each step's title, and the curve before it that is drawn behind it.
_STEPS = {
    "raw": ("Raw, as in the file", None),
    "drawn": ("Peaks drawn on the common m/z axis", None),
    "transformed": ("Transformed", None),
    "smoothed": (
        "Smoothed, with the curve before it (grey) and the baseline (orange)",
        "resampled",
    ),
    "corrected": ("Baseline removed", None),
    "scaled": ("Scaled on its own, with the noise level (orange)", None),
    "normalized": ("Aligned and normalized to the study, as in the other views", None),
}


@dataclass
class View:
    """What the viewer shows. ``peak`` is an m/z range to shade."""

    rows: list[int] = field(default_factory=list)
    mode: Mode = "Overlay"
    span: tuple[float, float] | None = None
    grouping: str = ""
    peaks: bool = True
    single_spectra: bool = False
    roots: bool = False
    peak: tuple[float, float] | None = None


def as_text(text: object) -> str:
    """Plotly reads some HTML in its labels, links included."""
    return html.escape(str(text), quote=False)


def spectra_figure(opened: OpenedSpectra, view: View) -> tuple[Figure, str]:
    """The plot, and a sentence on how to read it."""
    figure, caption = _with_curves(opened, view)
    for trace in figure["data"]:
        trace.pop(_CURVE, None)
    return figure, caption


def spectra_table(opened: OpenedSpectra, view: View) -> pd.DataFrame:
    """Every point of the plot's curves within its range, with a column for each curve."""
    figure = _with_curves(opened, view)[0]
    curves = [trace[_CURVE] for trace in figure["data"] if _CURVE in trace]
    if not curves:
        raise InputError("the plot is empty", "choose a spectrum in the list")
    columns = [pd.Series(y, x, name=name).groupby(level=0).max() for name, x, y in curves]
    table = pd.concat(columns, axis=1).sort_index().rename_axis("mz")
    low, high = figure["layout"]["xaxis"]["range"]
    return table[(table.index >= low) & (table.index <= high)].reset_index(allow_duplicates=True)


def _with_curves(opened: OpenedSpectra, view: View) -> tuple[Figure, str]:
    span = view.span or (float(opened.browser.mz[0]), float(opened.browser.mz[-1]))
    figure = _frame("m/z", "Normalized intensity")
    layout = figure["layout"]
    layout["xaxis"] |= {"range": list(span), "tickformat": "~f", "hoverformat": ".2f"}
    layout["yaxis"] |= {"fixedrange": True, "rangemode": "tozero"}
    if view.peak is not None:
        band = {"type": "rect", "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
        look = {"fillcolor": "#eef1f4", "line": {"width": 0}}
        layout["shapes"] = [band | look | {"x0": view.peak[0], "x1": view.peak[1]}]
    if not view.rows and view.mode != "Means":
        return figure, "Choose a spectrum in the list."
    draw = {"Overlay": _overlay, "Mirror": _mirror, "Means": _means, "Steps": _steps}[view.mode]
    caption, problems = draw(figure, opened, view, span), opened.browser.data.problems
    if view.mode != "Steps":
        _set_heights(figure, view, span)
    rows = [] if view.mode == "Means" else view.rows
    excluded = [f" {opened.name(r)} is excluded: {problems[r]}." for r in rows if problems[r]]
    return figure, caption + "".join(excluded[:2])


def _set_heights(figure: Figure, view: View, span: tuple[float, float]) -> None:
    axis = figure["layout"]["yaxis"]
    if view.roots:
        axis["title"]["text"] = "Square root of normalized intensity"
        for trace in figure["data"]:
            trace["y"] = np.sign(trace["y"]) * np.sqrt(np.abs(trace["y"]))

    def tallest(low: float, high: float) -> float:
        parts = (t["y"][(t["x"] >= low) & (t["x"] <= high)] for t in figure["data"])
        return max(float(np.nanmax(np.abs(part), initial=1e-12)) for part in parts)

    if view.mode == "Mirror":
        top = 1.12 * tallest(*span)
        ticks = tick_step(top / 5) * np.arange(-5, 6)
        texts = [np.format_float_positional(abs(t), 6, fractional=False, trim="-") for t in ticks]
        axis |= {"range": [-top, top], "tickvals": list(map(float, ticks)), "ticktext": texts}
        for trace in figure["data"]:
            if "customdata" in trace and trace["mode"] == "lines":
                trace["customdata"] = -trace["y"]
    elif view.peak and span[0] < view.peak[0] < span[1] < span[0] + _CLOSE * np.ptp(view.peak):
        # A tall neighbour must not flatten the peak that was asked for.
        axis["range"] = [0, min(1.6 * tallest(*view.peak), 1.05 * tallest(*span))]


def _overlay(figure: Figure, opened: OpenedSpectra, view: View, span: tuple[float, float]) -> str:
    inside = slice(*opened.browser.mz.searchsorted(span))
    # The labels go on the tallest, where the other lines do not cross them.
    top = max(view.rows, key=lambda row: np.nanmax(opened.trace(row).intensity[inside], initial=0))
    for number, row in enumerate(view.rows):
        figure["data"] += _spectrum(opened, view, row, span, number, labelled=row == top)
    return "Baseline removed, aligned and normalized."


def _mirror(figure: Figure, opened: OpenedSpectra, view: View, span: tuple[float, float]) -> str:
    first = view.rows[0]
    figure["data"] += _spectrum(opened, view, first, span, 0, labelled=True)
    caption = "The first spectrum that you ticked points up, and the second down."
    if len(view.rows) > 1:
        figure["data"] += _spectrum(opened, view, view.rows[1], span, 1, labelled=True, sign=-1)
    else:
        own = opened.labels(view.grouping).iloc[first]
        if own not in opened.groups(view.grouping):
            return f"No spectrum of {own} is usable. Tick a second spectrum to mirror that."
        mean = opened.means(view.grouping, (own,))[own].intensity
        figure["data"].append(_line(opened.browser.mz, mean, span, f"Mean of {own}", 1, sign=-1))
        whose = "all spectra" if view.grouping == EVERYTHING else "its group"
        caption = f"Against the mean of {whose}. Tick a second spectrum to mirror that."
    return caption


def _means(figure: Figure, opened: OpenedSpectra, view: View, span: tuple[float, float]) -> str:
    groups, ticked = opened.groups(view.grouping), set(opened.labels(view.grouping)[view.rows])
    chosen = sorted(groups, key=lambda name: name not in ticked)[:MOST_GROUPS]
    mz, means = (
        opened.browser.mz,
        opened.means(view.grouping, (*(n for n in groups if n in chosen),)),
    )
    each = max(_MOST_BEHIND // len(means), 1)
    for number, name in enumerate(means if view.single_spectra else ()):
        rows = groups[name]
        for row in rows[np.linspace(0, len(rows) - 1, min(each, len(rows))).astype(int)]:
            line = _line(mz, opened.trace(int(row)).intensity, span, opened.name(row), number, 0.8)
            figure["data"].append(line | {"opacity": 0.4, "showlegend": False, "legendgroup": name})
    for number, (name, mean) in enumerate(means.items()):
        count = f"{mean.used:,}" + f" of {mean.size:,}" * (mean.used < mean.size)
        line = _line(
            mz, mean.intensity, span, f"{name} ({count})", number, 1.3 + 1.5 * view.single_spectra
        )
        figure["data"].append(line | {"legendgroup": name})
    if view.peaks:
        highest = np.fmax.reduce([mean.intensity for mean in means.values()])
        listed = opened.browser.peak_list["mz"].to_numpy()
        figure["data"] += _marks(listed, np.interp(listed, mz, highest), None, span, INK, True)
    behind = f" The thin lines are up to {each} single spectra of each." * view.single_spectra
    if len(means) < len(groups):
        behind += (
            f" These are {len(means)} of {len(groups):,}. To see another, tick one of its spectra."
        )
    return f"The mean of each group, with its number of spectra.{behind}"


def _steps(figure: Figure, opened: OpenedSpectra, view: View, span: tuple[float, float]) -> str:
    stages, layout = dict(opened.stages(row := view.rows[0])), figure["layout"]
    if "normalized" in stages:  # The instrument's last step knows nothing of the study.
        stages["scaled"] = stages.pop("normalized")
    if opened.browser.usable[row]:
        stages["normalized"] = Spectrum(opened.browser.mz, opened.trace(row).intensity)
    shown = [name for name in _STEPS if name in stages]
    layout |= {"showlegend": False, "annotations": []}
    for number, name in enumerate(shown):
        (title, before), axis = _STEPS[name], f"y{number + 1 if number else ''}"
        before = "transformed" if before and "transformed" in stages else before
        over = {"smoothed": "baseline", "scaled": "noise"}.get(name)
        traces = []
        for curve, ink in ((before, PALE), (name, BLUE), (over, RED)):
            if curve is not None and curve in stages:
                x, y = stages[curve].mz, stages[curve].intensity
                if curve == "raw" and "drawn" in stages:
                    x, y = x.repeat(3), np.column_stack([0 * y, y, 0 * y]).ravel()
                traces.append(_line(x, y, span, curve, 0) | {"line": {"color": ink, "width": 1}})
        if name == "scaled" and view.peaks:
            traces += _marks(stages["peaks"].mz, stages["peaks"].intensity, None, span, INK, False)
        figure["data"] += [trace | {"yaxis": axis} for trace in traces]
        top = 1 - number / len(shown)
        own = {"domain": [max(top - 1 / len(shown), 0), top - 0.055], "title": None, "nticks": 4}
        layout[f"yaxis{axis[1:]}"] = layout["yaxis"] | own | {"rangemode": "normal"}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top - 0.055, "yanchor": "bottom"}
        layout["annotations"].append(place | {"text": title, "showarrow": False})
        layout["xaxis"]["anchor"] = axis
    layout["margin"]["t"] = 4
    return f"{opened.name(row)}, from {opened.table['file'].iloc[row]}."


def _spectrum(
    opened: OpenedSpectra,
    view: View,
    row: int,
    span: tuple[float, float],
    number: int,
    labelled: bool,
    sign: int = 1,
) -> Iterator[Figure]:
    mz, trace = opened.browser.mz, opened.trace(row)
    group = {"legendgroup": str(row)}
    label = f" ({opened.table[view.grouping].iloc[row]})" if view.grouping in opened.table else ""
    name = opened.name(row) + label.removesuffix(" ()")
    yield _line(mz, trace.intensity, span, name, number, sign=sign) | group
    if view.peaks:
        at, snr = trace.peaks.T
        height = sign * np.interp(at, mz, trace.intensity)
        yield from (
            mark | group for mark in _marks(at, height, snr, span, colour(number), labelled)
        )


def _line(
    x: Floats,
    y: Floats,
    span: tuple[float, float],
    name: str,
    number: int,
    width: float = 1.2,
    sign: int = 1,
) -> Figure:
    """One that points down, by its ``sign``, still tells its true heights."""
    curve, (x, y) = (name, x, y), outline(x, y, *span)
    dash = _DASHES[number // len(COLOURS) % len(_DASHES)]
    heights = {"customdata": y.astype(np.float32)} if sign < 0 else {}
    return heights | {
        _CURVE: curve,
        "x": x.astype(np.float32),
        "y": sign * y.astype(np.float32),
        "name": as_text(name),
        "mode": "lines",
        "line": {"color": colour(number), "width": width, "dash": dash},
        "hovertemplate": _HOVER.format("customdata" if heights else "y"),
    }


def _marks(
    mz: Floats,
    height: Floats,
    snr: Floats | None,
    span: tuple[float, float],
    ink: str,
    labelled: bool,
) -> list[Figure]:
    """The tallest peaks in view. Those that leave room for it are labelled with their m/z."""
    inside = np.flatnonzero((mz >= span[0]) & (mz <= span[1]) & np.isfinite(height))
    shown = inside[np.argsort(-np.abs(height[inside]), kind="stable")[:_MOST_MARKED]]
    named, room = list[int](), (span[1] - span[0]) * _LABEL_PIXELS / COLUMNS
    for rank, peak in enumerate(shown if labelled else ()):
        clear = (np.abs(mz[shown[:rank]] - mz[peak]) > room / 2).all()  # of taller peaks
        apart = (np.abs(mz[named] - mz[peak]) > room).all()
        named += [peak] * bool(clear and apart and height[peak] / height[shown[0]] > 0.03)

    def at(peaks: Sequence[int] | Ints) -> Figure:
        place = {"x": mz[peaks].astype(np.float32), "y": height[peaks].astype(np.float32)}
        return place | {"showlegend": False, "cliponaxis": False}

    told = "" if snr is None else "<br>S/N %{customdata:.0f}"
    marks = {
        "name": "peaks",
        "mode": "markers",
        "customdata": None if snr is None else snr[shown].astype(np.float32),
        "marker": {"color": ink, "size": 4},
        "hovertemplate": f"Peak at m/z %{{x}}{told}<extra></extra>",
    }
    labels = {
        "name": "labels",
        "mode": "markers+text",
        "marker": {"size": 8, "opacity": 0},  # Plotly sets text off by its marker's size.
        "text": [f"{value:.1f}" for value in mz[named]],
        "textposition": "bottom center" if (height[named] < 0).any() else "top center",
        "textfont": {"size": 11},
        "hoverinfo": "skip",
    }
    return [at(shown) | marks, at(named) | labels]


@dataclass(frozen=True, eq=False)
class Scatter:
    """Points, each with a name and a group."""

    x: Floats
    y: Floats
    names: Sequence[str]
    groups: pd.Series
    axis_names: Sequence[str]

    @property
    def window(self) -> Window:
        """One that holds them all."""
        return (*_padded(self.x), *_padded(self.y))

    @property
    def table(self) -> pd.DataFrame:
        """A row for each."""
        columns = [list(self.names), list(self.groups), self.x, self.y]
        return pd.DataFrame(dict(zip(["name", "group", *self.axis_names], columns, strict=True)))


def scatter_figure(scatter: Scatter, window: Window) -> tuple[Figure, int]:
    """The plot, and how many points lie hidden under others. A point carries its position."""
    figure, groups = _frame(*scatter.axis_names), set(scatter.groups)
    # So that a class has the same colour in a plot without excluded spectra.
    names = [*in_order(groups - {"excluded"}), *(groups & {"excluded"})]
    group = pd.Index(names).get_indexer(scatter.groups)
    x, y, (left, right, bottom, top) = scatter.x, scatter.y, window
    shown = dots(x, y, group, window)
    for number, name in enumerate(names):
        own = shown[group[shown] == number]
        marker = {"color": colour(number), "symbol": _SYMBOLS[number % len(_SYMBOLS)]}
        figure["data"].append(
            {
                "x": x[own].astype(np.float32),
                "y": y[own].astype(np.float32),
                "customdata": own.tolist(),
                "text": [as_text(scatter.names[i]) for i in own],
                "name": as_text(name),
                "mode": "markers",
                "marker": marker | {"size": 9 if len(shown) < 500 else 5, "opacity": 0.8},
                "hoverinfo": "text+name",
            }
        )
    figure["layout"]["xaxis"]["range"] = [left, right]
    figure["layout"]["yaxis"]["range"] = [bottom, top]
    return figure, int(((x >= left) & (x <= right) & (y >= bottom) & (y <= top)).sum()) - len(shown)


def _padded(values: Floats) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 0.0)
    margin = 0.05 * (high - low) or 1.0
    return low - margin, high + margin


def _frame(across: str, up: str) -> Figure:
    def axis(title: str) -> Figure:
        look = {"showgrid": False, "zeroline": False, "showline": True, "ticks": "outside"}
        look |= {"exponentformat": "power", "minexponent": 6}
        return look | {"title": {"text": as_text(title)}, "automargin": True}

    legend = {"orientation": "h", "x": 0, "y": 1.03, "yanchor": "bottom", "maxheight": 0.25}
    return {
        "data": [],
        "layout": {
            "xaxis": axis(across),
            "yaxis": axis(up),
            "font": {"family": "Arial, Helvetica, sans-serif", "size": 12, "color": INK},
            "margin": {"l": 60, "r": 20, "t": 36, "b": 44},
            "legend": legend,
            "showlegend": True,
            "hovermode": "closest",
            "hoverlabel": {"namelength": 40},
        },
        "config": {
            "displayModeBar": False,
            "doubleClick": "autosize",
            "showTips": False,
        },
    }
