"""Samples that are more alike than their class explains, though nothing makes them one subject.

1. Small groups may be replicates, so they stay together in every split and shuffle.
2. Large ones, such as sites, subtypes or long stretches of the run, do not. But the model is also
   scored with whole groups held out, in case it has only learned to recognize them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from msclassify.arrays import Floats, Ints, means_by
from msclassify.design.evidence import FEWEST_JUDGED, MANY, Evidence, Joining
from msclassify.design.groupings import Grouping, name_order, stretches, without_catch_all
from msclassify.design.inference import Inference
from msclassify.design.likeness import clusters, flattened
from msclassify.phrases import counted, joined
from msclassify.validation.design import association_p, codes
from msclassify.validation.drift import runs_p

# Mean silhouettes of groups that nothing but likeness shows. In 25 public studies of independent
# subjects they were below 0.19, or 0.3 where animals shared experiments. Hidden replicates gave
# 0.21 to 0.6.
_DISTINCT, _DISTINCT_BEYOND_REPLICATES = 0.2, 0.35
# Large groups within a class join nothing, so they need less. Public studies stayed below 0.16.
_DISTINCT_SITES = 0.17
_WITH_CLASS_P = 0.01


@dataclass(frozen=True, eq=False)
class LookAlikes:
    """Codes for each sample: ``together`` joins subjects into the small groups, and ``broad`` those
    into the large ones, if there are any.
    """

    together: Ints
    broad: Ints | None = None
    inferred: list[Inference] = field(default_factory=list)

    @property
    def widest(self) -> Ints:
        """The large groups, or else the small ones."""
        return self.together if self.broad is None else self.broad


def find_look_alikes(evidence: Evidence, subject: Ints) -> LookAlikes:
    """Among these subjects."""
    if len(np.unique(evidence.within_classes(subject))) < FEWEST_JUDGED:
        return LookAlikes(subject)
    # Replicates show best with the broadest patterns damped, and subtypes in just those.
    small, large = _clustered(evidence, subject)
    together, sources, others = subject, list[str](), [*small, *_suggested(evidence)]
    for one in others:
        joining = Joining(evidence, together, without_catch_all(one).group).as_read()
        if joining.as_replicates:
            together, sources = joining.joined, [*sources, one.source]
    inferred = []
    if sources:
        said = "They may be replicates, so each group stays together in every split."
        inferred.append(_inference(subject, together, joined(dict.fromkeys(sources)), said))
    joinings = {_broadly(evidence, together, one.group): one.source for one in (*others, *large)}
    if not (flattering := [joining for joining in joinings if _could_flatter(joining)]):
        return LookAlikes(together, None, inferred)
    # Kish's design effect says which of them overstates the number of independent samples most.
    broad = max(flattering, key=lambda each: each.likeness.excess * (each.usual_size - 1))
    said = "Each subject counts, and the model is also scored with whole groups held out."
    inferred.append(_inference(subject, broad.joined, joinings[broad], said))
    return LookAlikes(together, broad.joined, inferred)


def _clustered(evidence: Evidence, subject: Ints) -> tuple[list[Grouping], list[Grouping]]:
    unit = evidence.within_classes(subject)
    first, R = np.unique(unit, return_index=True)[1], means_by(evidence.residuals, unit)
    least = _DISTINCT_BEYOND_REPLICATES if len(first) < 0.75 * len(evidence.sheet) else _DISTINCT
    y = evidence.y[first]

    def found(profiles: Floats, stratum: Ints, needed: float) -> list[Grouping]:
        group, width = clusters(profiles, y, stratum)
        return [Grouping("the likeness of their measurements", group[unit])] * (width >= needed)

    # A subject is of one class. A site may have them all or, if no batch names it, just one.
    large = found(R, np.zeros_like(y), least)
    if not (large or evidence.batch.any()):
        large = found(R, y, _DISTINCT_SITES)
    return found(flattened(R), y, least), large


def _suggested(evidence: Evidence) -> Iterator[Grouping]:
    """By columns and names, and by order."""
    y = evidence.y
    yield from evidence.groupings
    names = evidence.sheet["sample"].iloc[np.unique(evidence.sample, return_index=True)[1]]
    for what, order in {"the run": evidence.order, "the names": name_order(names)}.items():
        if order is not None and runs_p(y, order) <= _WITH_CLASS_P:
            yield Grouping(f"stretches of one class in the order of {what}", stretches(y, order))


def _broadly(evidence: Evidence, together: Ints, group: Ints) -> Joining:
    """A few kinds, such as another drug's R, I and S, are no numbers that restart in each class."""
    joining = Joining(evidence, together, _apart_if_whole_class(evidence, group))
    return joining.as_read() if len(joining.sizes) >= MANY else joining


def _apart_if_whole_class(evidence: Evidence, group: Ints) -> Ints:
    """A class that is all in one group cannot be held out, and shows no likeness of its own."""
    cell, y = evidence.within_classes(group), evidence.y
    whole = np.bincount(cell)[cell] == np.bincount(y)[y]
    return codes(np.where(whole, len(y) + np.arange(len(y)), group))


def _could_flatter(joining: Joining) -> bool:
    """Groups that share the classes evenly give none of them away."""
    if not joining.possible or not joining.likeness.clear:
        return False
    y, group = joining.evidence.y[joining.first], joining.joined[joining.first]
    return not joining.crosses or association_p(y, np.arange(len(y)), group) <= _WITH_CLASS_P


def _inference(subject: Ints, group: Ints, source: str, consequence: str) -> Inference:
    sizes = np.bincount(group[np.unique(subject, return_index=True)[1]])
    sizes = sizes[sizes > 1]
    return Inference(
        what="look_alikes",
        source=source,
        columns=[],
        message=f"Look-alikes: {sizes.sum():,} subjects form {counted(len(sizes), 'group')} of up "
        f"to {sizes.max():,}, guessed from {source}. {consequence}",
        option="--group COLUMN|none",
        origin="guessed",
    )
