"""A result as the files of an output folder, and back."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ConfigDict, TypeAdapter

from msclassify.config.file import load_config
from msclassify.errors import InputError
from msclassify.io.elements import read_element, write_element
from msclassify.io.h5ad import read_h5ad
from msclassify.io.hdf5 import check_stamp, open_hdf5, stamp
from msclassify.io.hdf5_writing import create_hdf5
from msclassify.io.spreadsheet import read_csv, write_csv
from msclassify.record import is_storable
from msclassify.results.model import Model
from msclassify.results.plots import Plots
from msclassify.results.result import Discovered, DiscoveryResult, EvaluationResult, Illustrator
from msclassify.results.summary import DiscoverySummary, EvaluationSummary, checked, completed
from msclassify.store.model import read_model

FORMAT, VERSION = "msclassify-results", 1
#: The files of an evaluation and of a discovery, besides the report and the stores.
EVALUATION_FILES = ("results.json", "results.h5", "predictions.csv")
DISCOVERY_FILES = (
    *EVALUATION_FILES,
    "panel.csv",
    "statistics.csv",
    "config.toml",
    "model.h5",
    "profile_model.h5",
)
_TEXT_COLUMNS = ("sample", "class", "prediction", "status", "set", "feature", "compared")


def write_result(folder: Path, result: DiscoveryResult | EvaluationResult) -> None:
    """Write all but the report and the stores into a folder that is being staged."""
    save_summary(folder, result.summary)
    write_csv(folder / "predictions.csv", result.predictions)
    with create_hdf5(folder / "results.h5") as file:
        stamp(file, FORMAT, VERSION)
        write_element(file, "plots", asdict(result.plots))
        if isinstance(result, DiscoveryResult):
            write_element(file, "held_out", result.held_out)
    if isinstance(result, DiscoveryResult):
        write_csv(folder / "panel.csv", result.panel)
        write_csv(folder / "statistics.csv", result.statistics)
        (folder / "config.toml").write_text(result.config.as_toml(), encoding="utf-8")
        if is_storable(result.model.frozen):
            result.model.save(folder / "model.h5")
        if result.profile is not None:
            result.profile_model.save(folder / "profile_model.h5")


def save_summary(folder: Path, summary: Mapping[str, Any]) -> None:
    """Write results.json."""
    text = json.dumps(summary, indent=1, ensure_ascii=False)
    (folder / "results.json").write_text(text + "\n", encoding="utf-8")


@contextmanager
def saved_summary(folder: Path) -> Iterator[Any]:
    """Yield the content of results.json. If the block finds fault with it, the file is blamed."""
    if not (path := folder / "results.json").is_file():
        raise InputError(
            f"{folder} holds no results.json; give the output of discover, evaluate or explore"
        )
    try:
        yield json.loads(path.read_text(encoding="utf-8"))
    except (ValueError, TypeError, KeyError) as error:
        cause = " ".join(str(error).splitlines()[:3])
        raise InputError(
            f"{path} is damaged, or is from a newer msclassify ({cause}); copy it again, or upgrade"
        ) from error


def read_result(folder: Path, illustrator: Illustrator) -> DiscoveryResult | EvaluationResult:
    """The inverse of ``write_result``."""
    with saved_summary(folder) as known:
        if "verdict" not in known:
            evaluation = checked(EvaluationSummary, completed(known))
        else:
            summary = checked(DiscoverySummary, completed(known))
    predictions, (plots, held_out) = (
        _table(folder / "predictions.csv"),
        _details(folder / "results.h5"),
    )
    if "verdict" not in known:
        return EvaluationResult(evaluation, predictions, plots, illustrator)
    found = Discovered(
        _table(folder / "panel.csv"),
        _table(folder / "statistics.csv"),
        read_h5ad(folder / "features.h5ad"),
        load_config(summary["provenance"]["settings"]),
        _model(folder / "model.h5"),
        _model(folder / "profile_model.h5"),
        held_out,
    )
    return DiscoveryResult(summary, predictions, plots, illustrator, found)


def _model(path: Path) -> Model | None:
    return Model(read_model(path)) if path.exists() else None


def _table(path: Path) -> pd.DataFrame:
    return read_csv(path, _TEXT_COLUMNS)


def _details(path: Path) -> tuple[Plots, pd.DataFrame | None]:
    if not path.exists():
        return Plots(), None
    with open_hdf5(path) as file:
        check_stamp(file, FORMAT, VERSION)
        reader = TypeAdapter(tuple[Plots], config=ConfigDict(arbitrary_types_allowed=True))
        (plots,) = reader.validate_python([read_element(file["plots"])])
        held_out = (
            read_element(file["held_out"]).reset_index(drop=True) if "held_out" in file else None
        )
    return plots, held_out
