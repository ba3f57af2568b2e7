"""What a file or folder holds, in a few lines and a picture."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from msclassify.errors import InputError
from msclassify.io import archive
from msclassify.io.atomic import refuse_to_replace
from msclassify.io.hdf5 import open_hdf5
from msclassify.io.sheet import listing
from msclassify.io.spectra import read_spectra
from msclassify.io.study import find_study, holds_spectra
from msclassify.io.study.recognition import lists_files
from msclassify.io.tables import read_table
from msclassify.model import PeakFront
from msclassify.report import overview
from msclassify.spectrum import Spectrum
from msclassify.store import model, spectra
from msclassify.workflow import reading

Facts: TypeAlias = dict[str, Any]
View: TypeAlias = tuple[Facts, Callable[[], Figure]]
_SHOWN = 6


def inspect(path: Path | str, plot: Path | str | None = None, *, force: bool = False) -> Facts:
    """Printable facts about a spectrum file, study, table, store, model or output folder.

    ``plot`` names an image to write as well, which replaces a file only with ``force``.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    refuse_to_replace([] if plot is None else [Path(plot)], force)
    facts, draw = _view(path)
    if plot is not None:
        overview.save_figure(draw(), Path(plot))
    return facts


def _view(path: Path) -> View:
    if path.is_dir():
        if any((path / name).is_file() for name in ("spectra.h5", "features.h5ad", "model.h5")):
            return _output_folder(path)
    elif path.suffix.lower() == ".h5":
        with open_hdf5(path) as file:
            is_model = file.attrs.get("format") == model.FORMAT
        return _model(path) if is_model else _store(path)
    if path.is_dir() or archive.is_archive(path) or lists_files(path):
        return _study(path)
    return _file(path) if holds_spectra(path) else _table(path)


def _output_folder(path: Path) -> View:
    readers = {"spectra.h5": _store, "features.h5ad": _table, "model.h5": _model}
    views = [read(path / name) for name, read in readers.items() if (path / name).is_file()]
    names = sorted(p.name for p in path.iterdir() if not p.name.startswith("."))
    facts: Facts = {"holds": "results", "files": listing(names, 12)}
    for more, _ in views:
        facts |= {name: value for name, value in more.items() if name not in facts}
    return facts, views[0][1]


def _file(path: Path) -> View:
    shown: list[Spectrum] = []
    count = 0
    for count, spectrum in enumerate(read_spectra(path), 1):
        shown += [spectrum] if count <= _SHOWN else []
    facts: Facts = {"holds": "raw spectra", "spectra": count}
    if shown:
        facts |= {
            "names": listing((s.metadata["name"] for s in shown), _SHOWN)
            + " ..." * (count > _SHOWN)
        }
        facts |= _about_raw(shown, count)
    named = [(f"{i}. {s.metadata['name']}", s) for i, s in enumerate(shown, 1)]
    return facts, lambda: overview.spectra_figure(dict(named))


def _study(path: Path) -> View:
    with closing(find_study(path)) as study:
        count = len(study.sources)
        rows = np.unique(np.linspace(0, count - 1, _SHOWN).round().astype(int)).tolist()
        tasks = reading.tasks(study.sources, rows, {})
        jobs = [job for task in tasks for job in reading.read_task(task)]
    shown = {study.sheet["spectrum"][j.row]: j.spectrum for j in jobs if j.spectrum}
    facts: Facts = {"holds": "raw spectra", "spectra": count}
    facts |= {"sample sheet": str(study.sheet_path or "none"), **_about_samples(study.sheet)}
    facts |= _about_raw(list(shown.values()), count)
    if faults := [job.problem for job in jobs if job.problem]:
        facts["unreadable"] = listing(faults, 2)
    return facts | _notes(study.findings), lambda: overview.spectra_figure(shown)


