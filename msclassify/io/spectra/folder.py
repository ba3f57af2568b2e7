"""Which files of a folder are spectra."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from msclassify.errors import InputError
from msclassify.finding import Finding
from msclassify.io import archive, other_formats
from msclassify.io.sheet import is_sheet_name
from msclassify.io.spectra import bruker, hdf5, text
from msclassify.io.spectra.columns import StatedColumns, UnclearColumns
from msclassify.io.spectra.long import long_table_in
from msclassify.io.spectra.mass_lists import peak_list_titles
from msclassify.io.spectra.registry import (
    BRUKER,
    HDF5,
    SUFFIXES,
    TABLE_SUFFIXES,
    TEXT,
    WORKBOOK,
    Format,
    format_of,
    stem,
)
from msclassify.io.spectra.text_layout import find_layout, first_lines
from msclassify.io.text import suffix
from msclassify.phrases import listing

# An output folder may lie among the spectra.
_OURS = (
    "spectra.h5",
    "model.h5",
    "profile_model.h5",
    "results.h5",
    "markers.csv",
    "trends.csv",
    "contrasts.csv",
    "similarity.csv",
)
_CLUTTER = (
    ".",
    "~$",
    "__MACOSX",
    "$RECYCLE.BIN",
    "System Volume Information",
    "Thumbs.db",
    "desktop.ini",
)
_ENDINGS = (*SUFFIXES, *(f"{ending}.gz" for ending in SUFFIXES), *archive.SUFFIXES)
_MOST_LOOKED_AT = 2000
_MOST_NAMED = 30
#: These are read with a Biotyper's spectra.
_PARTS = re.compile(r"(?i)(.*/)?(info|runInfo\.json)")
_OF_SAMPLES = re.compile(r"(?i)(file|sample|patient|subject).?(name|id)?")
_NOTES, _TABLES = "notes or other text without m/z and intensity", "tables or sheets"


def candidates(root: Path) -> list[str]:
    """The files under ``root`` that may be spectra, as sorted relative paths."""
    return may_be_spectra(root, every_file(root))


def may_be_spectra(root: Path, files: list[str], columns: StatedColumns | None = None) -> list[str]:
    """Those with the name of a spectrum, and others with the content of one.

    A backup or side file, such as ``a.csv.bak`` or ``a.pks`` beside ``a.csv``, is not another one.
    """
    named = {f for f in files if f.lower().endswith(_ENDINGS) or f.rpartition("/")[2] == "fid"}
    taken = named | set(map(stem, named))
    return [
        file
        for file in files
        if file in named
        or (
            taken.isdisjoint((file.rstrip("~"), file.rpartition(".")[0]))
            and (format_of(root / file) is not None or (columns and not suffix(Path(file))))
        )
    ]


def every_file(root: Path) -> list[str]:
    """All but hidden ones and earlier results. A Bruker acquisition counts as its ``fid``."""
    found: list[str] = []

    def visit(folder: str, prefix: str, above: frozenset[str]) -> None:
        try:
            with os.scandir(folder) as listing:
                members = {m.name: m for m in listing if not m.name.startswith(_CLUTTER)}
        except OSError as error:
            raise InputError(f"{folder} cannot be read ({error.strerror})", file=folder) from error
        # An acquisition that has lost its fid is still listed, so that it is reported.
        if members.keys() & {"acqu", "acqus"} or ("fid" in members and members["fid"].is_file()):
            found.append(f"{prefix}fid")
            return
        for name, member in members.items():
            if name in _OURS and members.keys() & {"features.h5ad", "results.json"}:
                continue
            if not member.is_dir():
                # A broken link is listed, so that it is reported.
                if member.is_file() or (member.is_symlink() and not os.path.exists(member)):  # noqa: PTH110
                    found.append(prefix + name)
            elif not member.is_symlink():
                visit(member.path, f"{prefix}{name}/", above)
            else:
                target = os.path.realpath(member.path)
                if target not in above and not Path(folder).resolve().is_relative_to(target):
                    visit(member.path, f"{prefix}{name}/", above | {target})

    visit(str(root), "", frozenset())
    return sorted(found)


def separate(
    root: Path, files: list[str], certain: Iterable[str] = (), columns: StatedColumns | None = None
) -> tuple[list[str], dict[str, str]]:
    """The spectra among candidates, and what each of the others is.

    A damaged file counts as a spectrum if others of its suffix are, here or among the ``certain``
    ones, so that it is reported. Derived formats count only where there is nothing else.
    """
    certain, formats = list(certain), {file: format_of(root / file) for file in files}
    derived = {file for file, format in formats.items() if format and format.derived}
    verdicts = {f: _judged(root / f, formats[f], columns) for f in files if f not in derived}
    raw = (
        not (format and format.derived) for file in certain for format in [format_of(root / file)]
    )
    if derived and ((True, "") in verdicts.values() or any(raw)):
        verdicts |= dict.fromkeys(
            derived, (False, "workbooks, matrices or exported peak lists among other spectra")
        )
    else:
        verdicts |= {file: _judged(root / file, formats[file], columns) for file in derived}
    usual = {suffix(Path(file)) for file, (verdict, _) in verdicts.items() if verdict}
    if any(verdict is None for verdict, _ in verdicts.values()):
        usual |= {suffix(Path(file)) for file in certain}
    kept = {f for f, (v, _) in verdicts.items() if v or (v is None and suffix(Path(f)) in usual)}
    return [f for f in files if f in kept], {f: verdicts[f][1] for f in files if f not in kept}


def spectra_in(
    root: Path, columns: StatedColumns | None = None
) -> tuple[list[str], dict[str, str]]:
    """The spectra under a folder, and what each of its other files is."""
    files = every_file(root)
    possible = may_be_spectra(root, files, columns)
    spectra, others = separate(root, possible, columns=columns)
    return spectra, others | kinds_of(root, files, possible)


def kinds_of(root: Path, files: list[str], possible: list[str]) -> dict[str, str]:
    """What each file is that cannot be a spectrum, but for those that are read with one."""
    known = set(possible)
    stems = {stem(file) for file in possible}
    kinds = {}
    for file in (file for file in files if file not in known and not _PARTS.fullmatch(file)):
        if suffix(path := root / file) == ".ibd" and file[:-4] in stems:
            continue
        if kind := other_formats.kind_of(path):
            kinds[file] = f"files in a format that is not read ({kind})"
        elif suffix(path) in (*TABLE_SUFFIXES, ".cls"):
            kinds[file] = _TABLES
        elif format_of(path):
            kinds[file] = "copies or side files of spectra of the same name"
        else:
            kinds[file] = "files in no format of spectra"
    return kinds


def passed_over(kinds: Mapping[str, str]) -> list[Finding]:
    """A finding for each kind of file that was not read."""
    files = defaultdict(list)
    for file, kind in sorted(kinds.items()):
        files[kind].append(file)
    return [
        Finding(kind="ignored", message=f"Passed over as {kind}: {listing(own, _MOST_NAMED)}.")
        for kind, own in files.items()
    ]


def no_spectra(input: Path, root: Path | None = None) -> InputError:
    """The error for a folder or archive without spectra. It names a format that is not read."""
    root = root or input
    near = chain([root], islice(root.rglob("*"), _MOST_LOOKED_AT))
    notes = (".pdf", ".doc", ".docx")
    advice = next(
        filter(None, (other_formats.advice(p) for p in near if suffix(p) not in notes)), ""
    )
    if not advice and (unclear := _unclear_columns(root)):
        cause = f"{input} holds no spectra that are known as such: {unclear.cause}"
        return InputError(
            cause.replace(str(root), str(input)),
            f"{unclear.remedy}; for a table, give its file",
            option="columns",
        )
    return InputError(
        f"{input} holds no spectra in a format that msclassify reads"
        + (
            f": {advice.replace(str(root), str(input))}"
            if advice
            else " (Bruker flex, mzML, mzXML, imzML, Ciphergen XML, HDF5, MGF, MSP, or text or "
            "workbooks with m/z and intensity); for a table, give its file"
        )
    )


def _unclear_columns(root: Path) -> InputError | None:
    """What the reader of text says of the first file with columns of numbers."""
    for file in candidates(root)[:_MOST_NAMED]:
        if format_of(path := root / file) is TEXT and not is_sheet_name(path.name):
            with suppress(InputError):
                lines = first_lines(path)
                if find_layout(lines, anywhere=True) and isinstance(
                    error := text.without_points(path, lines), UnclearColumns
                ):
                    return error
    return None


def is_spectrum(path: Path) -> bool | None:
    """None where the file is too damaged to tell."""
    return _judged(path, format_of(path), None)[0]


def _judged(
    path: Path, format: Format | None, columns: StatedColumns | None
) -> tuple[bool | None, str]:
    """Whether it is a spectrum and, unless it is, what it is instead."""
    try:
        if archive.is_archive(path):
            kind = ""
        elif format is TEXT or (format is None and columns and suffix(path) != ".xml"):
            return _judged_text(path, columns)
        elif format is HDF5:
            kind = "" if hdf5.holds_spectra(path) else "HDF5 files without spectra"
        elif format is BRUKER:
            kind = "MS/MS spectra (LIFT)" if bruker.settings(path).get("ms_level") == 2 else ""
        elif format is WORKBOOK:
            lists = len(peak_list_titles(path))
            kind = "" if lists > 1 or (lists == 1 and not long_table_in(path)) else _TABLES
        else:
            kind = "" if format else "XML without spectra"
    except InputError as error:
        return None, f"unreadable ({error.cause.removeprefix(str(path)).lstrip(': ')})"
    return not kind, kind


def _judged_text(path: Path, columns: StatedColumns | None) -> tuple[bool | None, str]:
    if is_sheet_name(path.name):
        return False, _TABLES
    lines = [line for line in first_lines(path) if line.strip()]
    if not columns and long_table_in(path, lines):  # A study's peaks, made from the spectra.
        return False, _TABLES
    if find_layout(lines) is not None:
        return True, ""
    if columns and (layout := find_layout(lines, anywhere=True)):
        about_samples = any(map(_OF_SAMPLES.fullmatch, layout.header))
        if columns.among(layout.names, layout.width) and not about_samples:
            return True, ""
    if not lines or not all("".join(line.split()).isprintable() for line in lines):
        return None, "empty or not text"
    if len(lines) > 1 and any(all(d in line for line in lines) for d in ",;\t"):
        kind = _TABLES
    else:
        kind = _NOTES
    names_mz = lines[0].lower().lstrip('"').startswith(("m/z", "mz", "mass"))
    no_peaks = isinstance(text.without_points(path, lines), text.NoPeaks)
    damaged = names_mz or (kind == _NOTES and suffix(path) in (".csv", ".tsv"))
    return (True, "") if no_peaks else (None if damaged else False, kind)
