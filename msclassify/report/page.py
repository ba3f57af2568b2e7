"""The report as one HTML page that needs nothing else, with its figures as SVG files beside it."""

import warnings
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from msclassify import progress
from msclassify.report import wording
from msclassify.report.methods import methods_text
from msclassify.report.style import Drawings, styled

_DOTS_PER_INCH = 150


def write_report(
    folder: Path,
    kind: str,
    facts: Mapping[str, Any],
    drawings: Drawings,
) -> None:
    """Write report.html and report_figures. ``kind`` is the command, ``facts`` its results."""
    progress.note("Writing the report")
    figures = folder / "report_figures"
    figures.mkdir()
    images, failed = {}, {}
    for name, draw in drawings.items():
        path = figures / f"{name}.svg"
        try:
            with styled():
                draw().savefig(path, dpi=_DOTS_PER_INCH, metadata={"Date": None})
        except OSError:
            raise
        except Exception as error:  # A picture must not cost a finished analysis.
            path.unlink(missing_ok=True)
            failed[name] = repr(error)
            warnings.warn(f"the figure {name} could not be drawn: {error!r}", stacklevel=2)
        else:
            images[name] = b64encode(path.read_bytes()).decode()
    environment = Environment(
        loader=PackageLoader("msclassify.report"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters.update(wording.FILTERS)
    environment.globals.update(
        r=facts, methods=methods_text(kind, facts), images=images, failed=failed
    )
    page = environment.get_template(f"{kind}.html").render()
    (folder / "report.html").write_text(page, encoding="utf-8")
