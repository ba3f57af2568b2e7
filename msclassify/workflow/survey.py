"""Every usable sample under one fitted front: the feature store, and quality as data."""

from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, Mask
from msclassify.config.file import Config
from msclassify.io.h5ad import write_h5ad
from msclassify.model import PeakFront, TableFront
from msclassify.preprocessing.repeatability import peak_cv, replicate_agreement
from msclassify.store.cohort import write_cohort
from msclassify.store.records import fingerprint
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.version import __version__
from msclassify.workflow.labels import roles
from msclassify.workflow.material import Material

_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "pandas", "h5py", "pyopenms")
_NAMING = ("class", "batch", "spectrum", "file")


@dataclass(frozen=True, eq=False)
class Survey:
    """``table`` has a row for each sample with a usable measurement.

    For spectra, ``quality`` says how each one of the store fits the cohort, and ``intensities``
    holds its linear features; both are NaN for those excluded.
    """

    front: PeakFront | TableFront
    table: FeatureTable
    quality: pd.DataFrame | None = None
    intensities: Floats | None = None

    def write(self, stage: Path) -> None:
        """Write features.h5ad, and complete spectra.h5."""
        write_h5ad(stage / "features.h5ad", self.table)
        if isinstance(self.front, PeakFront) and self.quality is not None:
            write_cohort(stage / "spectra.h5", self.front.cohort, self.quality)


def survey(material: Material, front: PeakFront | TableFront, config: Config) -> Survey:
    """Measure all that is usable, labelled or not."""
    rows, data = np.flatnonzero(material.usable), material.data
    sample = pd.factorize(material.sheet["sample"].iloc[rows])[0]
    samples = by_sample(material.sheet.iloc[rows])
    origin = {
        **provenance(config),
        "front": fingerprint(front),
        "log_base": None if np.isnan(front.log_base) else front.log_base,
    }
    if isinstance(front, TableFront) and isinstance(data, FeatureTable):
        features = data.features.iloc[front.adapter.kept[front.chosen]]
        return Survey(
            front, FeatureTable(front.apply(data.X, rows, sample)[0], samples, features, origin)
        )
    assert isinstance(front, PeakFront)
    assert isinstance(data, SpectraStore)

    measured = front.cohort.measure(front.instrument, data, rows)
    diagnostics = measured.diagnostics.assign(
        replicate_agreement=replicate_agreement(measured.X, sample)
    )
    quality = diagnostics.astype(float).set_axis(rows).reindex(material.sheet.index)
    intensities = np.full((len(material.sheet), measured.X.shape[1]), np.nan, dtype=np.float32)
    intensities[rows] = measured.X

    features, role = front.columns(), roles(material.sheet)
    if sample.max() + 1 < len(sample):
        features["replicate_cv"] = peak_cv(measured.X, sample)
    if (pooled := role[rows] == "qc").sum() > 1:
        features["qc_cv"] = peak_cv(measured.X[pooled], np.zeros(pooled.sum(), dtype=np.intp))
    if (role == "blank").any():
        features["in_blank"] = _in_blanks(data, np.flatnonzero(role == "blank"), features)
    origin["instrument"] = front.instrument.describe()
    table = FeatureTable(front.cohort.merge(measured.X, sample), samples, features, origin)
    return Survey(front, table, quality, intensities)


def provenance(config: Config) -> dict[str, Any]:
    """When, with what and how a result was made."""
    return {
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "versions": {"msclassify": __version__, **{name: version(name) for name in _LIBRARIES}},
        "settings": config.as_dict(),
    }


def by_sample(sheet: pd.DataFrame) -> pd.DataFrame:
    """The sheet, one row a sample. Where replicates differ, their values are listed."""
    cells: dict[str, dict[str, dict[str, None]]] = {name: {} for name in sheet if name != "sample"}
    for name, values in cells.items():
        for sample, value in zip(sheet["sample"], sheet[name], strict=True):
            values.setdefault(sample, {})[value] = None
    samples = pd.DataFrame(index=pd.Index(sheet["sample"].unique(), name="sample", dtype=object))
    for name, values in cells.items():
        text = pd.Series(
            ["; ".join(filter(None, held)) for held in values.values()], samples.index, dtype=object
        )
        plain = (
            name not in _NAMING
            and text.str.fullmatch(r"-?(0|[1-9]\d{0,14})(\.\d{0,9}[1-9])?").all()
        )
        samples[name] = pd.to_numeric(text) if plain else text
    samples["n_spectra"] = sheet.groupby("sample", sort=False).size()
    return samples


def _in_blanks(store: SpectraStore, rows: Ints, features: pd.DataFrame) -> Mask:
    """The peaks detected in at least half of the blanks."""
    mz, width = features["mz"].to_numpy(), features["width_da"].to_numpy()
    hits = [
        peaks[:, 0].searchsorted(mz + width / 2) > peaks[:, 0].searchsorted(mz - width / 2)
        for block in store.blocks(rows)
        for peaks in block.peaks
    ]
    return np.asarray(np.mean(hits, axis=0) >= 0.5)
