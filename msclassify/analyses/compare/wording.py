"""What ``compare`` concludes, and how it got there, in sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from msclassify.analyses.compare.dose_response import LEAST_EXPLAINED
from msclassify.analyses.compare.steps import MOST_CURVES, Compared
from msclassify.analyses.compare.summary import LEVEL
from msclassify.design.inference import Inference
from msclassify.finding import Finding
from msclassify.model import TablePreprocessor
from msclassify.phrases import counted, joined


def conclusion(study: Compared, found: int, confounding: Sequence[Finding]) -> tuple[str, str]:
    """A headline for ``found`` features, and what it rests on."""
    units, noun = study.units, "peak" if study.data.has_masses else "feature"
    verb, rest = ("follow", units.column) if units.along else ("differ", "")
    if units.are_spots and not units.along:
        rest = "between these preparations"
    if found:
        said = f"{found:,} of {counted(study.X.shape[1], noun)} {verb}{'s' * (found == 1)}"
        reason = f"At q ≤ {LEVEL}, about {LEVEL:.0%} of those listed are there by chance."
    else:
        said = f"No {noun} is shown to {verb}"
        reason = (
            f"None of {study.X.shape[1]:,} has a q of {LEVEL} or less. That does not show that "
            "there is no effect: the intervals say how large one could be."
        )
    headline = f"{said} {rest}".strip()
    if confounding:
        causes = " ".join(each["message"] for each in confounding)
        return f"{headline}, in a confounded run", causes
    return headline, reason


def design_lines(study: Compared) -> Iterator[Inference]:
    """Those of ``discover``, but for what they say of splits and panels."""
    yield from (each for each in study.subjects.inferred if each["what"] == "subjects")
    if (groups := study.units.n_independent) < study.units.design.n_subjects:
        yield Inference(
            what="look_alikes",
            source="the likeness of their measurements",
            columns=[],
            message=f"Look-alikes: {study.subjects.n_subjects:,} subjects form {groups:,} groups, "
            "guessed from their likeness. They may be replicates, so each group counts once.",
            option="--group COLUMN|none",
            origin="guessed",
        )
    allowed = [t["source"] for t in study.model.terms if t["what"] == "confounder"]
    for each in study.units.design.inferred:
        if each["what"] == "confounders" and allowed:
            yield each | {"message": f"Confounders: {joined(allowed)}.", "columns": allowed}
        elif each["what"] not in ("subjects", "look_alikes"):
            yield each


def processing(study: Compared) -> list[str]:
    """How the features were made. What a model would fill into gaps plays no part here."""
    made = study.store.preprocessor
    if isinstance(made, TablePreprocessor):
        made = replace(made, adapter=replace(made.adapter, missing_share=0.0))
    return made.wording()


def steps(study: Compared) -> Iterator[str]:
    """The method, for a paper."""
    units, fit, stated = study.units, study.fit, study.question.stated
    if stated.where:
        yield f"The samples were selected by {joined(stated.where)}."
    if units.are_spots:
        yield f"With one preparation for each {units.column}, {len(units)} spots were the units."
    else:
        subjects = counted(units.design.n_subjects, "subject")
        unit = f"the subject ({subjects})"
        if units.n_independent < units.design.n_subjects:
            unit = f"the group of look-alikes ({units.n_independent:,} groups of {subjects})"
        yield (
            f"The unit of analysis was {unit}. Its measurements with the same {units.column} were "
            "averaged."
        )
    names = {"pairs": "subject", "batches": "batch"}
    used = [names.get(t["what"], t["source"]) for t in study.model.terms if t["status"] == "used"]
    effect = f"the rank of {units.column}" if units.along else units.column
    features = counted(study.X.shape[1], "feature")
    yield f"A linear model in {joined([effect, *used])} was fitted to each of {features}."
    prior = "infinite" if np.isinf(fit.prior_df) else f"{fit.prior_df:.1f}"
    yield (
        f"The effect of {units.column} was tested by the moderated "
        f"{'t' if len(fit.effects) == 1 else 'F'} statistic (Smyth 2004), with {fit.residual_df} "
        f"residual and {prior} prior degrees of freedom. P-values were adjusted for the false "
        "discovery rate (Benjamini and Hochberg 1995)."
    )
    if study.gaps.any():
        yield (
            f"Missing values ({100 * study.gaps.mean():.2g}%) were left out of each feature's fit "
            "and degrees of freedom. Where they left no effect to estimate, P was the chance of "
            "their falling so."
        )
    if len(study.held_back):
        yield (
            "For features that were absent from whole classes, P was no less than the chance of "
            "that pattern, as estimated from the features that came and went within classes."
        )
    if study.scale.offsets.any():
        yield (
            "The offset that was added before the logarithm was taken out of the fold changes, and "
            "the prior variance followed each peak's level above it."
        )
    if study.series:
        most = f" (the first {MOST_CURVES})" * (
            int((study.statistics["q"] <= LEVEL).sum()) > MOST_CURVES
        )
        yield (
            f"A four-parameter logistic curve was fitted by least squares to the features with q ≤ "
            f"{LEVEL}{most}. It was kept if it explained {LEAST_EXPLAINED:.0%} of the variation "
            "between doses, and the 95% profile-likelihood interval of its EC50 lay within the "
            "doses tried."
        )
