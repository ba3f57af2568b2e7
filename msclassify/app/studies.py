"""The studies that were opened: where their files are, and what reading them gave."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tomli_w
from pydantic import BaseModel, ValidationError

from msclassify.app import runs
from msclassify.app.command import Command
from msclassify.app.confinement import check_input, sheet_of
from msclassify.app.runs import Job, Run
from msclassify.app.workspace import RESULTS, STATE, Outside, Workspace, name_after
from msclassify.config.file import load_config
from msclassify.dataset.opening import store_in
from msclassify.errors import InputError
from msclassify.io.spectra import matrix
from msclassify.io.study import holds_spectra
from msclassify.io.study.modes import split_modes
from msclassify.io.study.recognition import lists_files
from msclassify.io.study.table_folder import table_in

_STUDIES = f"{STATE}/studies"


class Record(BaseModel):
    """``samples`` is a sheet that was saved here, and ``run`` the latest reading."""

    input: str
    samples: str | None = None
    config: str | None = None
    is_table: bool = False
    demo: str | None = None
    run: str = ""
    readings: int = 0


@dataclass(frozen=True)
class Study:
    """Its ``name`` is that of its folder of results."""

    workspace: Workspace
    name: str
    record: Record

    @property
    def results(self) -> str:
        """Where its results go."""
        return f"{RESULTS}/{self.name}"

    @property
    def processed(self) -> str:
        """The output of ``process``."""
        return f"{self.results}/processed"

    @property
    def draft(self) -> str:
        """The output of ``sheet``."""
        return f"{_STUDIES}/{self.name}/draft-{self.record.readings}.csv"

    @property
    def edits(self) -> str:
        """The sheet's changes that are not saved yet."""
        return f"{_STUDIES}/{self.name}/edits.json"

    @property
    def folder(self) -> Path:
        """That from which the sheet's paths count."""
        path = split_modes(self.workspace.path(self.record.input))[0]
        return path if path.is_dir() else path.parent

    @property
    def sheet(self) -> Path | None:
        """The sample sheet in use."""
        return sheet_of(self.workspace, self.record.input, self.record.samples)

    @property
    def reading(self) -> Run:
        """The run that read it last."""
        return Run(self.workspace, self.record.run)

    @property
    def is_read(self) -> bool:
        """Whether that run is done."""
        return (ending := self.reading.ending) is not None and ending.state == "done"

    @property
    def settings(self) -> dict[str, float | str]:
        """The preprocessing settings that are not left to the data."""
        if self.record.config is None:
            return {}
        path = self.workspace.path(self.record.config)
        usual, own = load_config(None).preprocessing, load_config(path).preprocessing
        return {name: value for name, value in vars(own).items() if value != vars(usual)[name]}

    def with_settings(self, settings: dict[str, float | str]) -> "Study":
        """In a new file, so that the commands of earlier runs still repeat them."""
        load_config({"preprocessing": settings})
        config = None
        if settings and settings == self.settings:
            config = self.record.config
        elif settings:
            config = f"{self.results}/{self.workspace.unused(self.results, 'settings', '.toml')}"
            self.workspace.write(config, tomli_w.dumps({"preprocessing": settings}))
        return self._with(config=config)

    def with_sheet(self, sheet: str) -> "Study":
        """With this sample sheet from now on."""
        if lists_files(self.workspace.path(self.record.input)):
            return self._with(input=sheet)
        return self._with(samples=sheet)

    def read(self) -> "Study":
        """Start to process its spectra and to infer its design, and remember it."""
        own, study = self.record, self._with(readings=self.record.readings + 1)
        draft = Command(name="sheet", input=self.processed, out=study.draft)
        process = Command(
            name="process",
            input=own.input,
            out=self.processed,
            samples=own.samples,
            config=own.config,
            force=self.workspace.path(self.processed).exists(),
        )
        commands = [process, draft]
        if own.is_table:
            commands = [draft.model_copy(update={"input": own.input, "samples": own.samples})]
        job = Job(title=f"Read {self.name}", commands=commands, study=self.name, demo=own.demo)
        study = study._with(run=runs.start(self.workspace, job).id)
        study.remember()
        self.workspace.path(self.draft).unlink(missing_ok=True)
        return study

    def remember(self) -> None:
        """As the latest study."""
        self.workspace.write(f"{_STUDIES}/{self.name}/study.json", self.record.model_dump_json())

    def _with(self, **changes: str | int | None) -> "Study":
        return Study(self.workspace, self.name, self.record.model_copy(update=changes))


def all_studies(workspace: Workspace) -> list[Study]:
    """The one that was opened last comes first."""
    found = []
    for folder in workspace.members(_STUDIES):
        try:
            path = workspace.path(_STUDIES, folder.name, "study.json")
            record = Record.model_validate_json(path.read_bytes())
        except (OSError, ValidationError, Outside):
            continue
        found.append((path.stat().st_mtime_ns, Study(workspace, folder.name, record)))
    return [study for _, study in sorted(found, key=lambda pair: -pair[0])]


def open_study(workspace: Workspace, input: str) -> Study:
    """Start to read the folder or file ``input``, unless that was done before."""
    studies = all_studies(workspace)
    if known := next((each for each in studies if each.record.input == input), None):
        known.remember()
        return known
    name = _new_name(workspace, name_after(input, name_after(workspace.root.name, "study")))
    check_input(workspace, input, None)
    return Study(workspace, name, Record(input=input, is_table=_is_table(workspace, input))).read()


def open_demo(workspace: Workspace) -> Study:
    """Start to simulate the demo and to read it, unless that was done before."""
    if known := next((each for each in all_studies(workspace) if each.record.demo), None):
        return open_study(workspace, known.record.input)
    folder = workspace.unused(".", "demo")
    record = Record(input=f"{folder}/study", demo=folder)
    return Study(workspace, _new_name(workspace, "demo"), record).read()


def _new_name(workspace: Workspace, wanted: str) -> str:
    taken = {p.name.casefold() for p in workspace.members(RESULTS) + workspace.members(_STUDIES)}
    names = (wanted + f"-{number}" * (number > 1) for number in range(1, len(taken) + 2))
    return next(name for name in names if name.casefold() not in taken)


def _is_table(workspace: Workspace, input: str) -> bool:
    path = split_modes(workspace.path(input))[0]
    if not path.exists():
        raise InputError(f"{PurePosixPath(input).name} is not there any more")
    if (store := store_in(path)) is not None:
        return store.suffix != ".h5"
    table = (table_in(path) or (path,))[0] if path.is_dir() else path
    return not holds_spectra(table) and matrix.in_file(table) is None
