"""The sentences of a methods section that hold for any scored cohort."""

from collections.abc import Iterator

from msclassify.analyses.scoring.controls import WHAT
from msclassify.design.confounders import CONFOUNDING_P
from msclassify.phrases import counted, joined
from msclassify.report.methods_text import Facts
from msclassify.validation.confounding import ADDS_P
from msclassify.validation.controls import SEPARATING_AUC, SEPARATING_P

INTERVALS = (
    "The 95% intervals count subjects: for the AUC a score interval after Newcombe (2006), for "
    "proportions after Wilson (1927), and for predictive values after Mercaldo, Lau and Zhou "
    "(2007)."
)


def design_sentences(facts: Facts) -> Iterator[str]:
    """On subjects, batches, run order and confounders."""
    source = {each["what"]: each["source"] for each in facts["design"]}
    subjects = counted(facts["n_subjects"], "subject")
    if source.get("subjects"):
        yield f"The samples were grouped into {subjects} by {source['subjects']}."
    else:
        yield f"The analysis counted {subjects}; no samples were grouped by a column or a name."
    yield from (each["message"] for each in facts["design"] if each["what"] == "look_alikes")
    if not source.get("batches"):
        yield "Batches were not checked."
    elif facts["within_batches"]:
        yield (
            f"Class was associated with batch (by “{source['batches']}”), so subjects were "
            "compared within batches."
        )
    else:
        yield f"Batches (by “{source['batches']}”) were checked, and not adjusted for."
    if source.get("order"):
        yield f"Run order, from {source['order']}, was tested for an association with class."
    else:
        yield "Run order was not checked."
    if controls := [f"the {WHAT[each['name']]}" for each in facts.get("controls", ())]:
        yield (
            f"As a negative control, {joined(controls)} must not have separated the classes "
            f"within batches (AUC ≥ {SEPARATING_AUC} with P ≤ {SEPARATING_P})."
        )
    if check := facts["confounders"]:
        yield (
            f"The classes differed in {joined(check['columns'])}, so the ranks of the held-out "
            f"scores were regressed on both class and that, and class had to count (P ≤ {ADDS_P})."
        )
    elif source.get("confounders"):
        yield f"The classes did not differ in {source['confounders']} (P > {CONFOUNDING_P})."
    else:
        yield "No confounders were checked."
