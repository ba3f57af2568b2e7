"""The result of ``discover`` as the files of an output folder, and back."""

from pathlib import Path
from typing import Any

from msclassify.analyses.discover.result import Discovered, DiscoveryResult
from msclassify.analyses.discover.summary import DiscoverySummary
from msclassify.analyses.predict.model import Model
from msclassify.analyses.scoring.result import SCORED_FILES, read_rows, write_scored
from msclassify.config.file import load_config
from msclassify.io.h5ad import read_h5ad
from msclassify.io.spreadsheet import write_csv
from msclassify.record import is_storable
from msclassify.results.files import saved_plots, saved_summary
from msclassify.results.summary import checked, with_later_keys
from msclassify.store.model import read_model

#: Besides the report and the stores.
DISCOVERY_FILES = (
    *SCORED_FILES,
    "held_out.csv",
    "panel.csv",
    "statistics.csv",
    "config.toml",
    "model.h5",
    "profile_model.h5",
)


def write_discovery(folder: Path, result: DiscoveryResult) -> None:
    """Write ``DISCOVERY_FILES`` into a folder that is being staged."""
    write_scored(folder, result, result.held_out)
    write_csv(folder / "held_out.csv", result.held_out)
    write_csv(folder / "panel.csv", result.panel)
    write_csv(folder / "statistics.csv", result.statistics)
    (folder / "config.toml").write_text(result.config.as_toml(), encoding="utf-8")
    if is_storable(result.model.frozen):
        result.model.save(folder / "model.h5")
    if result.profile is not None:
        result.profile_model.save(folder / "profile_model.h5")


def read_discovery(folder: Path) -> DiscoveryResult:
    """The inverse of ``write_discovery``."""
    summary = read_summary(folder)
    predictions, (plots, held_out) = read_rows(folder / "predictions.csv"), saved_plots(folder)
    found = Discovered(
        read_rows(folder / "panel.csv"),
        read_rows(folder / "statistics.csv"),
        read_h5ad(folder / "features.h5ad"),
        load_config(summary["provenance"]["settings"]),
        _model(folder / "model.h5"),
        _model(folder / "profile_model.h5"),
        held_out,
    )
    return DiscoveryResult(summary, predictions, plots, found)


def read_summary(folder: Path) -> DiscoverySummary:
    """Its results.json alone."""
    with saved_summary(folder) as known:
        return checked(DiscoverySummary, _of_any_release(known))


def _of_any_release(saved: dict[str, Any]) -> dict[str, Any]:
    later: dict[str, Any] = dict.fromkeys(["profile", "candidates", "confirmation"])
    later |= {"steps": [], "ratios": [], "without_look_alikes": None}
    test: Any = saved["test"] and {"same_subjects": list[str]()} | with_later_keys(saved["test"])
    return later | with_later_keys(saved) | {"test": test}


def _model(path: Path) -> Model | None:
    return Model(read_model(path)) if path.exists() else None
