"""The page of ``evaluate``."""

from collections.abc import Iterator

from msclassify.analyses.scoring.methods_text import INTERVALS, design_sentences
from msclassify.phrases import counted
from msclassify.report import Page
from msclassify.report.methods_text import Facts, methods_text


def evaluation_page(facts: Facts) -> Page:
    """From the content of results.json."""
    return Page(__package__, "evaluate.html", facts, methods_text([_methods(facts)], facts))


def _methods(facts: Facts) -> Iterator[str]:
    model = facts["model"]
    yield (
        f"A frozen model ({facts['method']} on {counted(len(model['panel']), 'feature')}), made "
        f"from {counted(model['n_samples'], 'sample')} with msclassify "
        f"{model['provenance']['versions']['msclassify']}, was applied to "
        f"{counted(facts['n_subjects'], 'subject')}. Nothing was refitted."
    )
    yield from design_sentences(facts)
    yield INTERVALS
