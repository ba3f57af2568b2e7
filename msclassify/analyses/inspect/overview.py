"""What a file or folder holds: a few facts, and something to draw."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from msclassify.analyses.library import file as library
from msclassify.analyses.library.axes import MassAxis
from msclassify.analyses.library.fitting import reviewed
from msclassify.analyses.library.frozen import FrozenLibrary
from msclassify.analyses.library.review import review_notes
from msclassify.analyses.library.update import cautions
from msclassify.arrays import Floats, Mask
from msclassify.dataset import reading
from msclassify.dataset.measurements import FROM_FILES
from msclassify.dataset.opening import open_dataset
from msclassify.dataset.spectra import SpectraDataset
from msclassify.dataset.table import TableDataset
from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import archive
from msclassify.io.clock import on_one_clock
from msclassify.io.hdf5 import format_of
from msclassify.io.origins import ORIGINS
from msclassify.io.sheet import find_sheet
from msclassify.io.spectra import matrix, read_spectra
from msclassify.io.spectra.columns import Columns, StatedColumns
from msclassify.io.spectra.modes import modes_in
from msclassify.io.study import StudyFiles, find_study, holds_spectra, matrix_study
from msclassify.io.study.modes import split_modes
from msclassify.io.study.recognition import lists_files
from msclassify.io.study.table_folder import table_in, unread_beside
from msclassify.io.tables import read_table
from msclassify.model import FrozenModel
from msclassify.phrases import counted, feature_label, in_class_order, listing
from msclassify.spectrum import Spectrum
from msclassify.store import model, spectra
from msclassify.table import FeatureTable

_SHOWN = 6


@dataclass(frozen=True, eq=False)
class Traces:
    """Spectra by their titles."""

    spectra: dict[str, Spectrum]
    unit: str = "intensity"


@dataclass(frozen=True, eq=False)
class Values:
    """Samples by features."""

    X: Floats


@dataclass(frozen=True, eq=False)
class Positions:
    """A model's peaks, those ``chosen`` for its panel, and its m/z range."""

    mz: Floats
    chosen: Mask
    span: tuple[float, float]


Picture: TypeAlias = Traces | Values | Positions
Facts: TypeAlias = dict[str, Any]
Overview: TypeAlias = tuple[Facts, Callable[[], Picture]]


def overview_of(input: Any, columns: Columns | None = None) -> Overview:
    """The picture is made only if it is asked for. Of raw files, only a few are read."""
    if isinstance(input, str | os.PathLike):
        if not split_modes(Path(input))[0].exists():
            raise InputError("no such file or folder", file=input)
        return _of_path(Path(input), columns)
    if isinstance(input, FrozenModel):
        return _model(input)
    if isinstance(input, FrozenLibrary):
        return _library(input)
    if isinstance(input, FeatureTable):
        return _table(input)
    if isinstance(data := open_dataset(input, columns=columns), SpectraDataset):
        return _processed(data)
    assert isinstance(data, TableDataset)
    return _table(data.as_table())


def _of_path(path: Path, columns: Columns | None = None) -> Overview:
    stated = StatedColumns.of(columns)
    if path.is_dir():
        if any((path / name).is_file() for name in ("spectra.h5", "features.h5ad", "model.h5")):
            return _output_folder(path)
        if stated is None and (alone := table_in(path)):
            raw = holds_spectra(alone[0])
            facts, picture = _study(find_study(alone[0])) if raw else _table_file(*alone)
            unread = " ".join(finding["message"] for finding in unread_beside(*alone))
            return facts | ({"not read": unread} if unread else {}), picture
    elif path.suffix.lower() == ".h5" and (format := format_of(path)).startswith("msclassify"):
        if format == model.FORMAT:
            return _model(model.read_model(path))
        if format == library.FORMAT:
            return _library(library.read_library(path))
        return _processed(SpectraDataset(spectra.SpectraStore(path)))
    if not path.is_file() or archive.is_archive(path) or lists_files(path):
        return _study(find_study(path, columns=stated))
    return _file(path, columns) if holds_spectra(path, columns=stated) else _table_file(path)


