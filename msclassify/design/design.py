"""The samples of an analysis, with their subjects, batches, run order and confounders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.discovery import Discovery, is_off
from msclassify.config.file import Config
from msclassify.dataset.base import Dataset
from msclassify.dataset.features import Replicates
from msclassify.design.batches import Batching, batching, factors_in
from msclassify.design.classes import Labels, known_values
from msclassify.design.confounders import Traits, traits_of
from msclassify.design.inference import Inference
from msclassify.design.order import run_order
from msclassify.design.subjects import Evidence, infer_subjects
from msclassify.errors import UnusableLabel
from msclassify.io.headers import meaning
from msclassify.validation.design import StudyDesign, codes, linked
from msclassify.validation.replication import replication_differs


@dataclass(frozen=True, eq=False)
class SampleSet:
    """Samples in order of name. ``sample`` says whose each of the dataset's ``rows`` is."""

    names: Array
    design: StudyDesign
    rows: Ints
    sample: Ints
    batches: Batching
    order: Floats | None
    traits: Traits
    inferred: list[Inference]
    unequal_replication: bool


def sample_set(data: Dataset, labels: Labels, chosen: Mask, config: Config) -> SampleSet:
    """The usable ones among the ``chosen`` rows, as samples. No other row has a say."""
    rows, settings = np.flatnonzero(chosen & data.usable), config.discover
    if len(rows) == 0:
        raise UnusableLabel(
            "no usable sample with a class is left to score", "see `msclassify inspect`"
        )
    sheet = data.sheet.iloc[rows].reset_index(drop=True)
    names, first, sample = np.unique(
        sheet["sample"].to_numpy(dtype=str), return_index=True, return_inverse=True
    )
    y = pd.Index(labels.classes).get_indexer(labels.label[rows[first]])
    everyone, taken = np.arange(len(names)), taken_columns(sheet, settings)

    times, about_order = run_order(sheet, settings.order)
    order = None if times is None else np.bincount(sample, times) / np.bincount(sample)
    factors = factors_in(sheet, sample, times, settings.batch, taken)
    # Batches that are turned off must not come back as subjects.
    recorded = factors_in(sheet, sample, times, None, taken) if is_off(settings.batch) else factors
    taken += [*about_order["columns"], *(factor.column for factor in factors)]

    def features() -> Floats:
        free = replace(config, discover=replace(settings, features=()))
        source = data.source(Replicates(rows, sample), np.zeros_like(y), free)
        return source.features(everyone, everyone[:0]).train

    batch = next((f.first for f in recorded if len(f.names) > 1), np.zeros_like(y))
    evidence = Evidence(sheet, sample, y, batch, order, features, taken)
    # Samples that share a spectrum are one subject, so that no split can part the copies.
    copies = linked(everyone, sample, codes(data.content[rows]))
    subject, about_subjects = infer_subjects(evidence, copies, settings.group)

    design = StudyDesign(y, labels.classes, subject, np.zeros_like(y))
    batches = batching(factors, design, settings.batch)
    design = replace(design, batch=batches.batch)
    traits = traits_of(
        sheet, sample, design, settings.confounders, taken + about_subjects["columns"]
    )
    inferred = [about_subjects, batches.inference, about_order, traits.inference]

    unequal = replication_differs(sample, y)
    return SampleSet(names, design, rows, sample, batches, order, traits, inferred, unequal)


def shared_subjects(data: Dataset, training: SampleSet, blind: SampleSet) -> Array:
    """The blind samples of training subjects, by the columns that told the subjects."""
    sheet, shared = data.measurements, np.zeros(len(blind.rows), dtype=bool)
    sets = (training, blind)
    named = (name for name in sheet if meaning(name) == "subject")
    for name in {*named, *(name for each in sets for name in each.inferred[0]["columns"])}:
        values = known_values(sheet[name]).to_numpy()
        # A "patient" column may just say yes or no.
        if len(set(values[training.rows]) - {""}) > training.design.k:
            shared |= np.isin(values[blind.rows], list(set(values[training.rows]) - {""}))
    return np.unique(blind.names[blind.sample[shared]])


def taken_columns(sheet: pd.DataFrame, settings: Discovery) -> list[str]:
    """The columns whose meaning an option has settled."""
    named = [settings.label, settings.test.partition("=")[0], settings.group]
    folded = {name.strip().casefold() for name in named if not is_off(name)}
    return [name for name in sheet if name.casefold() in folded]


def replicates_of(sets: Sequence[SampleSet]) -> Replicates:
    """The samples of the sets, numbered one set after the other."""
    starts = np.cumsum([0, *(len(each.names) for each in sets)])
    rows = np.concatenate([each.rows for each in sets])
    sample = np.concatenate([each.sample + at for each, at in zip(sets, starts, strict=False)])
    return Replicates(np.sort(rows), sample[np.argsort(rows)])
