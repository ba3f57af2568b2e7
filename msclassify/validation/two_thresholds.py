"""How a test with a rule-out and a rule-in threshold does."""

import numpy as np

from msclassify.arrays import Mask
from msclassify.validation.design import StudyDesign, codes
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate, wilson
from msclassify.validation.performance import mistaken_for


def two_threshold_rates(
    held: HeldOut, design: StudyDesign, positive: int
) -> dict[str, Estimate | None]:
    """Shares of the subjects scored, with their intervals. Batches weigh as in every estimate."""
    assert held.inconclusive is not None
    scored, sample = design.take(held.samples), codes(held.row)
    weight = scored.weights(design.stratified) * scored.counts.sum(axis=0)[scored.y]
    of_unit = np.bincount(scored.unit, weight)[scored.unit][sample]
    weight, decided = (weight / np.bincount(sample))[sample], ~held.inconclusive

    def share(part: Mask, among: Mask) -> Estimate | None:
        if not (total := weight[among].sum()):
            return None
        n = total**2 / (weight * of_unit)[among].sum()  # Kish
        return wilson(weight[part & among].sum() / total, n / held.dependence(design.subject))

    return {
        "inconclusive": share(~decided, np.ones_like(decided)),
        "error_of_the_rest": share(held.calls != design.y[held.row], decided),
        "missed": mistaken_for(held, design, positive, 1 - positive),
        "false_alarms": mistaken_for(held, design, 1 - positive, positive),
    }
