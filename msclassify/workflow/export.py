"""``export``: features and processed spectra in the formats of other programs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Ints
from msclassify.errors import InputError
from msclassify.io.atomic import refuse_to_replace
from msclassify.io.h5ad import is_feature_store
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.io.tables import read_table
from msclassify.io.tables.axes import as_text
from msclassify.io.tables.writing import WRITERS
from msclassify.progress import track
from msclassify.spectrum import Spectrum
from msclassify.store.cohort import read_cohort
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.workflow.survey import by_sample


def export(
    store: str | Path, out: str | Path, *, per_spectrum: bool = False, force: bool = False
) -> None:
    """Write a table of features, or processed spectra, in the format that ``out``'s suffix names.

    Parameters
    ----------
    store
        An output folder, its ``features.h5ad`` or ``spectra.h5``, or any table that can be read.
    out
        A ``.csv``, ``.tsv``, ``.xlsx``, ``.gct`` or ``.arff`` for the features, or an ``.mzML``
        for every spectrum that passed quality control, aligned and normalized.
    per_spectrum
        Keep replicates apart; otherwise a sample is the mean of its replicates.
    """
    source, out = Path(store), Path(out)
    kind = out.suffix.lower()
    if kind not in (*WRITERS, ".mzml"):
        raise InputError(f"{out}: end the name with {', '.join(WRITERS)} or .mzML")
    if not source.exists():
        raise InputError(f"{source}: no such file or folder")
    if out.is_dir() or (out.exists() and out.samefile(source)):
        raise InputError(f"{out} is a folder or the input itself; choose another output")
    refuse_to_replace([out], force)
    if source.is_dir():
        if not (source / "features.h5ad").is_file():
            raise InputError(
                f"{source} holds no features.h5ad; give the output of `msclassify process`"
            )
        source = source / "features.h5ad"
    if kind == ".mzml":
        spectra = _store_behind(source)
        write_mzml(out, _spectra(spectra), len(_usable(spectra)))
    elif source.suffix == ".h5" or (per_spectrum and is_feature_store(source)):
        WRITERS[kind](out, _measured(_store_behind(source), per_spectrum))
    else:
        table = read_table(source)
        WRITERS[kind](out, table if per_spectrum else _merged(table))


def _store_behind(source: Path) -> SpectraStore:
    if source.suffix == ".h5":
        return SpectraStore(source)
    path = source.with_name("spectra.h5")
    if not (is_feature_store(source) and path.is_file()):
        raise InputError(
            f"{source} has no spectra.h5 that belongs to it; single spectra can be exported only "
            "from the results of a study of spectra"
        )
    if read_cohort(path).names != list(read_table(source).features.index):
        raise InputError(f"{path} and {source} come from different runs; give spectra.h5 itself")
    return SpectraStore(path)


def _usable(store: SpectraStore) -> Ints:
    return np.flatnonzero(store.quality["problem"] == "")


def _spectra(store: SpectraStore) -> Iterator[Spectrum]:
    cohort, rows = read_cohort(store.path), _usable(store)
    intensities = (
        row for block in store.blocks(rows) for row in cohort.aligned(store.instrument, block)
    )
    for row, intensity in zip(track(rows, "Exporting", len(rows)), intensities, strict=True):
        known = {
            "name": store.sheet["spectrum"].iloc[row],
            "spot": store.sources[row].spot,
            "acquired": store.quality["acquired"].iloc[row],
        }
        yield Spectrum(store.mz, intensity, known)


def _measured(store: SpectraStore, per_spectrum: bool) -> FeatureTable:
    cohort, rows = read_cohort(store.path), _usable(store)
    sheet = store.sheet.iloc[rows]
    samples = sheet.set_index("spectrum") if per_spectrum else as_text(by_sample(sheet))
    codes = np.arange(len(rows)) if per_spectrum else pd.factorize(sheet["sample"])[0]
    values = cohort.merge(cohort.measure(store.instrument, store, rows).X, codes)
    return FeatureTable(values, samples, cohort.features())


def _merged(table: FeatureTable) -> FeatureTable:
    """Replicates averaged on the table's own scale."""
    if "sample" not in table.samples:
        return table
    means = pd.DataFrame(table.X).groupby(table.samples["sample"].to_numpy(), sort=False).mean()
    return FeatureTable(means.to_numpy(), as_text(by_sample(table.samples)), table.features)
