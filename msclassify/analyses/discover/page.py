"""The pages of ``discover``."""

from msclassify.analyses.discover.methods_text import discovery_methods, labels_methods
from msclassify.report import Page
from msclassify.report.methods_text import Facts, methods_text


def discovery_page(facts: Facts) -> Page:
    """For one label."""
    return Page(__package__, "discover.html", facts, methods_text(discovery_methods(facts), facts))


def labels_page(facts: Facts) -> Page:
    """The summary of several."""
    return Page(__package__, "labels.html", facts, methods_text([labels_methods(facts)], facts))
