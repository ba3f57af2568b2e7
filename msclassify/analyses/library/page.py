"""The page of ``identify``: one HTML file that needs nothing else, and is made to be printed."""

from base64 import b64encode
from datetime import date
from io import BytesIO

from msclassify import progress
from msclassify.analyses.library.identification import Identification, tally
from msclassify.analyses.library.mirror_figure import ENTRY_COLOURS, mirror_figure
from msclassify.report.style import styled
from msclassify.report.templating import new_environment
from msclassify.version import __version__


def identification_page(result: Identification, library: str, table: str) -> str:
    """``library`` and ``table`` are the names of those files."""
    calls, images = result.calls, {}
    for row, mirror in progress.track(result.mirrors.items(), "Plotting", len(result.mirrors)):
        sample, stream = calls["sample"][row], BytesIO()
        with styled():
            figure = mirror_figure(mirror, sample, result.span, result.along)
            figure.savefig(stream, format="svg", metadata={"Date": None})
        images[row] = b64encode(stream.getvalue()).decode()
    return (
        new_environment(__package__)
        .get_template("identify.html")
        .render(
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
    )
