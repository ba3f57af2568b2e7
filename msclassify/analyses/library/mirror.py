"""A sample's peaks, each with the entry that explains it, and the peaks of those entries."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import shift
from scipy.sparse import csr_array

from msclassify.analyses.library.axes import Axis
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.arrays import Floats, Ints

ALONE = -1
"""In place of an entry's number, for a peak that the other side lacks."""
_MOST_PEAKS, _MOST_NAMED = 600, 4
_SHARED = 0.25  # of a peak's plotted height, which the other side must reach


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
        shift(row, by * axis.points_per_bin, order=0) for row, by in zip(rows, slides, strict=True)
    ]
    outlines = [axis.outline(row.astype(float)) for row in (sample.toarray()[0], *moved)]
    # The squares of fourth roots, so that a spectrum looks as it does in the other reports.
    own, *curves = (curve**2 / (curve @ curve) for curve, _ in outlines)
    summits = [points for _, points in outlines]
    tallest, together = np.argmax(curves, axis=0), np.max(curves, axis=0)
    together /= together.sum()
    top = max(own.max(), together.max())
    theirs = np.concatenate([p[tallest[p] == number] for number, p in enumerate(summits[1:])])
    return Mirror(
        _side(axis, summits[0], own / top, together / top, tallest),
        _side(axis, theirs, together / top, own / top, tallest),
        list(library.names[entries]),
    )


def _side(axis: Axis, summits: Ints, own: Floats, other: Floats, entry: Ints) -> Side:
    points = summits[np.argsort(-own[summits], kind="stable")[:_MOST_PEAKS]]
    shared = other[points] > _SHARED * own[points]
    names = [axis.name(point) for point in points[~shared][:_MOST_NAMED]]
    return Side(axis.positions[points], own[points], np.where(shared, entry[points], ALONE), names)
