"""An output folder whose results appear together, and only when all are whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msclassify import progress
from msclassify.errors import InputError
from msclassify.io.atomic import move
from msclassify.scratch import Scratch
from msclassify.store import ownership
from msclassify.store.lock import sole_use
from msclassify.store.ownership import Inputs, mark, read_listing, unchanged, write_listing

_UNFINISHED, _RESUME = ".unfinished", "resume"
# The next list of files. It is left only by a run that died while moving them into place.
_PUBLISHING = ".publishing"
# Where the run's settings go if the folder's own were its input.
_SECOND_NAMES = {"config.toml": "config_used.toml"}
_LISTING = "msclassify_files.json"


def refuse_model_in(folder: Path | None) -> None:
    """For a job that makes no model: its files would replace those that describe one."""
    if folder and (folder / "model.h5").exists():
        raise InputError(
            f"{folder} holds a model", "choose another output folder", file=folder, option="out"
        )


@contextmanager
def staging(
    out: Path | None,
    force: bool,
    inputs: Iterable[object] = (),
    writes: Iterable[str] = (),
    listing: str = _LISTING,
) -> Iterator[Path]:
    """Yield a folder to write in. On success its files and subfolders move to ``out``.

    The earlier run's files go even if nothing replaces them, so that a folder never mixes two
    runs. Other files are never touched, nor are those that ``inputs`` name: the command's
    arguments, of any type. If one is in the way the run is refused, before any work for the names
    in ``writes``. Hidden names at the top are not published, and nor is the subfolder ``resume``,
    which is left for the next attempt after a failure. With no ``out``, the folder is temporary.
    ``listing`` is the name of the folder's list of the files that msclassify wrote.
    """
    if out is None:
        with Scratch() as scratch:
            yield Path(scratch)
        return
    stage, read = out / _UNFINISHED, Inputs(inputs)
    with sole_use(out):
        ours = _ours(out, listing)
        for name in writes:
            _check(out, _name_for(name, out, read), ours, read)
        earlier = [name for name in ours if out / name not in read]
        if earlier and not (force or (stage / _PUBLISHING).exists()):
            raise ownership.force_error(out / earlier[0])
        stage.mkdir(exist_ok=True)
        _clear(stage)
        try:
            yield stage
            _publish(stage, out, read, listing)
        except BaseException:
            with suppress(OSError):
                _clear(stage)
                stage.rmdir()
            raise
        shutil.rmtree(stage, ignore_errors=True)


def _ours(out: Path, listing: str) -> dict[str, str]:
    ours = unchanged(out, read_listing(out / listing))
    return ours | unchanged(out, read_listing(out / _UNFINISHED / _PUBLISHING))


def _name_for(name: str, out: Path, read: Inputs) -> str:
    return _SECOND_NAMES.get(name, name) if out / name in read else name


def _check(out: Path, name: str, ours: dict[str, str], read: Inputs) -> None:
    if (path := out / name) in read:
        raise ownership.input_error(path)
    if os.path.lexists(path) and name not in ours:
        raise ownership.foreign_error(path)
    for parent in Path(name).parents[:-1]:
        if (out / parent).is_file() and parent.as_posix() not in ours:
            raise ownership.foreign_error(out / parent)


def _publish(stage: Path, out: Path, read: Inputs, listing: str) -> None:
    # The folder is looked at again, since files may have been put there during the run.
    ours, staged, marks = _ours(out, listing), dict[str, Path](), dict[str, str]()
    for name, path in _staged(stage).items():
        if out / name in read and ownership.digest(out / name) == ownership.digest(path):
            marks |= {name: ours[name]} if name in ours else {}
            continue
        _check(out, target := _name_for(name, out, read), ours, read)
        staged[target], marks[target] = path, mark(path)
        if target != name:
            progress.note(f"{out / name} is left as it is; this run's is {target}")
    marks |= {name: known for name, known in ours.items() if out / name in read}
    if ours:
        write_listing(out / listing, ours)
    write_listing(stage / _PUBLISHING, marks)
    for name in ours.keys() - marks.keys():
        (out / name).unlink()
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (out / parent).rmdir()
    for name, path in staged.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        move(path, out / name)
    move(stage / _PUBLISHING, out / listing)


def _staged(stage: Path) -> dict[str, Path]:
    tops = [path for path in stage.iterdir() if path.name != _RESUME and path.name[0] != "."]
    files = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    # Spectra cost the most to make again, and scripts take results.json for the end of a run.
    files.sort(key=lambda path: (path.name == "results.json", path.name != "spectra.h5", path))
    return {path.relative_to(stage).as_posix(): path for path in files}


def _clear(stage: Path) -> None:
    for path in stage.iterdir():
        if path.name in (_RESUME, _PUBLISHING):
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
