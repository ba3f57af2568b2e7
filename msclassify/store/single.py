"""An output that is one file."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msclassify.errors import InputError
from msclassify.store import ownership

#: A line for each file in its folder whose content cannot show that msclassify wrote it.
_WRITTEN = ".msclassify-written"


@contextmanager
def guarding(
    out: str | os.PathLike[str] | None,
    force: bool,
    inputs: Iterable[object] = (),
    kind: str | Callable[[Path], bool] | None = None,
) -> Iterator[None]:
    """Wrap the work that writes ``out``, and stop before it if that file may not be replaced.

    ``inputs`` are the command's arguments, of any type. ``kind`` tells an earlier output of the
    same kind: the format that it is stamped with, or a test. With no ``kind``, the file's digest
    is noted in its folder.
    """
    if out is None:
        yield
        return
    path = Path(out)
    if path.is_dir():
        raise InputError(f"{path} is a folder", "the output must be a file", file=path)
    if path in ownership.Inputs(inputs):
        raise ownership.input_error(path)
    # An empty file, as mktemp leaves one, has nothing to lose.
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _is(path, kind))):
        raise ownership.foreign_error(path)
    if path.exists() and not force:
        raise ownership.force_error(path)
    yield
    if kind is None:
        # Appending is safe beside other runs. Without the note, the file only cannot be replaced.
        with suppress(OSError), path.with_name(_WRITTEN).open("ab") as notes:
            notes.write(_note(path) + b"\n")


def _is(path: Path, kind: str | Callable[[Path], bool] | None) -> bool:
    if kind is None:
        notes = path.with_name(_WRITTEN)
        return notes.is_file() and _note(path) in notes.read_bytes().splitlines()
    return ownership.stamp_of(path) == kind if isinstance(kind, str) else kind(path)


def _note(path: Path) -> bytes:
    return json.dumps([path.name, ownership.digest(path)]).encode()
