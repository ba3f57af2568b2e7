"""Which files of a folder are spectra."""

import os
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io import archive, other_formats
from msclassify.io.spectra import hdf5
from msclassify.io.spectra.acquisitions import is_fragments
from msclassify.io.spectra.long import long_table_in
from msclassify.io.spectra.mass_lists import peak_list_titles
from msclassify.io.spectra.registry import (
    BRUKER,
    FORMATS,
    HDF5,
    SUFFIXES,
    TEXT,
    WORKBOOK,
    format_of,
)
from msclassify.io.spectra.text_layout import find_layout, first_lines
from msclassify.io.text import suffix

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
_CLUTTER = (".", "~$", "__MACOSX", "$RECYCLE.BIN", "System Volume Information")
_ENDINGS = (*SUFFIXES, *(f"{ending}.gz" for ending in SUFFIXES), *archive.SUFFIXES)
_PEAK_LISTS = {ending for format in FORMATS if format.peak_lists for ending in format.suffixes}
_MOST_LOOKED_AT = 2000


def candidates(root: Path) -> list[str]:
    """The files under ``root`` that by their names may be spectra, as sorted relative paths."""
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
                if name.lower().endswith(_ENDINGS) and (member.is_file() or member.is_symlink()):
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
    root: Path, files: list[str], certain: Iterable[str] = ()
) -> tuple[list[str], list[str]]:
    """The spectra, and the notes, sheets and results that lie among them.

    A damaged file counts as a spectrum if others of its suffix are, here or among the ``certain``
    ones, so that it is reported. Workbooks, MGF and MSP count only where there is nothing else.
    """
    certain = list(certain)
    verdicts = {f: is_spectrum(root / f) for f in files if not _peak_lists(f)}
    if not any(verdicts.values()) and all(map(_peak_lists, certain)):
        verdicts |= {f: is_spectrum(root / f) for f in files if _peak_lists(f)}
    usual = {suffix(Path(file)) for file, verdict in verdicts.items() if verdict}
    if None in verdicts.values():
        usual |= {suffix(Path(file)) for file in certain}
    kept = {f for f, v in verdicts.items() if v or (v is None and suffix(Path(f)) in usual)}
    return [f for f in files if f in kept], [f for f in files if f not in kept]


def no_spectra(input: Path, root: Path | None = None) -> InputError:
    """The error for a folder or archive without spectra. It names a format that is not read."""
    root = root or input
    near = chain([root], islice(root.rglob("*"), _MOST_LOOKED_AT))
    notes = (".pdf", ".doc", ".docx")
    advice = next(
        filter(None, (other_formats.advice(p) for p in near if suffix(p) not in notes)), ""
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


def _peak_lists(file: str) -> bool:
    return suffix(Path(file)) in _PEAK_LISTS


def is_spectrum(path: Path) -> bool | None:
    """None where the file is too damaged to tell."""
    if archive.is_archive(path):
        return True
    try:
        if (format := format_of(path)) is HDF5:
            return hdf5.holds_spectra(path)
        if format is BRUKER:
            return not is_fragments(path)
        if format is WORKBOOK:
            lists = len(peak_list_titles(path))
            return lists > 1 or (lists == 1 and not long_table_in(path))
        if format is not TEXT:
            return format is not None
        lines = [line for line in first_lines(path) if line.strip()]
        if long_table_in(path, lines):  # A study's peaks in one file, made from the spectra.
            return False
    except InputError:
        return None
    if find_layout(lines) is not None:
        return True
    if not lines or not all(line.replace("\t", " ").isprintable() for line in lines):
        return None
    is_table = len(lines) > 1 and any(all(d in line for line in lines) for d in ",;\t")
    is_prose = suffix(path) not in (".csv", ".tsv")
    names_mz = lines[0].lower().lstrip('"').startswith(("m/z", "mz", "mass"))
    return None if names_mz or not (is_table or is_prose) else False
