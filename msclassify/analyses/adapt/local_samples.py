"""The samples of another site, from which a model is adapted."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from msclassify.analyses.adapt.class_mix import memberships
from msclassify.analyses.adapt.correction import (
    for_spectra,
    for_table,
    uncorrected,
    with_local_resemblance,
)
from msclassify.analyses.adapt.site_shift import Mix
from msclassify.arrays import Floats, Ints, Mask
from msclassify.dataset.base import Dataset
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.design.design import Design
from msclassify.design.rules import DesignRules
from msclassify.errors import InputError
from msclassify.model import FrozenModel
from msclassify.phrases import listing

_LEAST_SUBJECTS = 6


@dataclass(frozen=True, eq=False)
class LocalSamples:
    """Their ``design``, and each sample's class ``y`` if they are labelled."""

    data: Dataset
    design: Design
    y: Ints | None
    memberships: Floats | None = None

    def of(self, chosen: Mask) -> tuple[Ints, Ints]:
        """The rows of some samples, and those rows' sample codes."""
        mine = chosen[self.design.sample]
        return self.design.rows[mine], self.design.sample[mine]

    def with_mix_found(self, model: FrozenModel) -> "LocalSamples":
        """With ``memberships``, if the samples have no classes."""
        if self.y is not None:
            return self
        rows, sample = self.design.rows, self.design.sample
        spectra = self.data.store if isinstance(self.data, SpectraDataset) else None
        X = self.data.features_for(uncorrected(model, spectra, rows), rows, sample)[0]
        return replace(self, memberships=memberships(model.class_profiles, X))

    def adapted(self, model: FrozenModel, chosen: Mask, shares: Floats) -> FrozenModel:
        """The model corrected by the ``chosen`` samples. Its classes had ``shares`` in training."""
        (rows, sample), data = self.of(chosen), self.data
        if self.y is None:
            assert self.memberships is not None and model.class_profiles is not None
            apart = self.memberships[chosen].mean(axis=0) @ model.class_profiles.differences
            expected = pd.Series(apart, model.preprocessor.names)
            mix = Mix(np.zeros(chosen.sum(), dtype=np.intp), np.ones(1), expected)
        else:
            mix = Mix(self.y[chosen], shares)
        if isinstance(data, SpectraDataset):
            model = for_spectra(model, data.store, rows, sample, mix)
        else:
            assert isinstance(data, TableDataset)
            model = for_table(model, data.X[rows], list(data.features.index), sample, mix)
        return with_local_resemblance(model, data.features_for(model, rows, sample)[0], sample)


def local_samples(data: Dataset, rules: DesignRules, labelled: bool | None) -> LocalSamples:
    """The usable samples. With ``labelled`` None, classes are used if the sheet has any."""
    sheet = data.sheet
    if labelled is None:
        wanted = {rules.stated.label.casefold(), "class"}
        labelled = any(name.casefold() in wanted and sheet[name].any() for name in sheet)
    design = replace(rules, needs_classes=labelled).apply(data)
    codes = design.codes
    if (count := len(set(codes.subject))) < _LEAST_SUBJECTS:
        why = listing(dict.fromkeys(data.problems[~data.usable]), 2)
        raise InputError(
            f"adapting needs at least {_LEAST_SUBJECTS} usable subjects, and about 20 to do well, "
            f"but there are {count}{f' (excluded: {why})' if why else ''}{design.about_counting}"
        )
    if labelled and len(few := codes.classes[codes.counts.sum(axis=0) < 2]):
        raise InputError(
            f"adapting needs two subjects or more of every class, but {listing(few)} has fewer",
            "otherwise a difference between the classes would be taken for one between the sites",
        )
    return LocalSamples(data, design, codes.y if labelled else None)
