"""Whatever INPUT is, opened: processed spectra or a table, with the sheet's rows."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msclassify.arrays import Array, Mask
from msclassify.config.preprocessing import Preprocessing
from msclassify.errors import InputError
from msclassify.io.sheet import find_sheet, read_sheet
from msclassify.io.study import holds_spectra
from msclassify.parallel import Workers
from msclassify.preprocessing.instrument import Instrument
from msclassify.store.spectra import SpectraStore
from msclassify.table import FeatureTable
from msclassify.workflow.ingest import ingest

Input: TypeAlias = str | Path | FeatureTable
Finding: TypeAlias = dict[str, str]


@dataclass(frozen=True, eq=False)
class Material:
    """One entry for each spectrum, or each row of the table.

    ``sheet`` is all text. ``problem`` is the reason for exclusion, or empty. Copies of one
    measurement are equal in ``content``.
    """

    data: SpectraStore | FeatureTable
    sheet: pd.DataFrame
    problem: Array
    content: Array
    acquired: Array
    findings: list[Finding] = field(default_factory=list)

    @property
    def usable(self) -> Mask:
        """The rows that are not excluded."""
        return np.asarray(self.problem == "")

    @property
    def excluded(self) -> list[dict[str, str]]:
        """The rows that are, with their reasons."""
        sheet = self.sheet.assign(reason=self.problem)[~self.usable]
        sheet = sheet if "file" in sheet else sheet.assign(file=sheet["spectrum"])
        return list(sheet[["file", "spectrum", "sample", "reason"]].to_dict("records"))

    @classmethod
    def of_store(cls, store: SpectraStore) -> "Material":
        columns = (
            store.quality[name].to_numpy(dtype=object)
            for name in ("problem", "content", "acquired")
        )
        problem, content, acquired = columns
        return cls(store, store.sheet, problem, content, acquired, list(store.findings))

    @classmethod
    def of_table(cls, table: FeatureTable) -> "Material":
        sheet = table.samples.astype(object).map(_text).rename(columns=str).reset_index(drop=True)
        sheet["spectrum"] = table.samples.index.map(_text)
        named = sheet.get("sample", sheet["spectrum"])
        sheet["sample"] = named.where(named != "", sheet["spectrum"])
        if np.isinf(table.X).any():
            raise InputError("the table holds infinite values; leave such cells empty")
        content = np.array(
            [hashlib.blake2b(row.tobytes(), digest_size=16).hexdigest() for row in table.X]
        )
        problem = np.where(
            np.isnan(table.X).all(axis=1), "failed quality control: no values", ""
        ).astype(object)
        # Rows of a few small counts can be equal by chance; those of many values cannot.
        plain = np.array([len(np.unique(row[:1000])) < 5 for row in table.X])
        content = np.where(plain, "row " + sheet["spectrum"].to_numpy(dtype=object), content)
        repeated = pd.DataFrame({"sample": sheet["sample"], "content": content}).duplicated()
        problem[repeated.to_numpy()] = "the same values are listed twice for this sample"
        owners = sheet["sample"][~repeated].groupby(content[~repeated]).agg(list)
        findings = [
            {
                "kind": "duplicate",
                "message": f"{' and '.join(names)} hold the same values, and count as one subject.",
            }
            for names in owners
            if len(names) > 1
        ]
        acquired = sheet.get("acquired", pd.Series("", sheet.index)).to_numpy(dtype=object)
        return cls(table, sheet, problem, content, acquired, findings)


def _text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) else str(value)


def _stored_spectra(path: Path) -> SpectraStore | None:
    """The store that ``path`` is or holds. Among its own raw files it is an earlier result."""
    if not path.is_dir():
        return SpectraStore(path) if path.suffix == ".h5" else None
    if not (path / "spectra.h5").is_file() or _lists_files_in(path):
        return None
    store = SpectraStore(path / "spectra.h5")
    return None if any((path / file).exists() for file in store.sheet["file"]) else store


def _lists_files_in(folder: Path) -> bool:
    sheet = find_sheet(folder)
    files = read_sheet(sheet).get("file", ()) if sheet and sheet.parent == folder else ()
    return any(file and (folder / file).exists() for file in files)


def _reopened(
    store: SpectraStore, stage: Path, sheet: Path | None, settings: Preprocessing
) -> Material:
    if settings not in (Preprocessing(), store.instrument.settings):
        raise InputError(
            f"{store.path} was processed with other settings than the config's [preprocessing]; "
            "start from the raw spectra, or leave that table out"
        )
    if sheet is None and "class" not in store.sheet:
        sheet = find_sheet(store.path)
    store = SpectraStore(Path(shutil.copyfile(store.path, stage / "spectra.h5")))
    return Material.of_store(store if sheet is None else store.with_sheet(sheet))


def open_material(
    input: Input,
    stage: Path,
    *,
    samples: str | Path | None,
    settings: Preprocessing,
    workers: Workers,
    earlier: Path | None = None,
    instrument: Instrument | None = None,
    screen: Callable[[pd.DataFrame], Mask] | None = None,
    features: Array | None = None,
    annotations: Sequence[str] = (),
    orientation: Any = None,
) -> Material:
    """Open any input. Spectra end up in ``stage``, processed.

    A frozen model gives its ``instrument``, or the ``features`` that it knows. These,
    ``annotations`` and ``orientation`` go to ``read_table``.
    """
    if isinstance(input, FeatureTable):
        if samples is not None:
            raise InputError("a FeatureTable brings its own samples; give the sheet to read_table")
        return Material.of_table(input)
    path, sheet = Path(input), None if samples is None else Path(samples)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if (store := _stored_spectra(path)) is not None and features is None:
        return _reopened(store, stage, sheet, settings)
    if store is not None:
        path = store.path.with_name("features.h5ad")
    if not holds_spectra(path, sheet):
        from msclassify.io.tables import read_table

        return Material.of_table(
            read_table(
                path, sheet, features=features, annotations=annotations, orientation=orientation
            )
        )
    if features is not None:
        raise InputError(
            f"{path} holds spectra, but the model was made from a table; give it a table like that "
            "one"
        )
    store = ingest(
        path,
        stage,
        samples=sheet,
        settings=settings,
        workers=workers,
        earlier=earlier,
        instrument=instrument,
        screen=screen,
        predicting=instrument is not None,
    )
    return Material.of_store(store)
