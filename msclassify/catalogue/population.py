"""Population searches and the fuzzy SVM."""

from msclassify.catalogue.entry import Entry

ENTRIES: tuple[Entry, ...] = ()
