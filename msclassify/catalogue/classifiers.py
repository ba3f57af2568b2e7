"""Further classifiers."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
