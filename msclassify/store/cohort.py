"""The part of spectra.h5 that depends on the cohort: its peak list, and how spectra fit it."""

from pathlib import Path

import h5py
import pandas as pd

from msclassify.errors import InputError
from msclassify.io.hdf5 import open_hdf5
from msclassify.preprocessing.cohort import Cohort
from msclassify.store.records import read_record, write_record


def write_cohort(file: h5py.File, cohort: Cohort, quality: pd.DataFrame) -> None:
    """Write these into a store, in place of any that it has."""
    for name in {"cohort", "cohort_quality"} & set(file):
        del file[name]
    write_record(file, "cohort", cohort)
    group = file.create_group("cohort_quality")
    for name in quality:
        write_record(group, name, quality[name].to_numpy())


def read_cohort(path: Path) -> Cohort:
    """The cohort behind the features.h5ad that was written with this store."""
    with open_hdf5(path) as file:
        cohort = read_record(file["cohort"])
    if not isinstance(cohort, Cohort):
        raise InputError(
            f"{path} is damaged: it holds no peak list", "run `msclassify process` again", file=path
        )
    return cohort
