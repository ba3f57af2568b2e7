"""Figures as SVG files, which any process can make."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msclassify.report.style import Drawings
    from msclassify.results.plots import Plots

_DOTS_PER_INCH = 150


@dataclass(frozen=True)
class Picture:
    """A figure's file, or else the ``failure`` that kept it from being drawn."""

    name: str
    svg: bytes = b""
    failure: str = ""


def pictures_of(drawings: "Drawings") -> list[Picture]:
    """Draw them all."""
    from msclassify.report.style import styled

    pictures = []
    for name, draw in drawings.items():
        try:
            with styled():
                stream = BytesIO()
                draw().savefig(stream, format="svg", dpi=_DOTS_PER_INCH, metadata={"Date": None})
        except Exception as error:  # A picture must not cost a finished analysis.
            pictures.append(Picture(name, failure=repr(error)))
        else:
            pictures.append(Picture(name, stream.getvalue()))
    return pictures


def share_of(
    summary: Mapping[str, Any], plots: "Plots | None", shares: int, share: int
) -> list[Picture]:
    """One of so many ``shares`` of a result's figures."""
    from msclassify.report.drawings import drawings_of

    assert plots is not None
    return pictures_of(dict(list(drawings_of(summary, plots).items())[share::shares]))


@cache
def load_drawing() -> None:
    """Import matplotlib and read the fonts, which takes as long as drawing seven figures."""
    import numpy as np

    import msclassify.report.drawings  # noqa: F401
    from msclassify.report.views import view_figure

    points, group = np.zeros((1, 2)), np.zeros(1, int)
    pictures_of({"": lambda: view_figure(points, ["x", "y"], group, ["a"])})
