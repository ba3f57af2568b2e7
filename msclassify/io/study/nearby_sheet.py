"""Whether a sheet that nobody asked for describes these very files, and not others of their names.

A row whose path leads from the sheet to a file is about that file. One that gives another folder
is not. A bare name in a sheet outside the study could be either, and needs a second clue.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from msclassify.io.sheet import are_places
from msclassify.io.spectra.folder import candidates
from msclassify.io.spectra.registry import stem
from msclassify.io.study.file_index import folded

_ABSOLUTE = re.compile(r"[\\/~]|[A-Za-z]:")


def may_mean(sheet_folder: Path, root: Path, name: str, file: str) -> bool:
    """Whether the folders that ``name`` gives, if any, are those of a ``file`` below ``root``."""
    if _ABSOLUTE.match(name):  # It is from another computer, where only the study was the same.
        return leads_to(sheet_folder, root, name)
    return _within(_parts(name), _parts(str(root / file)))


def leads_to(sheet_folder: Path, root: Path, name: str) -> bool:
    """Whether ``name`` has the folders that lie between the sheet and ``root``."""
    return _within(_parts(str(root.relative_to(sheet_folder))), _parts(name))


def second_clue_lacking(
    names: Sequence[str], spare: int, root: Path, files: Collection[str]
) -> str:
    """Why bare ``names`` may not be those of these ``files``, or "". ``spare`` rows name none."""
    if spare:
        return "it also names others"
    if are_places([stem(_parts(name)[-1]) for name in names]):
        return "such names recur on every plate"
    own = {Path(file).name for file in files} - {"fid"}
    beside = (path for path in root.parent.iterdir() if path.is_dir() and path != root)
    twin = next((p for p in beside if own & {Path(file).name for file in candidates(p)}), None)
    return f"{twin.name} has files of the same names" if twin else ""


def _parts(path: str) -> tuple[str, ...]:
    parts = (part.strip() for part in re.split(r"[\\/]", path))
    return folded(part for part in parts if part not in ("", ".", ".."))


def _within(inner: tuple[str, ...], outer: tuple[str, ...]) -> bool:
    """As a run of whole parts, whatever their suffixes."""
    inner, outer = (tuple(map(stem, each)) for each in (inner, outer))
    return any(outer[at : at + len(inner)] == inner for at in range(len(outer) + 1))
