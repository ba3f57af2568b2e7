"""Multiclass SVMs and their selectors."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
