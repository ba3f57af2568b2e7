"""A sample's peaks above those of a library entry."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msclassify.analyses.library.identification import Mirror, Side
from msclassify.report.style import BLUE, INK, RED, WIDE, canvas, labels, styled

_LEAST_MARKED = 0.1
_NAME_LOOK: dict[str, Any] = {"size": 7, "color": RED, "bbox": {"fc": "white", "lw": 0, "pad": 0.3}}


@styled()
def mirror_figure(
    mirror: Mirror, sample: str, entry: str, span: tuple[float, float], along: str
) -> Figure:
    """A peak that only one of the two has is red, and has a dot, which shows in grey print."""
    figure, (axes,) = canvas(WIDE, 1.9, margins=(0.2, 0.28, 0.55, 0.05))
    width = span[1] - span[0] + 1
    for side, sign, name in ((mirror.sample, 1, sample), (mirror.entry, -1, entry)):
        _draw(axes, side, sign, width)
        title = f"{'Sample' if sign > 0 else 'Entry'} {labels([name])[0]}"
        axes.text(span[1], 1.16 * sign, title, ha="right", va="center", size=8, color=INK)
    axes.axhline(0, color=INK, lw=0.4)
    axes.set(xlim=(span[0] - width / 200, span[1] + width / 200), ylim=(-1.3, 1.3), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.text(1.008, 0, along, transform=axes.transAxes, va="center", size=8)
    return figure


def _draw(axes: Axes, side: Side, sign: int, width: float) -> None:
    for chosen, colour in ((side.shared, BLUE), (~side.shared, RED)):
        # One broken line makes a far smaller file than a line for each peak.
        tops = np.outer(sign * side.height[chosen], [0, 1, np.nan])
        axes.plot(side.position[chosen].repeat(3), tops.ravel(), color=colour, lw=0.7)
    marked = ~side.shared & (side.height > _LEAST_MARKED)
    position, height = side.position[marked], side.height[marked]
    axes.plot(position, sign * height, "o", color=RED, ms=2.5, mew=0)
    named: list[float] = []
    for x, y, name in zip(position, height, labels(side.names), strict=False):
        if all(abs(x - other) > 0.01 * len(name) * width for other in named):
            axes.text(x, sign * (y + 0.16), name, ha="center", va="center", **_NAME_LOOK)
            named.append(x)
