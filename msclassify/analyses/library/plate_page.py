"""``identify`` with a page of calls, which has a plate map."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from msclassify.analyses.library.identify import load_library
from msclassify.analyses.library.opening import open_for_library
from msclassify.config.file import one_or_more
from msclassify.dataset import Columns, Request
from msclassify.design.where import where as only
from msclassify.design.where import where_columns
from msclassify.io.atomic import replacing
from msclassify.io.tables import Orientation
from msclassify.parallel import Workers
from msclassify.report.calls import calls_page, page_beside, short_path, shows_calls
from msclassify.results.call_list import CallList, LabelCalls, identified_calls
from msclassify.store.folder import staging
from msclassify.store.single import guarding


def plate_page_beside(out: Path) -> Path:
    """Where ``identify_with_page`` puts the page of calls. The mirror plots have the plain name."""
    return out.with_suffix(".plate.html")


def identify_with_page(
    library: Path,
    input: Path,
    out: Path,
    *,
    samples: Path | None = None,
    columns: Columns | None = None,
    orientation: Orientation | None = None,
    where: str | Sequence[str] = (),
    min_score: float | None = None,
    jobs: int | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """``identify``, and a page of calls with a plate map as well."""
    known, page = load_library(library), plate_page_beside(out)
    with guarding(page, force, [input], shows_calls), staging(None, force=False) as stage:
        conditions = one_or_more(where)
        request = Request(
            stage,
            Workers(jobs),
            annotations=where_columns(conditions),
            orientation=orientation,
            columns=columns,
        )
        data = open_for_library(input, samples, request, known.frozen.axis, adding=False)
        data = only(data, conditions)
        frame = known.identify(data, out, min_score=min_score, jobs=jobs, force=force)
        facts = {"Entries": f"{len(known):,}", "Mirror plots": page_beside(out).name}
        names = sorted(frame["prediction"].dropna().unique())
        part = LabelCalls(known.frozen.label, names, identified_calls(frame), facts)
        result = CallList.of([part], "Score", data.measurements, frame.attrs["findings"])
        text = calls_page(result, f"the library {short_path(library)}", out.name, short_path(input))
        with replacing(page) as partial:
            partial.write_text(text, encoding="utf-8")
    return frame
