"""The work of ``discover``, for one label or for several that share their measurements."""

import re
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from msclassify import progress
from msclassify import report as reporting
from msclassify.analyses.discover.assembly import discovery_result
from msclassify.analyses.discover.candidates import NO_MASSES, Search
from msclassify.analyses.discover.demotion import demoted, is_demoted
from msclassify.analyses.discover.files import read_discovery, read_summary, write_discovery
from msclassify.analyses.discover.page import discovery_page, labels_page
from msclassify.analyses.discover.result import DiscoveryResult
from msclassify.analyses.discover.setup import Setup, screen, set_up
from msclassify.analyses.discover.several_labels import (
    LabelRow,
    LabelsResult,
    LabelsSummary,
    Skipped,
    allow_for_number,
    label_row,
    loader,
    more_permutations,
    write_summary,
)
from msclassify.analyses.discover.validated import ValidatedStudy
from msclassify.arrays import Mask
from msclassify.config.file import Config
from msclassify.dataset import Columns, Dataset, Input, Request, open_for
from msclassify.design.classes import check_merged
from msclassify.design.where import selected, where, where_columns
from msclassify.errors import InputError, UnusableLabel
from msclassify.io.h5ad import write_h5ad
from msclassify.io.sheet import Samples, column
from msclassify.parallel import Workers
from msclassify.provenance import made_now
from msclassify.results.files import saved_plots
from msclassify.results.summary import as_json_data
from msclassify.validation.methods import Method

# Names that the output folder uses itself, and those that Windows forbids.
_TAKEN = re.compile(r"resume|report_figures|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Steps:
    """Results are staged in ``stage`` for ``folder``, if there is one; so are the ``stores``."""

    config: Config
    method: Method | None
    candidates: Search | None
    workers: Workers
    stage: Path
    folder: Path | None
    report: bool
    stores: bool

    def open(
        self, input: Input, samples: Samples | None, labels: Sequence[str], columns: Columns | None
    ) -> Dataset:
        """The rows of ``--where``, processed once for all ``labels``."""
        settings = self.config.discover
        request = Request(
            self.stage,
            self.workers,
            self.config.preprocessing,
            lambda sheet: self._screen(sheet, labels),
            self.folder and self.folder / "spectra.h5",
            annotations=[*settings.columns, *labels, *where_columns(settings.where)],
            orientation=settings.orientation,
            columns=columns,
        )
        data = where(open_for(input, samples, request), settings.where)
        self._screen(data.sheet, labels)  # So that no label fails after hours spent on others.
        if self.candidates is not None and not data.has_masses:
            raise InputError(*NO_MASSES)
        return data

    def one(self, data: Dataset) -> DiscoveryResult:
        """For the label of the settings."""
        study, result = self._run(set_up(data, self.config, self.method))
        if self.folder is None:
            return result
        with ExitStack() as meanwhile:
            if self.report:
                shown = discovery_page(result.summary), result.plots
                meanwhile.enter_context(reporting.writing(self.stage, *shown, self.workers))
            write_discovery(self.stage, result)
            if self.stores:
                study.setup.data.write(self.stage, study.store)
        return result

    def several(self, data: Dataset, labels: Sequence[str], may_permute_more: bool) -> LabelsResult:
        """Each label as it would be alone, in a subfolder, and their summary."""
        folders, kept = folder_names(labels), dict[str, DiscoveryResult]()

        def run_label(label: str, **changes: int) -> LabelRow:
            progress.note(f"Label {label}")
            setup = set_up(data, self._config(label, **changes), self.method)
            study, result = self._run(setup, len(labels))
            if self.folder is None:
                kept[label] = result
            else:
                (place := self.stage / folders[label]).mkdir()
                write_discovery(place, result)
                write_h5ad(place / "features.h5ad", result.table)
                if self.stores and not (self.stage / "features.h5ad").exists():
                    data.write(self.stage, study.store)
            return label_row(result.summary, folders[label])

        rows, skipped = dict[str, LabelRow](), list[Skipped]()
        for label in labels:
            try:
                rows[label] = run_label(label)
            except UnusableLabel as error:
                skipped.append(Skipped(label=label, reason=str(error)))
        if not rows:
            raise _none_usable(skipped[0]["label"], skipped[0]["reason"])
        allow_for_number(list(rows.values()))
        if may_permute_more:
            done = self.config.discover.permutations
            for label, enough in more_permutations(list(rows.values()), done).items():
                shutil.rmtree(self.stage / folders[label], ignore_errors=True)
                rows[label] = run_label(label, permutations=enough)
            allow_for_number(list(rows.values()))
        for label, row in rows.items():
            if is_demoted(row) and self.folder is None:
                kept[label] = demoted(kept[label], row, len(rows))
            elif is_demoted(row):
                place = self.stage / row["folder"]
                write_discovery(place, demoted(read_discovery(place), row, len(rows)))
        provenance = as_json_data(made_now(self.config.as_dict()))
        provenance["settings"]["discover"]["label"] = list(labels)
        summary = LabelsSummary(
            kind="labels", labels=list(rows.values()), skipped=skipped, provenance=provenance
        )
        if self.folder is None:
            return LabelsResult(summary, lambda row: kept[row["label"]])
        result = LabelsResult(summary, loader(self.folder))
        write_summary(self.stage, result)
        if self.report:
            places = [self.stage / row["folder"] for row in rows.values()]
            written = reporting.running(self.workers).map(_write_report, places)
            list(progress.track(written, "Writing the reports", len(places)))
            reporting.write(self.stage, labels_page(summary), None)
        return result

    def _run(self, setup: Setup, labels: int = 1) -> tuple[ValidatedStudy, DiscoveryResult]:
        study = ValidatedStudy.of(setup, self.workers)
        if self.folder is not None and self.report:
            reporting.prepare(self.workers)
        return study, discovery_result(study, self.candidates, labels)

    def _config(self, label: str, **changes: int) -> Config:
        return replace(
            self.config, discover=self.config.discover.updated({"label": label, **changes})
        )

    def _screen(self, sheet: pd.DataFrame, labels: Sequence[str]) -> Mask:
        chosen = np.array(selected(sheet, self.config.discover.where))
        part = sheet[chosen].reset_index(drop=True)
        _check_labels(part, labels, self.config.discover.merge)
        faults = []
        for label in labels:
            try:
                eligible = screen(self._config(label), self.method, part)
            except UnusableLabel as error:
                faults.append(error)
        if len(faults) == len(labels):
            raise _none_usable(labels[0], str(faults[0])) if labels[1:] else faults[0]
        chosen[chosen] = eligible
        return chosen


def _write_report(place: Path) -> None:
    reporting.write(place, discovery_page(read_summary(place)), saved_plots(place)[0])


def _check_labels(sheet: pd.DataFrame, labels: Sequence[str], merge: Sequence[str]) -> None:
    """A name that is mistyped must not pass for a label with too few subjects."""
    if list(labels) != ["class"] or "class" in sheet:
        check_merged(sheet, [column(sheet, label, "--label") for label in labels], merge)


def _none_usable(label: str, reason: str) -> InputError:
    return InputError(f"none of the labels can be used. For {label}: {reason}")


def folder_names(labels: Sequence[str]) -> dict[str, str]:
    """A subfolder for each, with a name that every file system takes and tells from the others."""
    names: dict[str, str] = {}
    for label in labels:
        name = re.sub(r"[^\w+-]+", "_", label).strip("_")[:_LONGEST_NAME] or "label"
        while _TAKEN.fullmatch(name) or name.casefold() in map(str.casefold, names.values()):
            name += "_"
        names[label] = name
    return names
