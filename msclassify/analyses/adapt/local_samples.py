"""The samples of another site, from which a model is adapted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from msclassify.analyses.adapt.correction import for_spectra, for_table
from msclassify.analyses.adapt.site_shift import Mix
from msclassify.arrays import Array, Floats, Ints, Mask
from msclassify.config.discovery import Discovery
from msclassify.dataset.base import Dataset
from msclassify.dataset.measurements import roles
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.design.classes import read_labels
from msclassify.errors import InputError
from msclassify.io.sheet import column
from msclassify.model import FrozenModel
from msclassify.phrases import listing

_LEAST_SUBJECTS = 6


@dataclass(frozen=True, eq=False)
class LocalSamples:
    """``sample`` says whose each of the dataset's ``rows`` is. The rest has an entry a sample.

    Without labels, ``y`` is None.
    """

    data: Dataset
    rows: Ints
    sample: Ints
    names: Array
    subject: Ints
    y: Ints | None

    def of(self, chosen: Mask) -> tuple[Ints, Ints]:
        """The rows of some samples, and those rows' sample codes."""
        mine = chosen[self.sample]
        return self.rows[mine], self.sample[mine]

    def adapted(self, model: FrozenModel, chosen: Mask, shares: Floats) -> FrozenModel:
        """The model corrected by the ``chosen`` samples. Its classes had ``shares`` in training."""
        rows, sample = self.of(chosen)
        unlabelled = Mix(np.zeros(chosen.sum(), dtype=np.intp), np.ones(1))
        mix, data = unlabelled if self.y is None else Mix(self.y[chosen], shares), self.data
        if isinstance(data, SpectraDataset):
            return for_spectra(model, data.store, rows, sample, mix)
        assert isinstance(data, TableDataset)
        return for_table(model, data.X[rows], list(data.features.index), sample, mix)


def local_samples(
    data: Dataset, model: FrozenModel, settings: Discovery, labelled: bool | None
) -> LocalSamples:
    """The usable samples. With ``labelled`` None, classes are used if the sheet has any."""
    sheet = data.sheet
    if labelled is None:
        wanted = {settings.label.casefold(), "class"}
        labelled = any(name.casefold() in wanted and sheet[name].any() for name in sheet)
    chosen, label = data.usable & (roles(sheet) == "sample"), None
    if labelled:
        label = read_labels(sheet, settings, list(model.classes)).label
        chosen &= label != ""
    rows = np.flatnonzero(chosen)
    names, first, sample = np.unique(
        sheet["sample"].to_numpy(dtype=str)[rows], return_index=True, return_inverse=True
    )
    subject = _subjects(data, rows, sample, settings.group)
    if (count := len(set(subject))) < _LEAST_SUBJECTS:
        why = listing(dict.fromkeys(data.problems[~data.usable]), 2)
        raise InputError(
            f"adapting needs at least {_LEAST_SUBJECTS} usable subjects, and about 20 to do well, "
            f"but there are {count}{f' (excluded: {why})' if why else ''}"
        )
    if label is None:
        return LocalSamples(data, rows, sample, names, subject, None)
    y = pd.Index(model.classes).get_indexer(label[rows[first]])
    if few := [name for r, name in enumerate(model.classes) if len(set(subject[y == r])) < 2]:
        raise InputError(
            f"adapting needs two subjects or more of every class, but {listing(few)} has fewer",
            "otherwise a difference between the classes would be taken for one between the sites",
        )
    return LocalSamples(data, rows, sample, names, subject, y)


def _subjects(data: Dataset, rows: Ints, sample: Ints, group: str | None) -> Ints:
    """A code for each sample. Samples of one ``group``, or with the same values, share theirs."""
    sheet, subject = data.sheet.iloc[rows], np.arange(len(set(sample)))
    keys = [data.content[rows]]
    if group:
        keys.append(sheet[column(sheet, group, "--group")].to_numpy(dtype=object))
    for key in keys:
        for members in pd.Series(sample[key != ""]).groupby(key[key != ""]).unique():
            subject[np.isin(subject, subject[members])] = subject[members].min()
    return subject
