"""A sample's peaks above those of the entries that explain it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from msclassify.analyses.library.mirror import ALONE, Mirror, Side
from msclassify.report.style import COLOURS, GREY, INK, RED, WIDE, canvas, labels, styled

ENTRY_COLOURS = [colour for colour in COLOURS if colour != RED]
"""Of a mirror's entries, in their order."""
_LEAST_MARKED = 0.1


@styled()
def mirror_figure(mirror: Mirror, sample: str, span: tuple[float, float], along: str) -> Figure:
    """A peak that only one side has gets a dot, which shows in grey print."""
    figure, (axes,) = canvas(WIDE, 1.9, margins=(0.2, 0.28, 0.55, 0.05))
    width = span[1] - span[0] + 1
    _draw(axes, mirror.sample, 1, width, RED)
    _draw(axes, mirror.entries, -1, width, GREY)
    below = f"Entry {labels(mirror.names)[0]}" if len(mirror.names) == 1 else "Entries"
    for sign, title in ((1, f"Sample {labels([sample])[0]}"), (-1, below)):
        axes.text(span[1], 1.16 * sign, title, ha="right", va="center", size=8, color=INK)
    axes.axhline(0, color=INK, lw=0.4)
    axes.set(xlim=(span[0] - width / 200, span[1] + width / 200), ylim=(-1.3, 1.3), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.text(1.008, 0, along, transform=axes.transAxes, va="center", size=8)
    return figure


def _draw(axes: Axes, side: Side, sign: int, width: float, alone: str) -> None:
    for entry in np.unique(side.entry):
        chosen, colour = side.entry == entry, alone if entry == ALONE else ENTRY_COLOURS[entry]
        # One broken line makes a far smaller file than a line for each peak.
        tops = np.outer(sign * side.height[chosen], [0, 1, np.nan])
        axes.plot(side.position[chosen].repeat(3), tops.ravel(), color=colour, lw=0.9)
    marked = (side.entry == ALONE) & (side.height > _LEAST_MARKED)
    position, height = side.position[marked], side.height[marked]
    axes.plot(position, sign * height, "o", color=alone, ms=2.5, mew=0)
    named: list[float] = []
    for x, y, name in zip(position, height, labels(side.names), strict=False):
        if all(abs(x - other) > 0.01 * len(name) * width for other in named):
            box = {"fc": "white", "lw": 0, "pad": 0.3}
            axes.text(
                x, sign * (y + 0.16), name, ha="center", va="center", size=7, color=alone, bbox=box
            )
            named.append(x)
