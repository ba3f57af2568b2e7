"""Samples against a library: their ranked matches, what each is called, and the peaks behind it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from msclassify.analyses.library.frozen import FrozenLibrary, Matches
from msclassify.analyses.library.mirror import Mirror, mirror_of
from msclassify.analyses.library.mixture import explained
from msclassify.analyses.library.opening import Listed
from msclassify.analyses.library.profiles import drawn, means, profiles_of, unit
from msclassify.analyses.library.ranks import sure_group
from msclassify.analyses.library.score_limit import RANKS
from msclassify.analyses.library.update import cautions
from msclassify.arrays import Ints
from msclassify.finding import Finding
from msclassify.phrases import listing
from msclassify.provenance import Exclusion

OK, MIXTURE, AMBIGUOUS, UNKNOWN = "ok", "mixture", "ambiguous", "unknown"
_TITLES = {OK: "Identified", MIXTURE: "Mixtures", AMBIGUOUS: "Ambiguous", UNKNOWN: "Unknown"}
MOST_PLOTTED = 384
_TEXT = ["prediction", "components", "candidates", "rank", "group"]
_MATCHES = [f"{name}_{rank + 1}" for rank in range(RANKS) for name in ("match", "score")]
_COLUMNS = [
    *("sample", "prediction", "status", *_MATCHES, "min_score"),
    *("components", "candidates", "unexplained", "rank", "group"),
]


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


@dataclass(frozen=True, eq=False)
class _Call:
    """The cells of a sample's row, the other entries that it fits, and those that explain it."""

    cells: dict[str, object]
    also: list[str]
    entries: Ints
    slides: Ints


def identification(
    library: FrozenLibrary, new: Listed, min_score: float | None, plotted: bool
) -> Identification:
    """``min_score`` takes the place of the library's own limits for what is unknown."""
    data, (sample, names) = new.data, pd.factorize(new.data.measurements["sample"])
    scored, code = np.unique(sample[new.rows], return_inverse=True)
    problems = data.problems[np.unique(sample, return_index=True)[1]]
    rows = [{"sample": n, "status": problem} for n, problem in zip(names, problems, strict=True)]
    axis, also, mirrors = library.axis, {}, {}
    if len(scored):
        each = profiles_of(axis, new.lists)
        found, profiles = library.match(each, code), means(each, code)
        made = [_call(library, profiles[[i]], found, i, min_score) for i in range(len(scored))]
        for row, call in zip(scored.tolist(), made, strict=True):
            rows[row] |= call.cells
            also[row] = call.also
        # Where not all can be plotted, those without a name are those that someone has to look at.
        order = np.argsort([call.cells["status"] == OK for call in made], kind="stable")
        for i in order[: MOST_PLOTTED * plotted]:
            shown = made[i].entries, made[i].slides
            mirrors[int(scored[i])] = mirror_of(library, profiles[[i]], *shown)
    calls = pd.DataFrame(rows, columns=_COLUMNS).round(6)
    calls = calls.astype(dict.fromkeys([*_TEXT, *_MATCHES[::2]], object))
    if not library.ranks:
        calls = calls.drop(columns=["rank", "group"])
    findings = [*data.findings, *(cautions(library) if min_score is None else ())]
    if min_score is not None:
        message = f"The score needed was set to {min_score:g}, in place of the library's limits."
        findings.append(Finding(kind="score_limit", message=message))
    if len(own := np.unique(sample[new.rows][np.isin(new.content, library.references.content)])):
        message = f"In the library themselves, so their match is no test: {listing(names[own])}."
        findings.append(Finding(kind="training_overlap", message=message))
    span, size = (float(axis.positions[0]), float(axis.positions[-1])), len(library.entries)
    return Identification(calls, also, mirrors, span, axis.title, size, findings, data.excluded)


def tally(calls: pd.DataFrame) -> dict[str, int]:
    """How many samples have each status, by a title for people."""
    counts = {title: int((calls["status"] == status).sum()) for status, title in _TITLES.items()}
    return counts | {"Not usable": len(calls) - sum(counts.values())}


def _call(
    library: FrozenLibrary, profile: csr_array, found: Matches, i: int, min_score: float | None
) -> _Call:
    entry, score, names = found.entry[i], found.score[i], library.names
    least = found.min_score[i] if min_score is None else np.full(len(entry), min_score)
    fits, sample = score >= least, unit(drawn(profile, library.axis))[0]
    blend = explained(library, sample, entry[0], least[0])
    order, tied = np.argsort(-blend.weights, kind="stable"), entry[fits & found.tied[i]]
    matches = (cell for pair in zip(names[entry], score, strict=True) for cell in pair)
    cells: dict[str, object] = dict(zip(_MATCHES, matches, strict=False))
    cells |= {"min_score": least[0], "unexplained": blend.unexplained}
    group = None
    if len(blend.entries) > 1:
        cells |= {"status": MIXTURE, "components": " + ".join(names[blend.entries[order]])}
    elif not fits[0]:
        cells["status"] = UNKNOWN
        group = sure_group(library.ranks, entry[found.tied[i]], score[0])
    elif min_score is None and blend.unexplained > library.mixing.unexplained:
        cells["status"] = UNKNOWN  # Something else is there too, of whatever group.
    elif len(tied) > 1:
        cells |= {"status": AMBIGUOUS, "candidates": " or ".join(names[tied])}
        group = sure_group(library.ranks, tied)
    else:
        cells |= {"status": OK, "prediction": names[entry[0]]}
        group = sure_group(library.ranks, entry[:1])
    if group:
        cells["rank"], cells["group"] = group
    return _Call(cells, list(names[entry[1:][fits[1:]]]), blend.entries[order], blend.slides[order])
