"""What the per-spectrum steps hand to the cohort steps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from msclassify.arrays import Floats, Ints

PEAK_COLUMNS = ("mz", "height", "snr")
QUALITY_COLUMNS = ("ion_current", "noise", "peak_count", "median_snr", "saturation")
FAILED = "failed quality control"
NOT_COVERED = "m/z range not covered"
ROWS_AT_ONCE = 300

R = TypeVar("R")
#: Gives what ``map`` gives, perhaps with the help of other cores.
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Processed:
    """One spectrum on the instrument's grid. ``problem`` is empty, or says why it is unusable."""

    intensity: Floats
    peaks: Floats
    quality: dict[str, float]
    problem: str = ""


@dataclass(frozen=True)
class Block:
    """Some processed spectra, one to a row."""

    rows: Ints
    intensity: Floats
    peaks: list[Floats]
    quality: dict[str, Floats]


class ProcessedSpectra(Protocol):
    """Processed spectra that can be read again and again."""

    def blocks(self, rows: Ints) -> Iterator[Block]:
        """Yield ``rows``, which ascend, in chunks of bounded size."""
        ...


def in_parts(function: Callable[[Ints], R], rows: Ints, mapper: Mapper) -> Iterator[tuple[Ints, R]]:
    """Parts of the positions in ``rows``, each with its function. That may run in any process."""
    parts = np.split(np.argsort(rows, kind="stable"), range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
    return zip(parts, mapper(function, parts), strict=True)


def placed_blocks(spectra: ProcessedSpectra, rows: Ints) -> Iterator[tuple[Ints, Block]]:
    """The blocks of ``rows``, given in any order, each with its positions in ``rows``."""
    order, done = np.argsort(rows, kind="stable"), 0
    for block in spectra.blocks(np.asarray(rows)[order]):
        yield order[done : done + len(block.rows)], block
        done += len(block.rows)


@dataclass(frozen=True)
class InMemory:
    """Processed spectra held in a list."""

    spectra: Sequence[Processed]

    def blocks(self, rows: Ints) -> Iterator[Block]:
        for start in range(0, len(rows), 64):
            chunk = np.asarray(rows[start : start + 64])
            spectra = [self.spectra[row] for row in chunk]
            yield Block(
                chunk,
                np.stack([spectrum.intensity for spectrum in spectra]),
                [spectrum.peaks for spectrum in spectra],
                {name: np.array([s.quality[name] for s in spectra]) for name in QUALITY_COLUMNS},
            )
