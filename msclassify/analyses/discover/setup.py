"""A dataset made ready for validation: who is learned from, who is blind, and by what procedure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.arrays import Ints, Mask
from msclassify.config.discovery import Discovery, is_off
from msclassify.config.file import Config
from msclassify.dataset.base import Dataset
from msclassify.dataset.measurements import roles
from msclassify.dataset.restatements import without_restatements
from msclassify.dataset.single_measurements import SingleMeasurements
from msclassify.design.classes import (
    Labels,
    check_operating_point,
    check_sizes,
    per_sample,
    priors_of,
)
from msclassify.design.confounders import read_covariates
from msclassify.design.design import Design, replicates_of
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.io.sheet import column, columns_named
from msclassify.phrases import listing
from msclassify.validation.methods import Method, recipes_for
from msclassify.validation.nested import Analysis
from msclassify.validation.procedure import Procedure
from msclassify.validation.splits import default_repeats


@dataclass(frozen=True, eq=False)
class Setup:
    """``training`` is the design of the samples that are learned from, by these ``rules``.

    ``config`` has what was decided from the data filled in.
    """

    data: Dataset
    config: Config
    rules: DesignRules
    training: Design
    analysis: Analysis

    @property
    def labels(self) -> Labels:
        """Those of every row of the sheet."""
        return self.training.labels

    @property
    def blind(self) -> Design | None:
        """The design of ``--test``."""
        return self.training.blind

    @property
    def blind_rows(self) -> Ints:
        """The blind samples, as the analysis numbers them."""
        return len(self.training.names) + np.arange(len(self.blind.names) if self.blind else 0)


def screen(config: Config, method: Method | None, sheet: pd.DataFrame) -> Mask:
    """Fail before any spectrum is read, and keep the blind set from the instrument's constants."""
    labels = DesignRules(config.discover).labels(sheet)
    settings, rows = config.discover, labels.discovery
    subject = sheet["sample"].to_numpy(dtype=object)
    if settings.group and not is_off(settings.group):
        columns = columns_named(sheet, settings.group, "--group")
        group = np.sum([per_sample(sheet, name) + "\n" for name in columns], axis=0)
        group[group == "\n" * len(columns)] = ""
        subject = np.where(group == "", "sample " + subject, "subject " + group)
    check_sizes(labels.label[rows], subject[rows], labels.classes, settings)
    for option, names in (
        ("--batch", (settings.batch or "").split(",")),
        ("--order", [settings.order]),
        ("--confounders", settings.confounders),
    ):
        for name in (name for name in names if name and not is_off(name)):
            column(sheet, name.strip(), option)
    read_covariates(sheet, config.discover.covariates)
    _procedure(config, method, labels)
    return np.asarray(~labels.blind & (roles(sheet) == "sample"))


def set_up(data: Dataset, config: Config, method: Method | None) -> Setup:
    """Settle all that is settled before the folds."""
    settings, sheet, rules = config.discover, data.sheet, DesignRules(config.discover)
    labels = rules.labels(sheet)
    rows = labels.discovery & data.usable
    data = without_restatements(data, labels.label, rows)
    check_sizes(labels.label[rows], sheet["sample"].to_numpy()[rows], labels.classes, settings)
    training = rules.apply(data, config.microarray)
    _check_subjects(training, labels, settings)
    if blind := training.blind:
        copies = blind.rows[pd.Index(data.content[blind.rows]).isin(data.content[training.rows])]
        if len(copies):
            names = listing(sheet["sample"].iloc[copies].unique())
            raise InputError(
                f"the blind samples {names} are copies of training samples",
                "remove one of each pair",
            )
    design, sets = training.codes, [training, blind] if blind else [training]
    if settings.validation == "leave-one-batch-out" and design.batch.max() == 0:
        raise InputError(
            "leave-one-batch-out needs several batches",
            "name their column with --batch",
            option="batch",
        )
    covariates = None
    if settings.covariates:
        everyone = np.concatenate([each.names for each in sets])
        covariates = read_covariates(sheet, settings.covariates).loc[everyone]
    procedure = _procedure(config, method, labels)
    source = data.source(replicates_of(sets), design.batch, config)
    source = SingleMeasurements(source) if training.unequal_replication else source
    settings = replace(
        settings,
        method=tuple(recipe.name for recipe in procedure.recipes),
        repeats=settings.repeats or default_repeats(design),
    )
    config = data.settled(replace(config, discover=settings))
    analysis = Analysis(source, design, procedure, covariates)
    return Setup(data, config, rules, training, analysis)


def _check_subjects(training: Design, labels: Labels, settings: Discovery) -> None:
    design, note = training.codes, training.about_counting
    check_sizes(design.classes[design.y], design.subject, design.classes, settings, note)
    for option, rate, own in (
        ("--sensitivity", settings.sensitivity, True),
        ("--specificity", settings.specificity, False),
    ):
        if rate and design.k == 2 and labels.positive is not None:
            label = labels.positive if own else 1 - labels.positive
            check_operating_point(
                round(design.counts[:, label].sum()), design.classes[label], rate, option
            )


def _procedure(config: Config, method: Method | None, labels: Labels) -> Procedure:
    settings, k = config.discover, len(labels.classes)
    recipes = recipes_for(method, k, settings, config.methods)
    priors, targets = priors_of(labels, settings.prevalence), tuple[tuple[int, float], ...]()
    if settings.sensitivity or settings.specificity:
        if k > 2 or labels.positive is None:
            raise InputError(
                "an operating point needs two classes (--classes), one named by --positive",
                option="positive",
            )
        rates = {labels.positive: settings.sensitivity, 1 - labels.positive: settings.specificity}
        targets = tuple((label, rate) for label, rate in rates.items() if rate)
    return Procedure(recipes, targets, priors).with_profile(not settings.features)
