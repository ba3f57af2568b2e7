"""The page of ``identify``: one HTML file that needs nothing else, and is made to be printed."""

import re
from base64 import b64encode
from datetime import date
from html import unescape
from pathlib import Path

from msclassify.analyses.library.identification import Identification, tally
from msclassify.analyses.library.mirror_figure import ENTRY_COLOURS, mirror_svg
from msclassify.report.templating import new_environment
from msclassify.version import __version__

_PLOT = re.compile(r'<img alt="Mirror plot of ([^"]*)" src="(data:image/svg\+xml;base64,[^"]*)">')


def identification_page(result: Identification, library: str, table: str) -> str:
    """``library`` and ``table`` are the names of those files."""
    calls, images, environment = result.calls, {}, new_environment(__package__)
    template = environment.get_template("mirror.svg")
    for row, mirror in result.mirrors.items():
        picture = mirror_svg(template, mirror, calls["sample"][row], result.span, result.along)
        images[row] = b64encode(picture.encode()).decode()
    return environment.get_template("identify.html").render(
        r=result,
        rows=calls.astype(object).where(calls.notna(), None).to_dict("records"),
        images=images,
        colours=ENTRY_COLOURS,
        counts=tally(calls),
        # The scores of a table without zeros all lie close to 1.
        digits=".5f" if (calls["score_1"] > 0.995).mean() > 0.5 else ".3f",
        library=library,
        table_name=table,
        version=__version__,
        today=date.today().isoformat(),
    )


def mirror_plots(page: Path) -> dict[str, str]:
    """Those that such a page holds, as data addresses, by sample."""
    return {unescape(name): data for name, data in _PLOT.findall(page.read_text(encoding="utf-8"))}