def _about_raw(shown: list[Spectrum], count: int) -> Facts:
    if not shown:
        return {}
    facts: Facts = {"looked at": f"{len(shown)} of the spectra"} if count > len(shown) else {}
    facts["format"] = listing(sorted({s.metadata["format"] for s in shown}))
    facts["points"] = _span([len(s) for s in shown], ",")
    facts["m/z"] = _span([s.mz[end] for s in shown for end in (0, -1)], ".2f")
    facts["intensity"] = _span([end(s.intensity) for s in shown for end in (np.min, np.max)], ".6g")
    if times := [s.metadata["acquired"] for s in shown if "acquired" in s.metadata]:
        facts["acquired"] = _span(times, "")
    if spots := dict.fromkeys(s.metadata["spot"] for s in shown if "spot" in s.metadata):
        facts["spots"] = listing(spots, _SHOWN)
    return facts


def _store(path: Path) -> View:
    store = spectra.SpectraStore(path)
    sheet, problems = store.sheet, store.quality["problem"]
    facts: Facts = {"holds": "processed spectra", "spectra": len(store), **_about_samples(sheet)}
    facts["excluded"] = int((problems != "").sum())
    if facts["excluded"]:
        facts["reasons"] = listing((sheet["spectrum"] + ": " + problems)[problems != ""], 3)
    facts |= {f"instrument {name}": value for name, value in store.instrument.describe().items()}
    facts["made"] = "{created} by msclassify {msclassify_version}".format(**store.provenance)

    def draw() -> Figure:
        classes = sheet.get("class", pd.Series("", sheet.index))[problems == ""]
        means = {}
        for name in classes.value_counts().index[: 2 * _SHOWN]:
            rows = classes.index[classes == name].to_numpy()
            total = sum(block.intensity.sum(axis=0, dtype=float) for block in store.blocks(rows))
            title = f"{name or 'no class'}: mean of {len(rows):,} spectra, before alignment"
            means[title] = Spectrum(store.mz, np.divide(total, len(rows)))
        return overview.spectra_figure(means, "processed intensity")

    return facts | _notes(store.findings), draw


def _table(path: Path) -> View:
    table = read_table(path)
    facts: Facts = {"holds": "a table", "rows": len(table.X), **_about_samples(table.samples)}
    facts |= {"features": table.X.shape[1], "feature names": listing(table.features.index, 3)}
    if (known := table.X[np.isfinite(table.X)]).size:
        facts["values"] = _span([known.min(), known.max()], ".6g")
    facts["missing values"] = int(np.isnan(table.X).sum())
    return facts, lambda: overview.table_figure(table.X)


def _model(path: Path) -> View:
    frozen = model.read_model(path)

    def draw() -> Figure:
        if not isinstance(front := frozen.front, PeakFront):
            raise InputError(f"--plot: {path} was made from a table, so it has no peaks to draw")
        chosen, grid = np.isin(front.names, frozen.panel), front.instrument.mz
        return overview.panel_figure(front.columns()["mz"].to_numpy(), chosen, (grid[0], grid[-1]))

    return {"holds": "a model", **frozen.describe()}, draw


def _about_samples(sheet: pd.DataFrame) -> Facts:
    samples = sheet.drop_duplicates("sample") if "sample" in sheet else sheet
    facts: Facts = {"samples": len(samples)}
    if "class" in samples:
        counts = Counter(str(name) or "no class" for name in samples["class"])
        facts["classes"] = listing((f"{name} ({n})" for name, n in sorted(counts.items())), 20)
    return facts | ({"columns": listing(sheet.columns, 20)} if len(sheet.columns) else {})


def _notes(findings: list[dict[str, str]]) -> Facts:
    return {f"note {i}": finding["message"] for i, finding in enumerate(findings[:10], 1)}


def _span(values: Iterable[Any], style: str) -> str:
    ordered = sorted(values)
    return " to ".join(dict.fromkeys(format(ordered[end], style) for end in (0, -1)))
