"""A sample's peaks, each with the entry that explains it, and the peaks of those entries."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.mixture import EXPLAINED, reaches
from msclassify.analyses.library.profiles import unit
from msclassify.arrays import Floats, Ints

ALONE = -1
"""In place of an entry's number, for a peak that the other side lacks."""
_MOST_PEAKS, _MOST_NAMED = 600, 4


@dataclass(frozen=True, eq=False)
class Side:
    """Peaks, tallest first, with their ``entry``. ``names`` are of the first few that are alone."""

    position: Floats
    height: Floats
    entry: Ints
    names: list[str]


@dataclass(frozen=True, eq=False)
class Mirror:
    """The peaks of a sample, and of the entries with these ``names``. The tallest has height 1."""

    sample: Side
    entries: Side
    names: list[str]


def mirror_of(library: FrozenLibrary, sample: csr_array, entries: Ints, slides: Ints) -> Mirror:
    """A peak that several entries have goes to the one in which it is tallest."""
    axis, rows = library.axis, library.profiles[entries].toarray()
    moved = [
        _moved(row, int(by) * axis.points_per_bin) for row, by in zip(rows, slides, strict=True)
    ]
    outlines = [axis.outline(row.astype(float)) for row in (sample.toarray()[0], *moved)]
    own, *curves = (unit(curve) for curve, _ in outlines)
    summits, width = [points for _, points in outlines], axis.slide * axis.points_per_bin
    tallest, together = np.argmax(curves, axis=0), np.max(curves, axis=0)
    theirs = np.concatenate([p[tallest[p] == number] for number, p in enumerate(summits[1:])])
    ours = summits[0]
    explains = np.where(reaches(together, own, EXPLAINED, width, ours), tallest[ours], ALONE)
    together = unit(together)
    shown = np.where(reaches(own, together, EXPLAINED, width, theirs), tallest[theirs], ALONE)
    # The squares of fourth roots, so that a spectrum looks as it does in the other reports.
    above, below = (np.stack([own, together]) / max(own.max(), together.max())) ** 2
    sides = _side(axis, ours, above, explains), _side(axis, theirs, below, shown)
    return Mirror(*sides, list(library.names[entries]))


def _moved(row: Floats, by: int) -> Floats:
    return np.pad(row, abs(by))[abs(by) - by :][: len(row)]


def _side(axis: Axis, summits: Ints, height: Floats, entry: Ints) -> Side:
    tallest = np.argsort(-height[summits], kind="stable")[:_MOST_PEAKS]
    points, entry = summits[tallest], entry[tallest]
    names = [axis.name(point) for point in points[entry == ALONE][:_MOST_NAMED]]
    return Side(axis.positions[points], height[points], entry, names)
