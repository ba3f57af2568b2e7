"""The look that all figures share, and how users' text gets into them."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import floor, log10
from typing import TYPE_CHECKING, Any, TypeAlias

from msclassify.arrays import Array

if TYPE_CHECKING:  # Some pages need only the colours.
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: Figures by name, each drawn when it is called.
Drawings: TypeAlias = dict[str, Callable[[], "Figure"]]

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
BLUE, RED, INK, GREY, PALE = COLOURS[0], COLOURS[1], COLOURS[-1], "#777777", "#C4C4C4"
WIDE, HALF = 8.0, 3.9
"""Figure widths in inches: the page's, and one of two side by side."""

_MARKERS = "os^DvPX<>*h"
_LONGEST_LABEL = 26
_MOST_VECTOR_POINTS = 250
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.3,
    "savefig.bbox": None,
    "svg.fonttype": "none",
    "svg.hashsalt": "msclassify",
    "svg.image_inline": True,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw or save in the report's style, in which a dollar sign starts no formula."""
    import matplotlib

    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        # Text stays text in an SVG file, so the viewer's fonts supply what matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def canvas(
    width: float,
    height: float,
    rows: int = 1,
    columns: int = 1,
    margins: tuple[float, float, float, float] | None = None,
    **grid: Any,
) -> tuple["Figure", list["Axes"]]:
    """A figure and its axes. Fixed ``margins`` (left, bottom, right, top, in inches) halve the
    time that it takes to save."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("none" if margins else "constrained")
    if margins:
        left, bottom, right, top = margins
        edges = (left / width, bottom / height, 1 - right / width, 1 - top / height)
        figure.subplots_adjust(*edges, wspace=0.3, hspace=0.45)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **grid).flat)


def labels(names: Iterable[object]) -> list[str]:
    """Short, distinct, and free of the control characters that would spoil an SVG file."""
    shown: list[str] = []
    for name in names:
        text = "".join(c if c.isprintable() else " " for c in str(name))
        if len(text) > _LONGEST_LABEL:
            text = f"{text[: _LONGEST_LABEL - 9]}…{text[-8:]}"
        shown.append(f"{text} ({len(shown) + 1})" if text in shown else text)
    return shown


def room_for(texts: Iterable[str]) -> float:
    """The inches that the longest of some tick labels takes."""
    return 0.2 + 0.068 * max(map(len, texts), default=0)


def colour(number: int) -> str:
    """The colour of a class or batch."""
    return COLOURS[number % len(COLOURS)]


def marker(number: int) -> str:
    """Its shape, which tells it apart in grey print and when the colours run out."""
    return _MARKERS[number % len(_MARKERS)]


def dots(axes: "Axes", x: Array, y: Array, among: int, **look: Any) -> "Artist":
    """Some of the ``among`` points of a plot. Crowds are drawn small, and saved as pixels."""
    crowded = among > _MOST_VECTOR_POINTS
    look = {"marker": "o", "color": BLUE, "mew": 0, "ms": 2.5 if crowded else 4.2, **look}
    # Solid points with hard edges keep the picture's file small.
    look.update(rasterized=crowded, antialiased=not crowded, alpha=1 if crowded else 0.75)
    return axes.plot(x, y, linestyle="", **look)[0]


def legend(
    owner: "Axes | Figure", handles: Sequence[Any], texts: Sequence[str], **look: Any
) -> None:
    """A legend that also keeps the texts which start with an underscore."""
    made = owner.legend(handles, ["-"] * len(handles), **look)
    for place, text in zip(made.get_texts(), texts, strict=True):
        place.set_text(text)


def tick_step(least: float) -> float:
    """The first round step from ``least`` on: 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(least))
    return next(step for step in (power, 2 * power, 5 * power, 10 * power) if step >= least)