def _table_file(path: Path, sheet: Path | None = None) -> Overview:
    table = read_table(path, sheet, orientation=matrix.orientation_of(path))
    if "front" in table.provenance or (spectra := matrix.matrix_in(table, path)) is None:
        return _table(table)
    return _study(replace(matrix_study(spectra), sheet_path=sheet or find_sheet(path)))


def _output_folder(path: Path) -> Overview:
    stores = (path / name for name in ("spectra.h5", "features.h5ad", "model.h5"))
    views = [_of_path(store) for store in stores if store.is_file()]
    names = sorted(p.name for p in path.iterdir() if not p.name.startswith("."))
    facts: Facts = {"holds": "results", "files": listing(names, 12)}
    for more, _ in views:
        facts |= {name: value for name, value in more.items() if name not in facts}
    return facts, views[0][1]


def _file(path: Path, columns: Columns | None) -> Overview:
    shown: list[Spectrum] = []
    count, modes = 0, Counter[str]()
    for count, spectrum in enumerate(read_spectra(path, columns=columns), 1):
        shown += [spectrum] if count <= _SHOWN else []
        modes.update(sorted(modes_in(spectrum.metadata) - {"ms1"}))
    facts: Facts = {"holds": "raw spectra", "spectra": count}
    if shown:
        facts |= {
            "names": listing((s.metadata["name"] for s in shown), _SHOWN)
            + " ..." * (count > _SHOWN)
        }
        facts |= _about_raw(shown, count)
    if modes:
        facts["modes"] = listing(f"{mode} ({n:,})" for mode, n in modes.items())
    named = [(f"{i}. {s.metadata['name']}", s) for i, s in enumerate(shown, 1)]
    return facts, lambda: Traces(dict(named))


def _study(study: StudyFiles) -> Overview:
    with closing(study):
        count = len(study.sources)
        rows = np.unique(np.linspace(0, count - 1, _SHOWN).round().astype(int)).tolist()
        tasks = reading.tasks(study.sources, rows, {})
        jobs = [job for task in tasks for job in reading.read_task(task)]
    shown = {study.sheet["spectrum"][j.row]: j.spectrum for j in jobs if j.spectrum}
    facts: Facts = {"holds": "raw spectra", "spectra": count}
    facts |= {
        "sample sheet": str(study.sheet_path or "none"),
        **_about_samples(study.sheet.drop(columns=ORIGINS)),
    }
    facts |= _about_raw(list(shown.values()), count)
    if faults := [job.problem for job in jobs if job.problem]:
        facts["unreadable"] = listing(faults, 2)
    return facts | _notes(study.findings), lambda: Traces(shown)


def _about_raw(shown: list[Spectrum], count: int) -> Facts:
    if not shown:
        return {}
    facts: Facts = {"looked at": f"{len(shown)} of the spectra"} if count > len(shown) else {}
    facts["format"] = listing(sorted({s.metadata["format"] for s in shown}))
    facts["points"] = _span([len(s) for s in shown], ",")
    facts["m/z"] = _span([s.mz[end] for s in shown for end in (0, -1)], ".2f")
    facts["intensity"] = _span([end(s.intensity) for s in shown for end in (np.min, np.max)], ".6g")
    if times := [s.metadata["acquired"] for s in shown if "acquired" in s.metadata]:
        facts["acquired"] = _span(on_one_clock(pd.Series(times)), "")
    if spots := dict.fromkeys(s.metadata["spot"] for s in shown if "spot" in s.metadata):
        facts["spots"] = listing(spots, _SHOWN)
    return facts


