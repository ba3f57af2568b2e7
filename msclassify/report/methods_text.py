"""The methods section's sentences on the input and the software."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from msclassify.phrases import counted, joined

Facts: TypeAlias = Mapping[str, Any]


def input_sentences(facts: Facts) -> Iterator[str]:
    """What was done to the measurements, and how many were excluded."""
    yield from facts["steps"]
    if excluded := len(facts["excluded"]):
        count = counted(excluded, "measurement was", "measurements were")
        yield f"{count} excluded, regardless of class."


def methods_text(paragraphs: Iterable[Iterable[str]], facts: Facts) -> list[str]:
    """A job's paragraphs of sentences, and one on the software."""
    versions = dict(facts["provenance"]["versions"])
    software = f"The analysis used msclassify {versions.pop('msclassify')}, with "
    software += joined(f"{name} {v}" for name, v in versions.items()) + "."
    return [*map(" ".join, paragraphs), software]
