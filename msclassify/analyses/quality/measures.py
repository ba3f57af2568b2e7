"""A study's quality control, as a few numbers and as data to plot. It needs no labels."""

from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Ints
from msclassify.dataset import Dataset, FeatureStore
from msclassify.dataset.measurements import roles
from msclassify.preprocessing.processed import QUALITY_COLUMNS
from msclassify.results.plots import Quality

_MEDIANS = ("peak_count", "error_before_ppm", "error_after_ppm", "replicate_agreement")
_CVS = ["replicate_cv", "qc_cv"]


def quality_summary(data: Dataset, store: FeatureStore) -> dict[str, Any] | None:
    """Counts, and medians over usable spectra or over peaks."""
    if (table := _by_spectrum(data, store)) is None:
        return None
    spectra, peaks = table[data.usable], store.table.features
    columns = [spectra[name] for name in _MEDIANS]
    columns += [peaks[name] for name in peaks.columns.intersection(_CVS)]
    role = roles(data.measurements)
    return {
        "n_spectra": len(role),
        "n_qc": int((role == "qc").sum()),
        "n_blanks": int((role == "blank").sum()),
        "n_unaligned": int((spectra["aligned"] == 0).sum()),
        "medians": {c.name: float(c.median()) for c in columns if c.notna().any()},
        "in_blank": list(peaks.index[peaks["in_blank"]]) if "in_blank" in peaks else [],
        "peaks": peaks[["mz", "family"]].reset_index(names="feature").to_dict("records"),
    }


def quality_plots(data: Dataset, store: FeatureStore | None = None) -> Quality:
    """Without a ``store``, only each spectrum's own measures."""
    known = (*_places(data.measurements), ~data.usable, _by_spectrum(data, store))
    if store is None:
        return Quality(*known)
    features = store.table.features
    pooled = np.flatnonzero((roles(data.measurements) == "qc") & data.usable)
    cvs = features[features.columns.intersection(_CVS)].astype(float)
    return Quality(*known, cvs, store.values[pooled], pooled, unit_of(store))


def unit_of(store: FeatureStore) -> str:
    """What the features' values are."""
    quantity = "intensity" if "mz" in store.table.features else "value"
    return f"log2 {quantity}" if store.preprocessor.log_base == 2 else quantity


def _by_spectrum(data: Dataset, store: FeatureStore | None) -> pd.DataFrame | None:
    if data.quality is None:
        return None
    own = data.quality[list(QUALITY_COLUMNS)]
    return own if store is None or store.fit is None else own.join(store.fit)


def _places(sheet: pd.DataFrame) -> tuple[Ints, str]:
    """Each row's rank in the run, or failing that in the sheet."""
    order = pd.to_numeric(sheet.get("order", pd.Series("", sheet.index)), errors="coerce")
    if order.nunique() < 2:
        order = sheet["acquired"].where(sheet["acquired"] != "")
    if order.nunique() < 2:
        return np.arange(1, len(sheet) + 1), "Row of the sheet"
    ranks = order.rank(na_option="bottom").to_numpy()
    return np.argsort(ranks, kind="stable").argsort() + 1, "Run order"
