"""Another sample sheet for spectra that were read earlier."""

from collections.abc import Sequence

import pandas as pd

from msclassify.dataset.measurements import CONTENT, EXCLUDED, FROM_FILES, measurement_table
from msclassify.finding import Finding
from msclassify.io.origins import ORIGINS, marked, origins_of
from msclassify.io.sheet import Samples, load_sheet, refuse_unnamed
from msclassify.io.study import joining
from msclassify.io.study.duplicates import mark_duplicates
from msclassify.io.study.naming import name_sources
from msclassify.io.study.sources import Source


def relabelled(
    old: pd.DataFrame,
    findings: list[Finding],
    sources: Sequence[Source],
    samples: Samples,
    may_list_more: bool = False,
) -> tuple[pd.DataFrame, list[Finding]]:
    """The measurements and findings under the new sheet. Rows that it omits have no class.

    A column that it lacks stays as it was: a list of corrected classes must not cost the batches.
    """
    refuse_unnamed(samples, "spectra that are already processed")
    sheet, path = load_sheet(samples)
    names = name_sources(sources, ("study",), join_files=False)
    names[["spectrum", "sample"]] = old[["spectrum", "sample"]]
    names[ORIGINS] = old[ORIGINS]
    pairs = joining.pair(sheet, sources, names, path, lenient=may_list_more)
    if may_list_more and len({i for _, i in pairs}) < len(sources):
        pairs = joining.pair(sheet, sources, names, path)  # A row may be mistyped.
    pairs = joining.once_each(pairs, sheet, sources, path)
    new = joining.joined(sheet, pairs, sources, names, path)
    omitted = new.index[len(pairs) :]
    new = new.sort_index()
    for name in old.columns.difference([*new, *FROM_FILES, CONTENT, EXCLUDED], sort=False):
        new[name] = old[name].where(~old.index.isin(omitted) | (name != "class"), "")
        if (kept := origins_of(old, [name])[name] == "guessed").any():
            new = marked(new, name, "guessed", kept.to_numpy())
    problems, repeats = mark_duplicates(new, list(old[CONTENT]), list(old[EXCLUDED]))
    kept = [finding for finding in findings if finding["kind"] == "ignored"]
    return (
        measurement_table(new, list(old[CONTENT]), problems, old),
        kept + joining.omission([sources[i] for i in omitted], [], path) + repeats,
    )
