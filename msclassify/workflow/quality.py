"""A study's quality control in a few numbers."""

from typing import Any

import pandas as pd

from msclassify.store.spectra import SpectraStore
from msclassify.workflow.labels import roles
from msclassify.workflow.material import Material
from msclassify.workflow.survey import Survey

_MEDIANS = ("peak_count", "error_before_ppm", "error_after_ppm", "replicate_agreement")


def quality_table(material: Material, survey: Survey | None = None) -> pd.DataFrame | None:
    """One row a spectrum: its own figures and, given a survey, how it fits the cohort."""
    if not isinstance(material.data, SpectraStore):
        return None
    own = material.data.quality
    return own if survey is None or survey.quality is None else own.assign(**survey.quality)


def quality_summary(material: Material, survey: Survey) -> dict[str, Any] | None:
    """Counts, and medians over usable spectra or over peaks. None for a table."""
    if (table := quality_table(material, survey)) is None:
        return None
    spectra, peaks = table[material.usable], survey.table.features
    columns = [spectra[name] for name in _MEDIANS]
    columns += [peaks[name] for name in peaks.columns.intersection(["replicate_cv", "qc_cv"])]
    role = roles(material.sheet)
    return {
        "n_spectra": len(role),
        "n_qc": int((role == "qc").sum()),
        "n_blanks": int((role == "blank").sum()),
        "n_unaligned": int((spectra["aligned"] == 0).sum()),
        "medians": {c.name: float(c.median()) for c in columns if c.notna().any()},
        "in_blank": list(peaks.index[peaks["in_blank"]]) if "in_blank" in peaks else [],
    }
