"""The samples of an analysis, with their subjects, batches, run order and confounders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.discovery import Discovery, is_off
from msclassify.config.file import Config
from msclassify.config.microarray import Microarray
from msclassify.dataset.base import Dataset
from msclassify.dataset.features import Replicates
from msclassify.design.batches import Batching, batching, factors_in
from msclassify.design.classes import Labels
from msclassify.design.confounders import Traits, traits_of
from msclassify.design.evidence import Evidence
from msclassify.design.inference import OF_SUBJECTS, Inference, with_origin
from msclassify.design.look_alikes import LookAlikes, find_look_alikes
from msclassify.design.order import run_order
from msclassify.design.subjects import find_subjects
from msclassify.errors import InputError, UnusableLabel
from msclassify.io.headers import meaning
from msclassify.io.sheet import columns_named
from msclassify.phrases import listing
from msclassify.validation.design import StudyDesign, codes, linked
from msclassify.validation.replication import replication_differs


@dataclass(frozen=True, eq=False)
class Design:
    """Samples in order of name. ``sample`` says whose each of the dataset's ``rows`` is.

    ``codes`` is what validation needs. There, small groups of look-alikes count as one subject.
    ``lacking`` are columns of a model's own design that this sheet does not have. If ``vouched``,
    the lab answers for its run. A ``blind`` set names its samples that share a subject, or only a
    likeness, with training samples.
    """

    labels: Labels
    names: Array
    rows: Ints
    sample: Ints
    subject: Ints
    look_alikes: LookAlikes
    codes: StudyDesign
    batches: Batching
    order: Floats | None
    traits: Traits
    inferred: list[Inference]
    unequal_replication: bool
    lacking: list[str]
    vouched: bool
    blind: "Design | None" = None
    same_subjects: list[str] = field(default_factory=list)
    like_training: list[str] = field(default_factory=list)

    @property
    def n_subjects(self) -> int:
        """Look-alikes count one by one."""
        return len(np.unique(self.subject))

    @property
    def about_counting(self) -> str:
        """For a message that there are too few: how they were counted, and how to correct that."""
        told = [e for e in self.inferred if e["what"] in OF_SUBJECTS and e["source"]]
        said = " ".join(each["message"] for each in told)
        return f". {said} If that is wrong, give {told[0]['option']}" if told else ""

    def identities(self) -> pd.DataFrame:
        """For each sample, its ``subject`` and any ``look_alikes``, named by their first sample."""
        table = pd.DataFrame(
            {"subject": pd.Series(self.names).groupby(self.subject).transform("first")}
        )
        if (group := self.look_alikes.widest).max() < self.subject.max():
            several = pd.Series(self.subject).groupby(group).transform("nunique") > 1
            table["look_alikes"] = (
                pd.Series(self.names).groupby(group).transform("first").where(several)
            )
        return table


def design_of(
    data: Dataset,
    labels: Labels,
    chosen: Mask,
    stated: Discovery,
    inherited: Mapping[str, list[str]],
    microarray: Microarray,
    from_two: bool,
) -> Design:
    """Of the usable ones among the ``chosen`` rows. No other row has a say."""
    if len(rows := np.flatnonzero(chosen & data.usable)) == 0:
        why = listing(dict.fromkeys(data.problems[chosen]), 2)
        raise UnusableLabel(f"no usable sample with a class is left{f' ({why})' if why else ''}")
    sheet = data.sheet.iloc[rows].reset_index(drop=True)
    names, first, sample = np.unique(
        sheet["sample"].to_numpy(dtype=str), return_index=True, return_inverse=True
    )
    y = pd.Index(labels.classes).get_indexer(labels.label[rows[first]])
    everyone, taken = np.arange(len(names)), _taken_columns(sheet, stated)
    known, lacking = _inherited_here(sheet, inherited)

    times, about_order = run_order(sheet, stated.order, known["order"])
    order = None if times is None else np.bincount(sample, times) / np.bincount(sample)
    # Batches that are turned off must not come back as subjects.
    option = None if is_off(stated.batch) else stated.batch
    recorded = factors_in(sheet, sample, times, option, taken, known["batches"])
    factors = [] if is_off(stated.batch) else recorded
    taken += [*about_order["columns"], *(factor.column for factor in factors)]

    def features() -> Floats:
        config = Config(microarray=microarray)
        source = data.source(Replicates(rows, sample), np.zeros_like(y), config)
        return source.features(everyone, everyone[:0]).train

    batch = next((f.first for f in recorded if len(f.names) > 1), np.zeros_like(y))
    evidence = Evidence(sheet, sample, y, batch, order, features, [*taken, *known["confounders"]])
    # Samples that share a spectrum are one subject, so that no split can part the copies.
    copies = linked(everyone, sample, codes(data.content[rows]))
    subject, about_subjects = find_subjects(
        evidence, copies, stated.group, known["subjects"], from_two
    )
    alike = LookAlikes(subject) if stated.group else find_look_alikes(evidence, subject)
    design = StudyDesign(y, labels.classes, alike.together, np.zeros_like(y))
    batches = batching(factors, design, stated.batch)
    design = replace(design, batch=batches.batch)
    taken += about_subjects["columns"]
    traits = traits_of(sheet, sample, design, stated.confounders, taken, known["confounders"])
    origins = data.origins.iloc[rows]
    inferred = [about_subjects, batches.inference, about_order, traits.inference, *alike.inferred]
    return Design(
        labels,
        names,
        rows,
        sample,
        subject,
        alike,
        design,
        batches,
        order,
        traits,
        [with_origin(each, origins) for each in inferred],
        replication_differs(sample, y),
        lacking,
        is_off(stated.order),
    )


def with_blind_set(training: Design, blind: Design, both: Design) -> Design:
    """``both`` is the design of the two as one study. It only shows what they share."""
    old, new = (both.names.searchsorted(each.names) for each in (training, blind))
    same = np.isin(both.subject[new], both.subject[old])
    alike = np.isin(both.codes.subject[new], both.codes.subject[old]) & ~same
    shared = replace(
        blind, same_subjects=blind.names[same].tolist(), like_training=blind.names[alike].tolist()
    )
    return replace(training, blind=shared)


def _taken_columns(sheet: pd.DataFrame, stated: Discovery) -> list[str]:
    """The columns whose meaning an option has settled."""
    named = [stated.label, stated.test.partition("=")[0], stated.group]
    folded = {name.strip().casefold() for name in named if not is_off(name)}
    return [name for name in sheet if name.casefold() in folded]


def _inherited_here(
    sheet: pd.DataFrame, inherited: Mapping[str, list[str]]
) -> tuple[dict[str, list[str]], list[str]]:
    """A model's columns as this sheet spells them, and those that it lacks or leaves empty."""
    known: dict[str, list[str]] = {w: [] for w in ("subjects", "batches", "order", "confounders")}
    filled, lacking = sheet.loc[:, sheet.any()], []
    for what, names in inherited.items():
        for name in names:
            try:
                known[what].append(",".join(columns_named(filled, name, "")))
            except InputError:
                lacking += [] if meaning(name) else [name]
    return known, lacking


def replicates_of(designs: Sequence[Design]) -> Replicates:
    """The samples of the designs, numbered one design after the other."""
    starts = np.cumsum([0, *(len(each.names) for each in designs)])
    rows = np.concatenate([each.rows for each in designs])
    sample = np.concatenate([each.sample + at for each, at in zip(designs, starts, strict=False)])
    return Replicates(np.sort(rows), sample[np.argsort(rows)])
