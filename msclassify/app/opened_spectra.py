"""The spectra of an output folder, with what has been read of them kept for the next look."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify.analyses.quality.views import principal_view, viewed
from msclassify.app.command import Command
from msclassify.app.confinement import check_input
from msclassify.app.runs import all_runs
from msclassify.app.workspace import STATE, Workspace
from msclassify.arrays import Floats, Ints
from msclassify.config.discovery import Discovery
from msclassify.dataset.browsing import Browser, Mean, Trace
from msclassify.dataset.measurements import BOOKKEEPING, CONTENT
from msclassify.dataset.opening import read_feature_store, store_in
from msclassify.errors import InputError
from msclassify.io.origins import ORIGINS
from msclassify.io.study.modes import split_modes
from msclassify.spectrum import Spectrum

MOST_GROUPS = 24
MOST_SHOWN = 12
EVERYTHING = "(all together)"
_NOT_GROUPS = ("file", "spectrum", "sample", "spot", "acquired", *BOOKKEEPING)


@dataclass(frozen=True, eq=False)
class Principal:
    """The samples on their first two principal axes."""

    samples: list[str]
    points: Floats
    axis_names: list[str]


class OpenedSpectra:
    """``folder`` holds a spectra.h5."""

    def __init__(self, workspace: Workspace, folder: str) -> None:
        self.workspace, self.folder = workspace, folder
        self.browser = Browser(workspace.path(folder, "spectra.h5"))
        self.table = self.browser.measurements
        self.trace: Callable[[int], Trace] = lru_cache(MOST_SHOWN + MOST_GROUPS)(self.browser.trace)
        self.means: Callable[[str, tuple[str, ...]], dict[str, Mean]] = lru_cache(8)(self._means)
        self.stages: Callable[[int], dict[str, Spectrum]] = lru_cache(4)(self._stages)

    @cached_property
    def groupings(self) -> list[str]:
        """The classes, and then the other columns that put the spectra in groups."""
        names = [name for name in self.table if name not in _NOT_GROUPS and self.table[name].any()]
        most = max(MOST_GROUPS, len(self.table) // 2)
        others = [n for n in names if n != "class" and self.table[n].nunique() <= most]
        return [*["class"] * ("class" in names), *others, EVERYTHING]

    def labels(self, column: str) -> pd.Series:
        """Each spectrum's group."""
        if column not in self.table:
            return pd.Series("all spectra", self.table.index)
        return self.table[column].replace("", f"no {column}")

    def groups(self, column: str) -> dict[str, Ints]:
        """The usable rows of each group, by name."""
        labels = self.labels(column)[self.browser.usable]
        rows = labels.groupby(labels).groups
        return {name: rows[name].to_numpy() for name in in_order(rows)}

    def rows_of(self, sample: str) -> list[int]:
        """A sample's spectra."""
        return [int(row) for row in np.flatnonzero(self.table["sample"] == sample)]

    def name(self, row: int) -> str:
        """The sample, and which of its spectra this is."""
        return str(self._names.iloc[row])

    def matching(self, text: str) -> Ints:
        """The rows that have all of these words somewhere. "S1 · 2" is one word."""
        found = np.ones(len(self.table), dtype=bool)
        for word in re.findall(r"\S+(?: · \d+)?", " ".join(text.casefold().split())):
            found &= self._searched.str.contains(word, regex=False).to_numpy()
        return np.flatnonzero(found)

    @cached_property
    def principal(self) -> Principal | None:
        """None with too few samples."""
        table = read_feature_store(self.workspace.path(self.folder, "features.h5ad"))
        if len(table.X) < 3:
            return None
        return Principal(list(table.samples.index), *principal_view(viewed(table.X)))

    @cached_property
    def _names(self) -> pd.Series:
        samples = self.table["sample"]
        number = (samples.groupby(samples).cumcount() + 1).astype(str)
        return samples.mask(samples.duplicated(keep=False), samples + " · " + number)

    @cached_property
    def _searched(self) -> pd.Series:
        others = self.table.drop(columns=["sample", "acquired", CONTENT, ORIGINS])
        flag = pd.Series(np.where(self.browser.usable, "", "excluded"), self.table.index)
        return self._names.str.cat(others.assign(_=flag), sep="\n").str.casefold()

    def _means(self, column: str, names: tuple[str, ...]) -> dict[str, Mean]:
        groups = self.groups(column)
        return dict(zip(names, self.browser.means([groups[name] for name in names]), strict=True))

    def _stages(self, row: int) -> dict[str, Spectrum]:
        workspace, command = self.workspace, made_by(self.workspace, self.folder)
        input = None if command is None else split_modes(workspace.path(command.input))[0]
        if input is None or store_in(input) is not None:
            raise InputError("the raw files are not known here", "open their folder as a study")

        def allow(path: Path) -> None:
            if not workspace.holds(path):
                raise workspace.outside(self.table["file"].iloc[row])
            workspace.refuse_links_out(path.parent, deep=False)
            if path == input:
                check_input(workspace, workspace.name(path), None)

        return self.browser.stages(row, input, workspace.path(STATE), allow)


def in_order(groups: Iterable[str]) -> list[str]:
    """As the report has them, so that a class has one colour everywhere."""
    names = sorted(set(groups), key=lambda name: (re.sub(r"\d+$", "", name), len(name), name))
    if len(names) == 2:
        from msclassify.design.classes import read_labels  # The app starts without scikit-learn.

        with suppress(InputError):
            sheet = pd.DataFrame({"sample": names, "class": names}, dtype=object)
            if set(classes := read_labels(sheet, Discovery()).classes) == set(names):
                return list(classes)
    return names


def made_by(workspace: Workspace, out: str) -> Command | None:
    """The command that last wrote a folder or file, if it was run from the app."""
    for run in all_runs(workspace):
        for command in run.job.commands:
            if command.out == out and (ending := run.ending) and ending.state == "done":
                return command
    return None


def spectra_of(workspace: Workspace, folder: str) -> OpenedSpectra | None:
    """None if the folder holds no spectra."""
    if not (path := workspace.path(folder, "spectra.h5")).is_file():
        return None
    return _kept(workspace, folder, path.stat().st_mtime_ns)


@lru_cache(4)
def _kept(workspace: Workspace, folder: str, _changed: int) -> OpenedSpectra:
    return OpenedSpectra(workspace, folder)
