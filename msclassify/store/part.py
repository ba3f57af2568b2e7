"""Some of a spectra.h5's rows, as a store of their own. Nothing is copied."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints
from msclassify.finding import Finding
from msclassify.io.study.sources import Source
from msclassify.preprocessing.processed import Block
from msclassify.store.spectra import SpectraStore


class StorePart(SpectraStore):
    """The ascending ``rows`` of ``whole``, numbered from 0."""

    def __init__(self, whole: SpectraStore, rows: Ints) -> None:
        vars(self).update(whole.__getstate__())
        self.whole, self.rows, self._length = whole, rows, len(rows)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"whole": self.whole, "rows": self.rows}

    @cached_property
    def sources(self) -> list[Source]:
        return [self.whole.sources[row] for row in self.rows]

    @cached_property
    def below_ions(self) -> Floats:
        return self.whole.below_ions[self.rows]

    @cached_property
    def _tables(self) -> tuple[pd.DataFrame, pd.DataFrame, list[Finding]]:
        sheet, quality = (
            table.iloc[self.rows].reset_index(drop=True)
            for table in (self.whole.sheet, self.whole.quality)
        )
        return sheet, quality, self.whole.findings

    def blocks(self, rows: Ints) -> Iterator[Block]:
        for block in self.whole.blocks(self.rows[np.asarray(rows, np.intp)]):
            yield replace(block, rows=self.rows.searchsorted(block.rows))
