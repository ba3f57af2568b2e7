"""How a test with a rule-out and a rule-in threshold does."""

import numpy as np

from msclassify.arrays import Mask
from msclassify.validation.design import StudyDesign
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate, wilson


def two_threshold_rates(
    held: HeldOut, design: StudyDesign, positive: int
) -> dict[str, Estimate | None]:
    """Shares of the subjects scored, each with its interval."""
    assert held.inconclusive is not None
    y, decided = design.y[held.row], ~held.inconclusive
    wrong, weight = (
        decided & (held.calls != y),
        design.share[held.row] / np.bincount(held.row)[held.row],
    )

    def share(part: Mask, among: Mask) -> Estimate | None:
        n = weight[among].sum()
        return (
            wilson(weight[part & among].sum() / n, n / held.dependence(design.subject))
            if n
            else None
        )

    return {
        "inconclusive": share(~decided, np.ones(len(y), dtype=bool)),
        "error_of_the_rest": share(wrong, decided),
        "missed": share(wrong, y == positive),
        "false_alarms": share(wrong, y != positive),
    }
