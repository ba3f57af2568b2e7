"""Whether a result means anything."""

from dataclasses import dataclass

from msclassify.phrases import joined
from msclassify.validation.confounding import BeyondConfounders
from msclassify.validation.design import StudyDesign
from msclassify.validation.drift import RunOrder
from msclassify.validation.held_out import HeldOut
from msclassify.validation.intervals import Estimate
from msclassify.validation.look_alikes import BeyondLookAlikes
from msclassify.validation.performance import Headline, beats_guessing, headline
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


def flaw_in_design(design: StudyDesign, order: RunOrder | None) -> str:
    """Why no result from these samples could mean anything, whatever was measured; or ""."""
    if confounded_by_batch(design):
        return (
            "The classes were measured in different batches, so a difference between them cannot "
            "be told from a difference between batches. Measure the classes together."
        )
    if order is not None and order.blocked:
        return (
            "The classes were measured one after the other, so a difference between them cannot "
            "be told from a change in the instrument. Measure the samples in random order, or "
            "vouch for the run with --order none."
        )
    return ""


def other_explanation(order: RunOrder | None, beyond: BeyondConfounders | None) -> str:
    """What else accounts for the difference that was found; or ""."""
    if order is not None and order.accounts:
        return (
            "The classes were measured at different points of the run, and the drift seen within "
            "them can account for the difference between them. Measure the samples in random order."
        )
    if beyond is not None and not beyond.adds:
        names = joined(beyond.columns)
        return (
            f"The classes differ in {names}, and among subjects who are alike in that, the panel "
            f"does not clearly tell them apart (P = {beyond.p:.2g}). Match the classes for {names}."
        )
    return ""


def judge(
    design: StudyDesign,
    held: HeldOut,
    panel_size: int,
    test: PermutationTest | None,
    order: RunOrder | None,
    beyond: BeyondConfounders | None,
    look_alikes: BeyondLookAlikes | None = None,
) -> Verdict:
    """The verdict on a model. Beating shuffled labels is not enough: it must beat guessing too."""
    if flaw := flaw_in_design(design, order):
        return Verdict("confounded", flaw)
    shortfall = _shortfall(design, held, panel_size)
    if test is not None and test.p > ALPHA:
        return Verdict(
            "not_supported",
            f"Shuffled labels often did as well as the real ones (P = {test.p:.2g}). "
            "The model is unconfirmed.",
        )
    if test is not None and shortfall:
        return Verdict(
            "not_supported",
            f"The classes do seem to differ (P = {test.p:.2g} against shuffled labels), but "
            f"{shortfall}. The model is unconfirmed; more subjects may settle it.",
        )
    if other := other_explanation(order, None if shortfall else beyond):
        return Verdict("confounded", other)
    if test is not None and look_alikes is not None and not look_alikes.holds:
        return Verdict(
            "not_supported",
            "The samples form groups of look-alikes, and on groups that it has not seen, the model "
            "is not clearly better than guessing. It may only recognize the groups.",
        )
    if test is None:
        return Verdict("untested", "The permutation test was not run, so the model is unconfirmed.")
    return Verdict(
        "supported",
        "The model tells held-out subjects apart better than guessing, and shuffled labels did "
        f"not do as well as the real ones (P = {test.p:.2g}).",
    )


def with_blind_set(
    verdict: Verdict, validated: Headline, held: HeldOut, blind: StudyDesign
) -> Verdict:
    """A blind set contradicts the validation if the model fails there, and clearly falls short."""
    ours, there = validated["auc"], headline(held, blind)["auc"]
    if verdict.value == "confounded" or not (ours and there):
        return verdict
    if there["high"] >= ours["estimate"] or not fails(there, ours["estimate"]):
        return verdict
    return Verdict(
        "not_supported",
        "The blind set contradicts the validation. Its AUC is {estimate:.2f} ({low:.2f} to "
        "{high:.2f}), ".format(**there)
        + f"where {ours['estimate']:.2f} was expected. Look for what sets it apart from training.",
    )


def fails(auc: Estimate, expected: float) -> bool:
    """Whether a model has lost over half of its lead on guessing: surely, or perhaps all of it."""
    half = (0.5 + expected) / 2
    return auc["high"] < half or (auc["estimate"] < half and auc["low"] <= 0.5)


def _shortfall(design: StudyDesign, held: HeldOut, panel_size: int) -> str:
    if not panel_size:
        return "the final model found no feature worth using"
    if beats_guessing(headline(held, design), design.k):
        return ""
    return "the interval for held-out subjects includes guessing"
