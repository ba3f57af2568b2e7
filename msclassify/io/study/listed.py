"""A study that is in memory: a list of spectra or of paths, a matrix, or OpenMS's objects."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.origins import ORIGINS, marked
from msclassify.io.sheet import IN_MEMORY, Samples, as_frame, by_position, load_sheet, path_of
from msclassify.io.spectra.columns import StatedColumns
from msclassify.io.spectra.folder import no_spectra, spectra_in
from msclassify.io.spectra.matrix import Matrix
from msclassify.io.spectra.modes import modes_in
from msclassify.io.spectra.openms import experiment_scans
from msclassify.io.study import joining
from msclassify.io.study.file_index import FileIndex
from msclassify.io.study.finding import StudyFiles, scratch_folder
from msclassify.io.study.modes import of_one_mode
from msclassify.io.study.naming import name_sources
from msclassify.io.study.sources import Listing, Source, sources_of
from msclassify.phrases import listing, unique_names
from msclassify.scratch import Scratch
from msclassify.spectrum import Spectrum, is_openms


def listed_study(
    items: Sequence[Any],
    samples: Samples | None,
    scratch: Path | None = None,
    columns: StatedColumns | None = None,
) -> StudyFiles:
    """A sheet in memory has one row for each item, in the list's order unless it names them."""
    findings: list[Finding] = []
    with scratch_folder(scratch) as folder:
        items = [Spectrum.from_pyopenms(i) if is_openms(i, "MSSpectrum") else i for i in items]
        if all(isinstance(item, Spectrum) for item in items):
            sources, names, item = _of_spectra(items)
        elif all(is_openms(item, "MSExperiment") for item in items):
            sources, names, item = _of_experiments(items)
        elif all(isinstance(item, str | os.PathLike) for item in items):
            sources, names, item = _of_paths(items, folder, findings, columns)
        else:
            kinds = listing(dict.fromkeys(type(item).__name__ for item in items))
            raise InputError(f"a list must hold only Spectrum objects or only paths, not {kinds}")
        if samples is None:
            sheet = names.drop(columns=["alone"] if names["class"].any() else ["alone", "class"])
            sheet.insert(0, "file", pd.Series([s.file for s in sources], dtype=object))
        else:
            given, path, pairs = _pairs(samples, sources, names, item)
            sheet = joining.joined(given, pairs, sources, names, path)
            findings += joining.omission([sources[i] for i in sheet.index[len(pairs) :]], [], path)
            sheet = sheet.iloc[: len(pairs)].sort_index(kind="stable")
            sources = [sources[i] for i in sheet.index]
        sources, strays = of_one_mode(sources, None)
        return StudyFiles(sheet.reset_index(drop=True), sources, findings + strays, None, folder)


def matrix_study(matrix: Matrix, scratch: Path | None = None) -> StudyFiles:
    """Its notes, to which any sheet has been joined, are the study's sheet."""
    file, names = matrix.path.name, matrix.notes.index
    sources = [
        Source(file, matrix.path, row, name, spectrum=scan.load())
        for row, (name, scan) in enumerate(zip(names, matrix.scans(), strict=True))
    ]
    first = {"file": file, "spectrum": names, "sample": matrix.notes.get("sample", names)}
    notes = matrix.notes.rename(
        columns={"file": "file_as_given"}
        if (matrix.notes.get("file", pd.Series()) != file).any()
        else {}
    )
    sheet = notes.assign(**first, **{ORIGINS: ""}).reset_index(drop=True).astype(object)
    with scratch_folder(scratch) as folder:
        return StudyFiles(
            sheet[list(dict.fromkeys([*first, *sheet]))], sources, matrix.findings, None, folder
        )


def _of_spectra(spectra: Sequence[Spectrum]) -> tuple[list[Source], pd.DataFrame, list[int]]:
    digits = len(str(len(spectra)))
    given = [str(s.metadata.get("name") or f"{i:0{digits}}") for i, s in enumerate(spectra, 1)]
    own = unique_names(given)
    sources = [
        Source(file, Path(file), number, spectrum=spectrum, modes=modes_in(spectrum.metadata))
        for number, (name, spectrum) in enumerate(zip(own, spectra, strict=True))
        for file in [Path(spectrum.metadata.get("file") or name).as_posix()]
    ]
    sample = [str(s.metadata.get("sample") or name) for s, name in zip(spectra, own, strict=True)]
    names = pd.DataFrame(
        {"spectrum": own, "sample": sample, "class": "", "alone": own}, dtype=object
    )
    return sources, marked(names, "sample", "recorded"), list(range(len(spectra)))


