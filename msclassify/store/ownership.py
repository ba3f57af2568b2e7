"""Which files msclassify wrote, and which a command reads. Only the first may be replaced."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msclassify.errors import InputError
from msclassify.io.atomic import replacing
from msclassify.io.hdf5 import format_of
from msclassify.store.spectra import SpectraStore

#: What is read when an output folder is given as input.
STORES = ("spectra.h5", "features.h5ad", "model.h5")


def digest(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def stamp_of(path: Path) -> str:
    """The format of an HDF5 file of ours. Any other file gives ""."""
    try:
        found = format_of(path)
    except InputError:
        return ""
    return found if found.startswith("msclassify") else ""


def mark(path: Path) -> str:
    """What a file is known by. A store can be huge and nobody edits it, so its size will do."""
    return f"{path.stat().st_size} bytes" if path.suffix == ".h5" else digest(path)


def write_listing(path: Path, marks: Mapping[str, str]) -> None:
    """List files, by their paths from the folder."""
    with replacing(path) as partial:
        partial.write_text(json.dumps(marks, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def read_listing(path: Path) -> dict[str, str]:
    """The inverse of ``write_listing``. One that cannot be read vouches for nothing."""
    try:
        marks = dict(json.loads(path.read_bytes()))
        return {n: m for n, m in marks.items() if not Path(n).anchor and ".." not in Path(n).parts}
    except (OSError, ValueError, TypeError):
        return {}


def unchanged(folder: Path, marks: Mapping[str, str]) -> dict[str, str]:
    """The listed files that are still as msclassify wrote them."""
    return {
        name: known
        for name, known in marks.items()
        if (path := folder / name).is_file()
        and (mark(path) == known or (path.suffix == ".h5" and stamp_of(path)))
    }


class Inputs:
    """The files among a command's arguments. ``in`` knows them under any name, links included."""

    def __init__(self, arguments: Iterable[object]) -> None:
        items = [i for a in arguments for i in (a if isinstance(a, list | tuple) else [a])]
        paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
        stores = (getattr(item, "store", None) for item in items)  # of a dataset that is open
        paths += [store.path for store in stores if isinstance(store, SpectraStore)]
        files = [file for path in paths for file in (path, *(path / name for name in STORES))]
        self._files = {_identity(file) for file in files} - {None}

    def __contains__(self, path: Path) -> bool:
        return _identity(path) in self._files


def _identity(path: Path) -> tuple[int, int] | Path | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    # Some network drives give every file the number 0.
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def input_error(path: Path) -> InputError:
    """For an output that the command also reads."""
    return InputError(
        f"{path} is the input itself, which is never replaced",
        "choose another output",
        file=path,
        option="out",
    )


def foreign_error(path: Path) -> InputError:
    """For an output whose name somebody else's file has."""
    return InputError(
        f"{path} was not written by msclassify as this output, or has been changed since",
        "move or delete it, as not even --force replaces it, or choose another output",
        file=path,
        option="out",
    )


def force_error(path: Path) -> InputError:
    """For an earlier result."""
    return InputError(
        f"{path} exists already", "choose another output, or add --force", file=path, option="force"
    )
