"""``export``: features and processed spectra in the formats of other programs."""

import os
from pathlib import Path

from msclassify.dataset import Input
from msclassify.dataset.exports import features_of, spectra_of
from msclassify.errors import InputError
from msclassify.io.spectra.mzml_writer import write_mzml
from msclassify.io.tables.writing import WRITERS
from msclassify.store.single import guarding


def export(
    store: Input, out: str | os.PathLike[str], *, per_spectrum: bool = False, force: bool = False
) -> None:
    """Write a table of features, or processed spectra, in the format that ``out``'s suffix names.

    Parameters
    ----------
    store
        An output folder, its ``features.h5ad`` or ``spectra.h5``, a ``Dataset``, or any table.
    out
        A ``.csv``, ``.tsv``, ``.xlsx``, ``.gct`` or ``.arff`` for the features, or an ``.mzML``
        for every spectrum that passed quality control, aligned and normalized.
    per_spectrum
        Keep replicates apart; otherwise a sample is the mean of its replicates.
    force
        Replace an earlier export.
    """
    out = Path(out)
    if (kind := out.suffix.lower()) not in (*WRITERS, ".mzml"):
        raise InputError(f"end the name with {', '.join(WRITERS)} or .mzML", file=out)
    with guarding(out, force, [store]):
        if kind == ".mzml":
            write_mzml(out, *spectra_of(store))
        else:
            WRITERS[kind](out, features_of(store, per_spectrum))
