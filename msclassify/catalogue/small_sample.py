"""Rules from small-sample theory."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
