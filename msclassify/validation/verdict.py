"""Whether a result means anything."""

from dataclasses import dataclass

from msclassify.validation.design import StudyDesign
from msclassify.validation.drift import RunOrder
from msclassify.validation.permutation import ALPHA, PermutationTest, can_reach_significance


@dataclass(frozen=True)
class Verdict:
    """``supported``, ``not_supported``, ``confounded`` or ``untested``, and why in plain words."""

    value: str
    reason: str


def confounded_by_batch(design: StudyDesign) -> bool:
    """Whether too few subjects of different classes share a batch for any test to succeed."""
    several = design.batch.max() > 0 and design.y.min() < design.y.max()
    return several and not (design.separable and can_reach_significance(design))


def judge(design: StudyDesign, test: PermutationTest | None, order: RunOrder | None) -> Verdict:
    """The verdict on a study."""
    if confounded_by_batch(design):
        return Verdict(
            "confounded",
            "The classes were measured in different batches, so a difference between them cannot "
            "be told from a difference between batches. Measure the classes together.",
        )
    if test is not None and test.p > ALPHA:
        return Verdict(
            "not_supported",
            f"Shuffled labels often gave a panel as good as this one (P = {test.p:.2g}). "
            "The panel is unconfirmed.",
        )
    if order is not None and order.accounts:
        return Verdict(
            "confounded",
            "The classes were measured one after the other, and the drift seen within them can "
            "account for the difference between them. Measure the samples in random order.",
        )
    if test is None:
        return Verdict("untested", "The permutation test was not run, so the panel is unconfirmed.")
    return Verdict(
        "supported",
        "The panel tells the classes apart better than panels chosen in the same way from "
        f"shuffled labels (P = {test.p:.2g}).",
    )
