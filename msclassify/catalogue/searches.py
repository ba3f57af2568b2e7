"""Subset searches and embedded selectors."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
