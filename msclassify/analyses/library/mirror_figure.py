"""A sample's peaks above those of the entries that explain it.

A page has hundreds of these, which are only sticks and labels. A template draws them all in less
time than matplotlib takes to import.
"""

import numpy as np
from jinja2 import Template

from msclassify.analyses.library.mirror import ALONE, Mirror, Side
from msclassify.arrays import Floats
from msclassify.report.style import COLOURS, GREY, INK, RED, labels, tick_step

ENTRY_COLOURS = [colour for colour in COLOURS if colour != RED]
"""Of a mirror's entries, in their order."""
_LEAST_MARKED = 0.1
# In points: the ends of the axis, where the sticks start, and the length of the tallest.
_LEFT, _RIGHT, _MIDDLE, _TALLEST = 14.4, 536.4, 60.0, 43.5


def mirror_svg(
    template: Template, mirror: Mirror, sample: str, span: tuple[float, float], along: str
) -> str:
    """A peak that only one side has gets a dot, which shows in grey print."""
    ticks = _ticks(*span)
    return template.render(
        sides=[_drawn(mirror.sample, -1, span, RED), _drawn(mirror.entries, 1, span, GREY)],
        above=f"Sample {labels([sample])[0]}",
        below=f"Entry {labels(mirror.names)[0]}" if len(mirror.names) == 1 else "Entries",
        ticks=zip(_across(ticks, span), ticks, strict=True),
        along=along,
        ink=INK,
        left=_LEFT,
        right=_RIGHT,
        middle=_MIDDLE,
    )


def _across(position: Floats, span: tuple[float, float]) -> Floats:
    margin = (span[1] - span[0] + 1) / 200
    return np.interp(position, (span[0] - margin, span[1] + margin), (_LEFT, _RIGHT)).round(1)


def _ticks(low: float, high: float) -> Floats:
    """Whole multiples of a round step, at most nine."""
    least = max((high - low) / 8, 1)
    step = tick_step(least)
    return np.asarray(step * np.arange(np.ceil(low / step), high // step + 1))


def _drawn(side: Side, down: int, span: tuple[float, float], alone: str) -> dict[str, object]:
    xs, ys = _across(side.position, span), (_MIDDLE + down * _TALLEST * side.height).round(1)
    tips = np.column_stack([xs, ys])
    sticks = {
        (alone if entry == ALONE else ENTRY_COLOURS[entry]).lower(): "".join(
            f"M{x:g} {y:g}V{_MIDDLE:g}" for x, y in tips[side.entry == entry].tolist()
        )
        for entry in np.unique(side.entry)
    }
    dots = tips[(side.entry == ALONE) & (side.height > _LEAST_MARKED)].tolist()
    named: list[tuple[float, float, str]] = []
    for (x, y), name in zip(dots, labels(side.names), strict=False):
        if all(abs(x - other) > 0.01 * len(name) * (_RIGHT - _LEFT) for other, *_ in named):
            named.append((x, round(y + 7 * down, 1), name))
    return {"sticks": sticks, "dots": dots, "named": named, "alone": alone}