def _processed(data: SpectraDataset) -> Overview:
    store, sheet, problems = data.store, data.sheet, pd.Series(data.problems)
    facts: Facts = {"holds": "processed spectra", "spectra": len(store), **_about_samples(sheet)}
    facts["excluded"] = int((problems != "").sum())
    if facts["excluded"]:
        facts["reasons"] = listing((sheet["spectrum"] + ": " + problems)[problems != ""], 3)
    facts |= {f"instrument {name}": value for name, value in store.instrument.describe().items()}
    facts["made"] = "{created} by msclassify {msclassify_version}".format(**store.provenance)

    def draw() -> Picture:
        classes = sheet.get("class", pd.Series("", sheet.index))[problems == ""]
        means = {}
        for name in classes.value_counts().index[: 2 * _SHOWN]:
            rows = classes.index[classes == name].to_numpy()
            total = sum(block.intensity.sum(axis=0, dtype=float) for block in store.blocks(rows))
            title = f"{name or 'no class'}: mean of {len(rows):,} spectra, before alignment"
            means[title] = Spectrum(store.mz, np.divide(total, len(rows)))
        return Traces(means, "processed intensity")

    return facts | _notes(data.findings), draw


def _table(table: FeatureTable) -> Overview:
    facts: Facts = {"holds": "a table", "rows": len(table.X), **_about_samples(table.samples)}
    facts |= {
        "features": table.X.shape[1],
        "feature names": listing(map(feature_label, table.features.index.map(str)), 3),
    }
    if (known := table.X[np.isfinite(table.X)]).size:
        facts["values"] = _span([known.min(), known.max()], ".6g")
    facts["missing values"] = int(np.isnan(table.X).sum())
    return facts | _notes(table.findings), lambda: Values(table.X)


def _model(frozen: FrozenModel) -> Overview:
    def draw() -> Picture:
        if (peaks := frozen.peaks) is None:
            raise InputError(
                "--plot: the model was made from a table, so it has no peaks to draw", option="plot"
            )
        chosen, grid = pd.Index(peaks.names).isin(frozen.panel), peaks.instrument.mz
        return Positions(peaks.columns()["mz"].to_numpy(), chosen, (grid[0], grid[-1]))

    return {"holds": "a model", "label": frozen.label, **frozen.describe()}, draw


def _library(frozen: FrozenLibrary) -> Overview:
    axis, entries = frozen.axis, frozen.entries
    facts: Facts = {"holds": "a library", "label": frozen.label, "entries": len(entries)}
    facts["names"] = listing(entries.index, 20)
    facts["samples"] = int(entries["n_samples"].sum())
    facts["measurements"] = int(entries["n_spectra"].sum())
    if isinstance(axis, MassAxis):
        facts["m/z"] = _span(axis.instrument.mz[[0, -1]], ".2f")
    else:
        facts |= {"features": len(axis.names), "feature names": listing(axis.names, 3)}

    facts |= _notes([*review_notes(*reviewed(frozen)), *cautions(frozen)])
    for number, entry in enumerate(entries.itertuples()):
        told = [counted(entry.n_samples, "sample"), counted(entry.n_spectra, "measurement")]
        told += [
            f"{rank.name} {rank.groups[number]}" for rank in frozen.ranks if rank.groups[number]
        ]
        facts[f"entry {number + 1}"] = f"{entry.Index}: {', '.join(told)}"

    def draw() -> Picture:
        if not isinstance(axis, MassAxis):
            raise InputError(
                "--plot: the library was made from a table, so it has no spectra", option="plot"
            )
        rows = zip(entries.index[:_SHOWN], frozen.profiles[:_SHOWN].toarray(), strict=True)
        shown = {name: Spectrum(axis.instrument.mz, row) for name, row in rows}
        return Traces(shown, "weight in the profile")

    return facts, draw


def _about_samples(sheet: pd.DataFrame) -> Facts:
    samples = sheet.drop_duplicates("sample") if "sample" in sheet else sheet
    facts: Facts = {"samples": len(samples)}
    if "class" in samples:
        counts = Counter(str(name) or "no class" for name in samples["class"])
        facts["classes"] = listing(
            (f"{name} ({counts[name]})" for name in in_class_order(counts)), 20
        )
    filled = [name for name in sheet if name not in FROM_FILES or sheet[name].any()]
    return facts | ({"columns": listing(filled, 20)} if filled else {})


def _notes(findings: list[Finding]) -> Facts:
    return {f"note {i}": finding["message"] for i, finding in enumerate(findings[:20], 1)}


def _span(values: Iterable[Any], style: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(ordered[end], style) for end in (0, -1)))
