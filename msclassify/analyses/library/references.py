"""The measurements behind a library's entries. All else in a library is fitted from them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints
from msclassify.preprocessing.peak_lists import PeakLists
from msclassify.record import Record


@dataclass(frozen=True, eq=False)
class References(Record, kind="references"):
    """For each measurement: the names of its entry and sample, a hash, and its unaligned peaks."""

    entry: Array
    sample: Array
    content: Ints
    lists: PeakLists

    def __len__(self) -> int:
        return len(self.entry)

    def __add__(self, other: "References") -> "References":
        return References(
            np.concatenate([self.entry, other.entry]),
            np.concatenate([self.sample, other.sample]),
            np.concatenate([self.content, other.content]),
            PeakLists.of([*self.lists, *other.lists]),
        )

    def take(self, rows: Ints) -> "References":
        """These measurements, in this order."""
        lists = PeakLists.of([self.lists[row] for row in rows])
        return References(self.entry[rows], self.sample[rows], self.content[rows], lists)

    def in_order(self) -> "References":
        """By entry and sample, so that a library does not depend on what was added first."""
        keys = list(zip(self.entry, self.sample, self.content, strict=True))
        return self.take(np.array(sorted(range(len(self)), key=keys.__getitem__)))

    def codes(self) -> tuple[Ints, Ints]:
        """Of each measurement's entry and sample. Two entries may each have a sample "A1"."""
        entry, name = pd.factorize(self.entry)[0], pd.factorize(self.sample)[0]
        return entry, pd.factorize(entry * len(self) + name)[0]

    def entry_of_samples(self) -> Ints:
        """The entry's code for each sample's code."""
        entry, sample = self.codes()
        return entry[np.unique(sample, return_index=True)[1]]

    def shares(self) -> Floats:
        """Each measurement's share of its entry, in which all samples count the same."""
        entry, sample = self.codes()
        of_sample = 1 / np.bincount(sample)[sample]
        return np.asarray(of_sample / np.bincount(entry, of_sample)[entry])
