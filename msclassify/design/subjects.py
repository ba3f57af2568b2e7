"""Which samples come from one subject.

1. A column that an option or its own header names is believed.
2. Any other grouping, by a column or a name, needs a second clue: it must make many small groups
   whose members are alike.
3. A number that is in several classes is one subject only if those samples are alike. Else the
   numbers start again in each class.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from msclassify.arrays import Ints
from msclassify.config.discovery import is_off
from msclassify.design.classes import per_sample
from msclassify.design.evidence import FEWEST_JUDGED, MANY, Evidence, Joining
from msclassify.design.groupings import Grouping, column_grouping, without_catch_all
from msclassify.design.inference import Inference
from msclassify.io.headers import meaning
from msclassify.io.sheet import columns_named
from msclassify.phrases import counted, joined
from msclassify.validation.design import linked

_PAIRED_Z = 2.5
"""For a column that is known to name subjects. Unrelated samples reach it once in 160 studies."""


def find_subjects(
    evidence: Evidence, copies: Ints, option: str, inherited: Sequence[str], from_two: bool
) -> tuple[Ints, Inference]:
    """Each sample's subject. ``copies`` has the samples joined that share a measurement."""
    subject, used, readings = copies, list[Grouping](), list[str]()
    for one in _named(evidence, option, inherited):
        one, reading = _as_numbered(evidence, subject, one, stated=bool(option))
        joining = Joining(evidence, subject, one.group)
        if option or len(joining.sizes):
            subject, used, readings = joining.joined, [*used, one], [*readings, reading]
    guessed: list[Grouping] = []
    judged = not option and len(evidence.y) >= FEWEST_JUDGED
    for one in map(without_catch_all, evidence.groupings) if judged else ():
        joining = Joining(evidence, subject, one.group).as_read()
        if few := from_two and not _makes_subjects(joining):
            joining = Joining(evidence, subject, evidence.within_classes(one.group))
        if joining.as_cultures if few else _makes_subjects(joining):
            subject, rows = joining.joined, np.arange(len(subject))
            # Only a grouping that this one does not account for still needs naming.
            finer = [g for g in guessed if linked(one.group, rows, g.group).max() < one.group.max()]
            guessed = [*finer, one]
    return subject, _inference(subject, used, guessed, readings, option)


def _named(evidence: Evidence, option: str, inherited: Sequence[str]) -> Iterator[Grouping]:
    sheet = evidence.sheet
    if option and not is_off(option):
        for name in (names := columns_named(sheet, option, "--group")):
            per_sample(sheet, name)
        yield column_grouping(sheet, ",".join(names), evidence.sample)
    headed = [n for n in sheet if n not in evidence.taken and meaning(n) in ("subject", "strain")]
    for name in () if option else dict.fromkeys([*inherited, *headed]):
        one = column_grouping(sheet, name, evidence.sample)
        most = Joining(evidence, np.arange(len(one.group)), one.group).per_class.max()
        # A "patient" column may just say yes or no, and "strain" may be the class.
        if name in inherited or most >= (MANY if meaning(name) == "strain" else 2):
            yield one


def _as_numbered(
    evidence: Evidence, known: Ints, one: Grouping, stated: bool
) -> tuple[Grouping, str]:
    """A subject column as it is to be read, and in words where it could be read in two ways."""
    across = Joining(evidence, known, one.group).across_classes()
    # Numbers that start again in each class recur for most subjects of the smallest one.
    if len(across.sizes) < max(MANY, across.per_class.min() / 2):
        return one, ""
    recurring = f"{len(across.sizes):,} values of {one.column!r} are in several classes"
    if across.likeness.z >= _PAIRED_Z:
        return one, f"{recurring}. Their samples are alike, so the study is paired."
    if stated:
        return one, (
            f"{recurring}, though their samples are not alike. If the numbers start again in each "
            "class, add the column of classes to --group."
        )
    return replace(one, group=evidence.within_classes(one.group)), (
        f"{recurring}. Their samples are not alike, so the numbers are taken to start again in "
        "each class."
    )


def _makes_subjects(joining: Joining) -> bool:
    if len(joining.sizes) < MANY or not joining.as_replicates:
        return False
    # Pairs have about one unit in each class. With more, it is a plate or a site.
    return not joining.crosses or len(joining.first) <= 1.25 * len(joining.across_classes().first)


def _inference(
    subject: Ints, named: list[Grouping], guessed: list[Grouping], readings: list[str], option: str
) -> Inference:
    sources = [joined(dict.fromkeys(g.source for g in each)) for each in (named, guessed) if each]
    how = ["from"] * bool(named) + ["guessed from"] * bool(guessed)
    count = f"Subjects: {subject.max() + 1:,} for {counted(len(subject), 'sample')}"
    if sources:
        message = f"{count}, {', and '.join(map(' '.join, zip(how, sources, strict=True)))}."
    elif subject.max() + 1 < len(subject):
        message = f"{count}, as some hold the same measurement."
    elif is_off(option):
        message = "Subjects: each sample is one, as you vouched."
    else:
        message = "Subjects: each sample is one. No column or name ties any together."
    inference = Inference(
        what="subjects",
        source=" and ".join(sources),
        columns=[one.column for one in (*named, *guessed) if one.column],
        message=" ".join(filter(None, [message, *readings])),
        option="--group COLUMN|none",
    )
    return inference | {"origin": "guessed"} if guessed else inference
