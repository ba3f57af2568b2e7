"""An output folder as its own input."""

import os
from pathlib import Path

from msclassify.dataset.opening import store_in
from msclassify.store.ownership import Inputs


def own_stores(input: object, out: Path | None) -> tuple[list[object], bool]:
    """For a command that writes the stores: its inputs for ``staging``, and whether to write them.

    The folder's own spectra.h5 is written again, whole, with the run's sheet. Its features.h5ad
    would lose by that, so if it is the input it stays, and so do its spectra.
    """
    if out is None:
        return [input], True
    spectra, features, read = out / "spectra.h5", out / "features.h5ad", input
    if isinstance(input, str | os.PathLike) and Path(input).is_dir():
        read = store_in(Path(input))
    if features in Inputs([read]):
        return [features, spectra], False
    return [] if spectra in Inputs([read]) else [read], True
