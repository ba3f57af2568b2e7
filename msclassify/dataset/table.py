"""A study that came as a table of features."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.arrays import Floats, Ints, Mask, means_by
from msclassify.config.file import Config
from msclassify.core.forms.rule import either
from msclassify.dataset.base import Dataset, FeatureStore, Request
from msclassify.dataset.features import Replicates, TableSource, fixed_columns
from msclassify.dataset.lineage import Lineage, spread
from msclassify.dataset.measurements import FROM_FILES, by_sample, measurement_table
from msclassify.dataset.relabelling import relabelled
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.h5ad import write_h5ad
from msclassify.io.origins import marked
from msclassify.io.several_sheets import as_one_sheet
from msclassify.io.sheet import Samples, as_text, names_files, refuse_two_classes, tidy_labels
from msclassify.io.tables.annotations import Annotations
from msclassify.model import FrozenModel, PeakPreprocessor, Preprocessor, TablePreprocessor
from msclassify.model.training_hashes import BY_NAME
from msclassify.phrases import listing
from msclassify.preprocessing.run_marks import RunMarks, below_ions
from msclassify.provenance import made_now
from msclassify.record import fingerprint
from msclassify.table import FeatureTable

_LEAST_TOP_MZ = 200.0
_NO_VALUES = "failed quality control: no values"
_TWICE = "the same values are listed twice for this sample"


class TableDataset(Dataset):
    """``X`` has a row for each measurement.

    ``made_by`` holds the fingerprints of the preprocessors that made the table, if msclassify did.
    Then it is on its final scale, and ``lineage`` may say more.
    """

    refitted = ("any scaling or imputation",)

    def __init__(
        self, X: Floats, features: pd.DataFrame, lineage: Lineage, made_by: set[str]
    ) -> None:
        super().__init__(lineage.measurements, lineage.findings)
        self.X, self.features, self.lineage, self.made_by = X, features, lineage, made_by

    @classmethod
    def of(cls, table: FeatureTable) -> "TableDataset":
        """With one row for each measurement behind the table, where those are known."""
        if np.isinf(table.X).any():
            raise InputError("the table holds infinite values", "leave such cells empty")
        features = table.features.set_axis(table.features.index.map(str))
        if features.index.has_duplicates:
            repeated = listing(features.index[features.index.duplicated()])
            raise InputError(f"the table repeats the feature names {repeated}")
        made_by = {table.provenance["front"]} if "front" in table.provenance else set()
        if (lineage := Lineage.of(table)) is not None and lineage.values is not None:
            made_by |= {fingerprint(lineage.peaks)} if lineage.peaks else set()
            return cls(lineage.values.to_numpy(), features, lineage, made_by)
        sheet = as_text(table.samples)
        sheet["spectrum"] = sheet.index
        X = np.ascontiguousarray(table.X)
        lineage = _of_rows(sheet.reset_index(drop=True), X)
        lineage = replace(lineage, findings=[*table.findings, *lineage.findings])
        return cls(X, features, lineage, made_by)

    def with_samples(self, samples: Samples) -> "TableDataset":
        samples = as_one_sheet(samples)
        if (sources := self.lineage.sources) and names_files(samples):
            table, findings = relabelled(self.measurements, self.findings, sources, samples, True)
        else:
            table, findings = self._joined(samples), self.findings
        lineage = replace(self.lineage, measurements=table, findings=findings)
        return TableDataset(self.X, self.features, lineage, self.made_by)

    def _joined(self, samples: Samples) -> pd.DataFrame:
        """Labels without names go by position among the samples, as the table showed them."""
        given, old = Annotations.of(samples), self.measurements
        if given.sheet is None and self.made_by:
            named = pd.DataFrame(index=old["sample"][self.usable].unique())
            given = Annotations.of(given.put_in(named).set_axis(named.index))
        notes = self.sheet.set_index("spectrum")
        notes = given.put_in(notes, may_list_more=bool(self.made_by)).reset_index(drop=True)
        new = old.assign(**{name: notes[name] for name in notes})
        new["sample"] = new["sample"].where(new["sample"] != "", old["sample"])
        for name in notes.columns.intersection(old.columns):
            if (retyped := (new[name] != old[name]).to_numpy()).any():
                new = marked(new, name, "stated", retyped)
        if "class" in new:
            new["class"] = tidy_labels(new["class"])
            refuse_two_classes(new, given.path)
        return new

    def take(self, rows: Ints) -> "TableDataset":
        lineage = self.lineage.take(np.isin(np.arange(len(self)), rows))
        return TableDataset(self.X[rows], self.features, lineage, self.made_by)

    def prepared(self, request: Request) -> "TableDataset":
        lineage = replace(
            self.lineage, measurements=as_text(self.measurements).reset_index(drop=True)
        )
        return TableDataset(self.X, self.features, lineage, self.made_by)

    def source(self, replicates: Replicates, batch: Ints, config: Config) -> TableSource:
        fixed = fixed_columns(self.features, config.discover.features)
        finished = bool(self.made_by)
        return TableSource(self.X, self.features, finished, config.microarray, replicates, fixed)

    def features_for(
        self, model: FrozenModel, rows: Ints, sample: Ints
    ) -> tuple[Floats, list[str]]:
        X, reasons = model.on_table(self.X, list(self.features.index), self.made_by, rows, sample)
        if self.lineage.spectra is None or not model.peaks:
            return X, reasons
        judged = self.lineage.spectra["no_call"].iloc[rows].groupby(sample).max()
        return X, either(list(judged), reasons)

    def peak_list(self, rows: Ints, given: PeakPreprocessor | None = None) -> PeakPreprocessor:
        raise InputError("the input is a table, which needs no processing", "give it to discover")

    def preprocessor(self, rows: Ints, config: Config) -> TablePreprocessor:
        one = np.zeros(1, dtype=np.intp)
        source = self.source(Replicates(rows, one.repeat(len(rows))), one, config)
        fitted = source.features(one, one[:0]).preprocessor
        assert isinstance(fitted, TablePreprocessor)
        return fitted

    def measure(self, preprocessor: Preprocessor, config: Config) -> FeatureStore:
        assert isinstance(preprocessor, TablePreprocessor)
        rows, kept = np.flatnonzero(self.usable), preprocessor.adapter.kept[preprocessor.chosen]
        sheet, features = self.sheet.iloc[rows], self.features.take(kept)
        sample = pd.factorize(sheet["sample"])[0]
        each = preprocessor.of_chosen(preprocessor.adapter.apply(self.X[rows]))
        values, peaks = spread(each, self.usable), self.table_peaks
        if peaks and not np.array_equal(each, self.X[rows][:, kept]):
            peaks = None  # These values are no longer what it makes of a spectrum.
        stored, marks = peaks or sample.max() + 1 < len(rows), self.run_marks(None)
        lineage = Lineage(
            self.measurements,
            self.findings,
            pd.DataFrame(values, columns=features.index) if stored else None,
            peaks,
            self.lineage.spectra,
            marks if marks.mass_errors.size or marks.below_ions.size else None,
        )
        provenance, base = made_now(config.as_dict()), preprocessor.log_base
        provenance["front"] = fingerprint(preprocessor)
        provenance["log_base"] = None if np.isnan(base) else base
        X = means_by(each, sample) if stored else each
        table = FeatureTable(X, by_sample(sheet), features, provenance, lineage.as_plain())
        return FeatureStore(preprocessor, table, values, marks)

    def unfilled(self, store: FeatureStore) -> Floats:
        if (self.X > 0).all():
            return store.values
        made = store.preprocessor
        assert isinstance(made, TablePreprocessor)
        adapter = replace(made.adapter, fill=np.full(len(made.adapter.fill), np.nan))
        return spread(made.of_chosen(adapter.apply(self.X[self.usable])), self.usable)

    def run_marks(self, peaks: PeakPreprocessor | None) -> RunMarks:
        if self.lineage.marks is not None:
            return self.lineage.marks
        given = self.features.get("mz", self.features.index)
        mz, marks = (
            np.asarray(pd.to_numeric(given, errors="coerce"), float),
            RunMarks.none(len(self)),
        )
        # Names that count, or that give times or chemical shifts, are no axis of a spectrum.
        if not (np.diff(mz) >= 0).all() or not (mz % 1).any() or mz[-1] < _LEAST_TOP_MZ:
            return marks
        return replace(marks, below_ions=below_ions(mz, self.X))

    def as_table(self) -> FeatureTable:
        """The usable measurements as they are, one a row."""
        sheet = self.sheet[self.usable].set_index("spectrum")
        sheet = sheet.drop(columns=[name for name in FROM_FILES if not sheet[name].any()])
        return FeatureTable(self.X[self.usable], sheet, self.features)

    @property
    def has_masses(self) -> bool:
        return "mz" in self.features

    def write(self, stage: Path, store: FeatureStore) -> None:
        write_h5ad(stage / "features.h5ad", store.table)

    def cautions(self, blind: Mask) -> Iterator[Finding]:
        if "mz" in self.features:
            yield Finding(
                kind="peak_list",
                message="The input is a finished table: its peak list was made outside the folds.",
            )

    @property
    def table_peaks(self) -> PeakPreprocessor | None:
        return self.lineage.peaks


def _of_rows(sheet: pd.DataFrame, X: Floats) -> Lineage:
    """Each row is a measurement, known by a hash of its values."""
    named = sheet.get("sample", sheet["spectrum"])
    sheet["sample"] = named.where(named != "", sheet["spectrum"])
    hashes = np.array([hashlib.blake2b(row.tobytes(), digest_size=16).hexdigest() for row in X])
    # Rows of a few small counts can be equal by chance; those of many values cannot.
    plain = np.array([len(np.unique(row[:1000])) < 5 for row in X])
    content = np.where(plain, BY_NAME + sheet["spectrum"].to_numpy(dtype=object), hashes)
    problems = np.where(np.isnan(X).all(axis=1), _NO_VALUES, "").astype(object)
    repeated = pd.DataFrame({"sample": sheet["sample"], "content": content}).duplicated()
    problems[repeated.to_numpy()] = _TWICE
    owners = sheet["sample"][~repeated].groupby(content[~repeated]).agg(list)
    findings = [
        Finding(
            kind="duplicate",
            message=f"{' and '.join(names)} hold the same values, and count as one subject.",
        )
        for names in owners
        if len(names) > 1
    ]
    repeats = sheet["spectrum"].str.extract(r"^(.*)#\d+$")[0] == sheet["sample"]
    if len(names := sheet["sample"][repeats].unique()):
        message = f"Rows with the same name are averaged as replicates: {listing(names)}."
        findings.append(Finding(kind="replicates", message=message))
    return Lineage(measurement_table(sheet, content, problems), findings)
