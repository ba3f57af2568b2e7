"""A study given as a list of spectra in memory, or of paths."""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io.origins import marked
from msclassify.io.sheet import IN_MEMORY, Samples, as_frame, by_position, load_sheet, path_of
from msclassify.io.spectra.folder import candidates, no_spectra, separate
from msclassify.io.study import joining
from msclassify.io.study.file_index import FileIndex
from msclassify.io.study.finding import StudyFiles, scratch_folder
from msclassify.io.study.modes import check_one_mode
from msclassify.io.study.naming import name_sources
from msclassify.io.study.sources import Source, sources_among, stray_runs
from msclassify.phrases import listing, unique_names
from msclassify.spectrum import Spectrum


def listed_study(
    items: Sequence[Any], samples: Samples | None, scratch: Path | None = None
) -> StudyFiles:
    """A sheet in memory has one row for each item, in the list's order unless it names them."""
    findings: list[Finding] = []
    with scratch_folder(scratch) as folder:
        if all(isinstance(item, Spectrum) for item in items):
            sources, names, item = _of_spectra(items)
        elif all(isinstance(item, str | os.PathLike) for item in items):
            sources, names, item = _of_paths(items, folder, findings)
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
        return StudyFiles(sheet.reset_index(drop=True), sources, findings, None, folder)


def _of_spectra(spectra: Sequence[Spectrum]) -> tuple[list[Source], pd.DataFrame, list[int]]:
    digits = len(str(len(spectra)))
    given = [str(s.metadata.get("name") or f"{i:0{digits}}") for i, s in enumerate(spectra, 1)]
    own = unique_names(given)
    sources = [
        Source(file, Path(file), number, spectrum=spectrum)
        for number, (name, spectrum) in enumerate(zip(own, spectra, strict=True))
        for file in [Path(spectrum.metadata.get("file") or name).as_posix()]
    ]
    sample = [str(s.metadata.get("sample") or name) for s, name in zip(spectra, own, strict=True)]
    names = pd.DataFrame(
        {"spectrum": own, "sample": sample, "class": "", "alone": own}, dtype=object
    )
    return sources, marked(names, "sample", "recorded"), list(range(len(spectra)))


def _of_paths(
    given: Sequence[Any], scratch: TemporaryDirectory[str], findings: list[Finding]
) -> tuple[list[Source], pd.DataFrame, list[int]]:
    paths = [Path(os.path.abspath(path)) for path in given]  # noqa: PTH100 (links keep their names)
    if lost := [path for path in paths if not path.exists()]:
        raise InputError(f"no such file or folder: {listing(lost)}")
    root, sources, item = Path(os.path.commonpath([path.parent for path in paths])), [], []
    for number, path in enumerate(paths):
        files = [path / f for f in separate(path, candidates(path))[0]] if path.is_dir() else [path]
        if not files:
            raise no_spectra(path)
        named = {file.relative_to(root).as_posix(): file for file in files}
        found, strays = sources_among(named, Path(scratch.name))
        sources += found
        item += [number] * len(found)
        findings += stray_runs(strays)
    findings += check_one_mode(sources, None)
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
