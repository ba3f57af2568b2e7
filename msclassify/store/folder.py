"""An output folder whose results appear together, and only when all are whole."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msclassify.errors import InputError
from msclassify.io.atomic import refuse_to_replace

#: Every file that a command may leave in an output folder.
RESULTS = (
    "spectra.h5",
    "features.h5ad",
    "model.h5",
    "panel.csv",
    "predictions.csv",
    "statistics.csv",
    "config.toml",
    "results.json",
    "results.h5",
    "report.html",
    "report_figures",
)
_UNFINISHED = ".unfinished"


@contextmanager
def staging(out: Path | None, force: bool, keep: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a folder to write results in. On success they take the place of those in ``out``.

    Earlier results go even if nothing replaces them, so that a folder never mixes two runs. Those
    in ``keep`` are the run's own input, and stay. After a failure the subfolder ``resume`` is left
    for the next attempt. With no ``out``, the folder is temporary.
    """
    if out is None:
        with TemporaryDirectory(prefix="msclassify-") as scratch:
            yield Path(scratch)
        return
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; the output must be a folder")
    stage, kept = out / _UNFINISHED, {path.resolve() for path in keep}
    earlier = [out / name for name in RESULTS if (out / name).resolve() not in kept]
    # Left only by a run that died between its renames, after it had been allowed to replace.
    publishing = stage / "publishing"
    refuse_to_replace(earlier, force or publishing.exists())
    made = not out.exists()
    stage.mkdir(parents=True, exist_ok=True)
    _remove(stage / name for name in RESULTS)
    try:
        yield stage
    except BaseException:
        _remove(stage / name for name in RESULTS)
        for folder in (stage, out) if made else (stage,):
            if not any(folder.iterdir()):
                folder.rmdir()
        raise
    publishing.touch()
    _remove(path for path in earlier if path.is_dir() or not (stage / path.name).exists())
    for name in RESULTS:
        if (stage / name).exists():
            (stage / name).replace(out / name)
    shutil.rmtree(stage)


def own_stores(input: object, out: Path | None) -> list[Path]:
    """The output folder's feature store stays if it is the input, and so do its spectra."""
    if out is None or not isinstance(input, str | os.PathLike):
        return []
    stores = [out / "features.h5ad", out / "spectra.h5"]
    return stores if Path(input).resolve() == stores[0].resolve() else []


def _remove(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
