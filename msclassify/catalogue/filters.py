"""Filters that score features one at a time."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