def _of_experiments(experiments: Sequence[Any]) -> tuple[list[Source], pd.DataFrame, list[int]]:
    """Each is read as its file would be. The items of a single one are its MS1 spectra."""
    loaded = (Path(each.getLoadedFilePath()).name for each in experiments)
    sources, item = list[Source](), list[int]()
    for number, file in enumerate(unique_names(loaded, "experiment")):
        scans = experiment_scans(experiments[number], Path(file))
        if not scans:
            raise InputError(f"the MSExperiment {file} holds no MS1 spectrum")
        if all(scan.metadata.get("name") for scan in scans):  # Nobody names the scans of a run.
            scans = [replace(s, metadata=s.metadata | {"retention_time": None}) for s in scans]
        sources_of(file, Path(file), scans, found := list[Source]())
        if len(found) == 1 and not found[0].title:
            found = [Source(file, Path(file), modes=found[0].modes)]
        sources += [replace(s, spectrum=scan.load()) for s, scan in zip(found, scans, strict=True)]
        item += [number] * len(found) if experiments[1:] else range(len(found))
    return sources, name_sources(sources, ("study",), join_files=False), item


def _of_paths(
    given: Sequence[Any],
    scratch: Scratch,
    findings: list[Finding],
    columns: StatedColumns | None,
) -> tuple[list[Source], pd.DataFrame, list[int]]:
    paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100 (links keep their names)
    if lost := [path for path in paths if not path.exists()]:
        raise InputError(f"no such file or folder: {listing(lost)}")
    root, item = Path(os.path.commonpath([path.parent for path in paths])), list[int]()
    names = [path.relative_to(root).as_posix() for path in paths]
    found = Listing(Path(scratch.name), columns, set(names))
    for number, (name, path) in enumerate(zip(names, paths, strict=True)):
        if path.is_dir():
            files, others = spectra_in(path, columns)
            found.others |= {f"{name}/{file}": kind for file, kind in others.items()}
            for file in files:
                found.add(f"{name}/{file}", path / file)
        else:
            found.add(name, path)
        if len(found.sources) == len(item):
            raise found.runs[-1] if found.runs else no_spectra(path)
        item += [number] * (len(found.sources) - len(item))
    sources, notes = found.finished()
    findings += notes
    return sources, name_sources(sources, root.parts, join_files=False), item


def _pairs(
    samples: Samples, sources: list[Source], names: pd.DataFrame, item: list[int]
) -> tuple[pd.DataFrame, Path, joining.Pairs]:
    if path_of(samples) or _names_the_spectra(as_frame(samples), sources, names):
        sheet, path = load_sheet(samples)
        return sheet, path, joining.pair(sheet, sources, names, path)
    sheet = by_position(samples, item[-1] + 1, "items in the list")
    rows = sheet.drop(columns="file", errors="ignore")
    return rows, IN_MEMORY, [(sheet.index[number], i) for i, number in enumerate(item)]


def _names_the_spectra(frame: pd.DataFrame, sources: list[Source], names: pd.DataFrame) -> bool:
    """Then its order cannot put a class on the wrong spectrum."""
    sheet = load_sheet(frame)[0]
    if "file" in sheet:
        index = FileIndex(dict.fromkeys(source.file for source in sources))
        found = {file for name in sheet["file"] for fit in index.find(name) for file in fit}
        single = len({s.file for s in sources}) == len(sources) or sources[0].spectrum is None
        return single and found == {source.file for source in sources}
    if frame.index.dtype.kind in "iu" and not {"spectrum", "sample"} & set(frame):
        return False
    given = set(sheet.get("spectrum", sheet.get("sample", ())))
    return any(given >= set(names[key]) for key in ("spectrum", "sample"))
