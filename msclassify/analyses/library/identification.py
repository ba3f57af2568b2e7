"""Samples against a library: their ranked matches, and the peaks behind each best match."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import RANKS, FrozenLibrary
from msclassify.analyses.library.opening import Listed
from msclassify.analyses.library.update import cautions
from msclassify.arrays import Floats, Mask
from msclassify.finding import Finding
from msclassify.phrases import listing
from msclassify.provenance import Exclusion

UNKNOWN = "unknown"
MOST_PLOTTED = 384
_MOST_PEAKS, _MOST_NAMED = 600, 4
_SHARED = 0.25  # of a peak's plotted height, which the other side must reach


@dataclass(frozen=True, eq=False)
class Side:
    """Peaks, tallest first. ``names`` are those of the first few that are not ``shared``."""

    position: Floats
    height: Floats
    shared: Mask
    names: list[str]


@dataclass(frozen=True, eq=False)
class Mirror:
    """The peaks of a sample and of its best match. The tallest has height 1."""

    sample: Side
    entry: Side


@dataclass(frozen=True, eq=False)
class Identification:
    """``calls`` has a row for each sample. ``mirrors`` and ``also`` go by those rows.

    ``also`` names the other matches that reach their limit. The mirrors run over ``span`` of
    the axis called ``along``.
    """

    calls: pd.DataFrame
    also: dict[int, list[str]]
    mirrors: dict[int, Mirror]
    span: tuple[float, float]
    along: str
    n_entries: int
    findings: list[Finding]
    excluded: list[Exclusion]


def identification(
    library: FrozenLibrary, new: Listed, min_score: float | None, plotted: bool
) -> Identification:
    """``min_score`` takes the place of the library's own limit."""
    data, (sample, names) = new.data, pd.factorize(new.data.measurements["sample"])
    scored, code = np.unique(sample[new.rows], return_inverse=True)
    status = data.problems[np.unique(sample, return_index=True)[1]]
    match, score = np.full((len(names), RANKS), None), np.full((len(names), RANKS), np.nan)
    least, also, mirrors = np.full(len(names), np.nan), {}, {}
    axis = library.axis
    if len(scored):
        found = library.match(new.lists, code)
        limits = found.min_score if min_score is None else np.full(found.score.shape, min_score)
        ranks, named, fits = found.entry.shape[1], library.names[found.entry], found.score >= limits
        match[scored, :ranks], score[scored, :ranks] = named, found.score
        status[scored], least[scored] = np.where(fits[:, 0], "ok", UNKNOWN), limits[:, 0]
        also = {int(row): list(named[i, 1:][fits[i, 1:]]) for i, row in enumerate(scored)}
        # Where not all can be plotted, the unknown are those that someone has to look at.
        for i in np.argsort(fits[:, 0], kind="stable")[: MOST_PLOTTED * plotted]:
            pair = found.profiles[[i]], library.profiles[[found.entry[i, 0]]]
            mirrors[int(scored[i])] = _mirror(axis, *pair)
    calls = pd.DataFrame(
        {
            "sample": names,
            "prediction": pd.Series(match[:, 0]).where(status == "ok"),
            "status": status,
        }
    )
    for rank in range(RANKS):
        calls[f"match_{rank + 1}"], calls[f"score_{rank + 1}"] = match[:, rank], score[:, rank]
    calls = calls.assign(min_score=least).round(6)
    findings = [*data.findings, *(cautions(library) if min_score is None else ())]
    if len(own := np.unique(sample[new.rows][np.isin(new.content, library.references.content)])):
        message = f"In the library themselves, so their match is no test: {listing(names[own])}."
        findings.append(Finding(kind="training_overlap", message=message))
    span, size = (float(axis.positions[0]), float(axis.positions[-1])), len(library.entries)
    return Identification(calls, also, mirrors, span, axis.title, size, findings, data.excluded)


def _mirror(axis: Axis, sample: csr_array, entry: csr_array) -> Mirror:
    outlines = [axis.outline(profile.toarray()[0].astype(float)) for profile in (sample, entry)]
    # The squares of fourth roots, so that a spectrum looks as it does in the other reports.
    curves = [curve**2 / (curve @ curve) for curve, _ in outlines]
    top, sides = max(curve.max() for curve in curves), []
    for (_, summits), own, other in zip(outlines, curves, curves[::-1], strict=True):
        points = summits[np.argsort(-own[summits], kind="stable")[:_MOST_PEAKS]]
        shared = other[points] > _SHARED * own[points]
        names = [axis.name(point) for point in points[~shared][:_MOST_NAMED]]
        sides.append(Side(axis.positions[points], own[points] / top, shared, names))
    return Mirror(*sides)
