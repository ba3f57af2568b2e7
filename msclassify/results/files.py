"""results.json and results.h5 of an output folder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from types import GenericAlias
from typing import Any, TypeVar

import pandas as pd
from pydantic import ConfigDict, TypeAdapter

from msclassify.errors import InputError
from msclassify.io.elements import read_element, write_element
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.results.plots import Plots

P = TypeVar("P")
FORMAT, VERSION = "msclassify-results", 1
#: Before 0.3.0, results.json had no ``kind``. Each had one of these keys, or else is evaluate's.
_KIND_BY_KEY = {"verdict": "discover", "labels": "labels", "structure": "explore"}


def save_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    """Write results.json."""
    text = json.dumps(summary, indent=1, ensure_ascii=False)
    (folder / "results.json").write_text(text + "\n", encoding="utf-8")


@contextmanager
def saved_summary(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the content of results.json. If the block finds fault with it, the file is blamed."""
    if not (path := folder / "results.json").is_file():
        raise InputError(
            f"{folder} holds no results.json",
            "give the output of discover, evaluate, explore or compare",
            file=folder,
        )
    try:
        saved = json.loads(path.read_text(encoding="utf-8"))
        kind = next((kind for key, kind in _KIND_BY_KEY.items() if key in saved), "evaluate")
        yield {"kind": kind} | saved
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = " ".join(str(error).splitlines()[:3])
        raise InputError(
            f"{path} is damaged, or is not from msclassify, or is from a newer one ({cause})",
            "copy it again, or upgrade",
            file=path,
        ) from error


def save_plots(folder: Path, plots: Plots, held_out: pd.DataFrame | None) -> None:
    """Write results.h5."""
    with create_hdf5(folder / "results.h5") as file:
        stamp(file, FORMAT, VERSION)
        write_element(file, "plots", asdict(plots))
        if held_out is not None:
            write_element(file, "held_out", held_out)


def as_plots(kind: type[P], fields: Mapping[str, Any]) -> P:
    """A dataclass of arrays and frames, from the dictionary that results.h5 holds."""
    # pydantic takes no settings for a bare dataclass, but it does for a tuple of one.
    wrapped: Any = GenericAlias(tuple, (kind,))
    reader = TypeAdapter[tuple[P]](wrapped, config=ConfigDict(arbitrary_types_allowed=True))
    return reader.validate_python([fields])[0]


def saved_plots(folder: Path) -> tuple[Plots, pd.DataFrame | None]:
    """The inverse of ``save_plots``. A folder of 0.1.0 has no such file."""
    if not (path := folder / "results.h5").exists():
        return Plots(), None
    with open_hdf5(path) as file:
        check_stamp(file, FORMAT, VERSION)
        plots = as_plots(Plots, read_element(file["plots"]))
        held_out = (
            read_element(file["held_out"]).reset_index(drop=True) if "held_out" in file else None
        )
    return plots, held_out
