"""The measurements behind a feature table, so that making the table loses nothing about them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, means_by
from msclassify.dataset.measurements import BOOKKEEPING, EXCLUDED, FROM_FILES, by_sample
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.origins import ORIGINS, marked
from msclassify.io.sheet import as_text
from msclassify.io.study.sources import Source
from msclassify.model import PeakPreprocessor
from msclassify.preprocessing.run_marks import RunMarks
from msclassify.record import as_tree, from_tree
from msclassify.store.spectra import SOURCE_COLUMNS
from msclassify.table import FeatureTable


@dataclass(frozen=True, eq=False)
class Lineage:
    """``values`` are each measurement's features, by the table's names for them.

    They are None where they would only repeat the table. For spectra, ``peaks`` made the values,
    and ``spectra`` says where each lies in its file, and why its sample would get ``no_call``.
    ``marks`` are kept for the negative controls.
    """

    measurements: pd.DataFrame
    findings: list[Finding]
    values: pd.DataFrame | None = None
    peaks: PeakPreprocessor | None = None
    spectra: pd.DataFrame | None = None
    marks: RunMarks | None = None

    @property
    def sources(self) -> list[Source] | None:
        """Each spectrum's place among the study's files."""
        if self.spectra is None:
            return None
        places = self.spectra[list(SOURCE_COLUMNS)].itertuples(index=False)
        return [
            Source(f, Path(f), *at) for f, at in zip(self.measurements["file"], places, strict=True)
        ]

    def as_plain(self) -> dict[str, object]:
        """As ``FeatureTable.origin`` holds it."""
        plain: dict[str, object] = {
            "measurements": self.measurements,
            "findings": json.dumps(self.findings),
        }
        if self.values is not None:
            plain["values"] = self.values.to_numpy()
            plain["value_names"] = self.values.columns.to_numpy(dtype=object)
        if self.marks is not None:
            plain |= vars(self.marks)
        if self.peaks is not None:
            plain["peaks"] = as_tree(self.peaks)
        return plain if self.spectra is None else plain | {"spectra": self.spectra}

    @classmethod
    def of(cls, table: FeatureTable) -> "Lineage | None":
        """The lineage of the table as it is now, with ``values``.

        Users may have taken some of its rows or columns, and edited ``samples``; all that counts.
        If they have changed the values or the names, it is a table like any other.
        """
        plain: Any = table.origin
        if "measurements" not in plain:
            return None
        try:
            lineage = cls(
                _with_origins(as_text(plain["measurements"]).reset_index(drop=True)),
                json.loads(plain["findings"]),
                pd.DataFrame(plain["values"], columns=plain["value_names"])
                if "values" in plain
                else None,
                from_tree(plain.get("peaks")),
                plain["spectra"].reset_index(drop=True) if "spectra" in plain else None,
                RunMarks(plain["mass_errors"], plain["below_ions"])
                if "below_ions" in plain
                else None,
            )
            return lineage._fitted_to(table)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise InputError(
                f"the table's uns/msclassify is damaged ({error!r})", "make the table again"
            ) from error

    def take(self, rows: Any) -> "Lineage":
        """Some of the measurements."""
        measurements, values, spectra = (
            None if frame is None else frame[rows].reset_index(drop=True)
            for frame in (self.measurements, self.values, self.spectra)
        )
        marks = self.marks and self.marks.take(np.asarray(rows))
        return Lineage(measurements, self.findings, values, self.peaks, spectra, marks)

    def _fitted_to(self, table: FeatureTable) -> "Lineage | None":
        notes, names = as_text(table.samples), table.features.index.map(str)
        sample = self.measurements["sample"]
        listed = set(sample[self.measurements[EXCLUDED] == ""])
        if notes.index.has_duplicates or not listed.issuperset(notes.index):
            return None
        kept = self.take(sample.isin(notes.index) | ~sample.isin(listed))
        usable = (kept.measurements[EXCLUDED] == "").to_numpy()
        row = notes.index.get_indexer(kept.measurements["sample"])
        if kept.values is None:
            values = np.where(usable[:, None], table.X[row], np.nan)
        elif names.isin(kept.values.columns).all():
            values = kept.values[names].to_numpy()
            if not np.allclose(
                means_by(values[usable], row[usable]), table.X, rtol=1e-5, atol=1e-8
            ):
                return None
        else:
            return None
        return replace(
            kept,
            measurements=_edited(kept.measurements, notes),
            values=pd.DataFrame(values, columns=names),
        )


def _with_origins(measurements: pd.DataFrame) -> pd.DataFrame:
    """Format version 2 has none."""
    return measurements.assign(**{ORIGINS: measurements.get(ORIGINS, "")}).astype(object)


def _edited(measurements: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    """Where a sample's row is not what ``by_sample`` made of its measurements, it wins."""
    usable = measurements[measurements[EXCLUDED] == ""].drop(columns=BOOKKEEPING)
    made = as_text(by_sample(usable)).reindex(notes.index)
    always = ("file", "spectrum", "sample", *FROM_FILES, *BOOKKEEPING)
    edited = measurements[[name for name in measurements if name in always or name in notes]].copy()
    for name in notes.columns.difference(["file", "spectrum", "n_spectra"], sort=False):
        changed = notes[name][notes[name] != made[name]] if name in made else notes[name]
        before = measurements.get(name, pd.Series("", measurements.index))
        edited[name] = measurements["sample"].map(changed).astype(object).combine_first(before)
        if (retyped := measurements["sample"].isin(changed.index).to_numpy()).any():
            edited = marked(edited, name, "stated", retyped)
    return edited


def source_frame(sources: Sequence[Source], no_call: Sequence[str]) -> pd.DataFrame:
    """What ``Lineage.spectra`` holds."""
    columns = {name: [getattr(source, name) for source in sources] for name in SOURCE_COLUMNS}
    return pd.DataFrame(columns | {"no_call": list(no_call)})


def spread(values: Floats, usable: Any) -> Floats:
    """Rows for the usable measurements, with rows of NaN for the others."""
    if usable.all():
        return values
    every = np.full((len(usable), values.shape[1]), np.nan)
    every[usable] = values
    return every
