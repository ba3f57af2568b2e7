"""The studies that were opened: where their files are, and what reading them gave."""

import hashlib
import threading
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import tomli_w
from pydantic import BaseModel, ValidationError

from msclassify.app import runs
from msclassify.app.command import Command
from msclassify.app.confinement import check_input, sheet_of
from msclassify.app.runs import Job, Run
from msclassify.app.sheet_history import History
from msclassify.app.workspace import RESULTS, STATE, Outside, Workspace, name_after
from msclassify.config.file import load_config
from msclassify.dataset.opening import store_in
from msclassify.errors import InputError
from msclassify.io.spectra import matrix
from msclassify.io.spectra.folder import every_file
from msclassify.io.study import holds_spectra
from msclassify.io.study.modes import split_modes
from msclassify.io.study.recognition import lists_files
from msclassify.io.study.table_folder import table_in
from msclassify.store.ownership import digest

_STUDIES = f"{STATE}/studies"
_recording = threading.RLock()


class Record(BaseModel):
    """``run`` is the latest reading, and ``seen`` a digest of the files as it found them.

    ``worked`` says that an earlier reading did. Only release 0.2.0 sets ``samples``.
    """

    input: str
    samples: str | None = None
    config: str | None = None
    is_table: bool = False
    demo: str | None = None
    run: str = ""
    readings: int = 0
    seen: str = ""
    worked: bool = False
    hidden: bool = False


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
        """The output of ``sheet``, with what was inferred. It is never used as the sheet."""
        return f"{_STUDIES}/{self.name}/draft-{self.record.readings}.csv"

    @property
    def history(self) -> History:
        """The sheet's changes that are not saved yet."""
        return History(self.workspace, f"{_STUDIES}/{self.name}/steps")

    @property
    def edits(self) -> str:
        """The same, as release 0.2.0 kept them."""
        return f"{_STUDIES}/{self.name}/edits.json"

    @property
    def listed(self) -> str:
        """The names that its sheet has ever had."""
        return f"{_STUDIES}/{self.name}/listed.json"

    @property
    def path(self) -> Path:
        """The folder or file that was opened."""
        return split_modes(self.workspace.path(self.record.input))[0]

    @property
    def sheet(self) -> Path | None:
        """The sample sheet that a command would look at."""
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
    def is_listed(self) -> bool:
        """Among those opened before. What could never be read is no study."""
        if self.record.hidden or self.record.worked:
            return not self.record.hidden
        return (ending := self.reading.ending) is None or ending.state != "failed"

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

    def as_stored(self) -> "Study":
        """With what other tabs have done to its record."""
        return _stored(self.workspace, self.name) or self

    def change(self, **changes: str | bool | None) -> "Study":
        """Change its record, and make it the latest study."""
        with _recording:
            study = self.as_stored()._with(**changes)
            self.workspace.write(_record_of(self.name), study.record.model_dump_json())
            return study

    def up_to_date(self) -> "Study":
        """Start to read it again if its sheet or its files have changed since the last time."""
        with _recording:
            study = self.as_stored()
            if (ending := study.reading.ending) is None:
                return study
            seen, changed = study._files()
            if study.record.seen:
                return study if seen == study.record.seen else study.read()
            # The demo's first reading writes its files, so it has no digest. Then times must tell.
            if ending.state != "done":
                return study if study.record.demo else study.read()
            is_newer = changed > study.reading.file("ending.json").stat().st_mtime_ns
            return study.read() if is_newer else study.change(seen=seen)

    def read(self) -> "Study":
        """Start to process its spectra and to infer its design, and remember it."""
        with _recording:
            last = self.as_stored()
            own = last.record.model_copy(update={"config": self.record.config})
            check_input(self.workspace, own.input, own.samples)
            is_written = own.demo is None or last.path.exists()
            study = Study(self.workspace, self.name, own)._with(
                readings=own.readings + 1,
                seen=last._files()[0] if is_written else "",
                is_table=is_written and _is_table(self.workspace, own.input),
                worked=own.worked or last.is_read,
            )
            self.workspace.path(study.draft).unlink(missing_ok=True)
            study = study._with(run=runs.start(self.workspace, study._job()).id)
            self.workspace.write(_record_of(self.name), study.record.model_dump_json())
            self.workspace.path(last.draft).unlink(missing_ok=True)
            return study

    def _job(self) -> Job:
        own = self.record
        draft = Command(name="sheet", input=self.processed, out=self.draft)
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
        return Job(title=f"Read {self.name}", commands=commands, study=self.name, demo=own.demo)

    def _files(self) -> tuple[str, int]:
        """A digest of the files' names, sizes and times, and when the last of them was changed."""
        path, sheet = self.path, self.sheet
        files = [path]
        if path.is_dir() or lists_files(path):
            self.workspace.refuse_links_out(folder := path if path.is_dir() else path.parent)
            made = self.workspace.root / RESULTS
            made = self.workspace.root / self.results if folder.is_relative_to(made) else made
            files = [f for name in every_file(folder) if made not in (f := folder / name).parents]
        found = {file: file.stat() for file in [*files, sheet] if file and file.is_file()}
        facts = [(self.workspace.name(f), s.st_size, s.st_mtime_ns) for f, s in found.items()]
        # A sheet is small, and an edit may keep its size and, on some disks, its time.
        used = (self.workspace.name(sheet), digest(sheet)) if sheet and sheet in found else None
        changed = max((max(s.st_mtime_ns, s.st_ctime_ns) for s in found.values()), default=0)
        return hashlib.sha256(ascii([facts, used]).encode()).hexdigest(), changed

    def _with(self, **changes: str | int | None) -> "Study":
        return Study(self.workspace, self.name, self.record.model_copy(update=changes))


def _record_of(name: str) -> str:
    return f"{_STUDIES}/{name}/study.json"


def _stored(workspace: Workspace, name: str) -> Study | None:
    try:
        record = Record.model_validate_json(workspace.path(_record_of(name)).read_bytes())
    except (OSError, ValidationError, Outside):
        return None
    return Study(workspace, name, record)


def all_studies(workspace: Workspace) -> list[Study]:
    """The one that was opened last comes first, and those that are not listed last."""
    found = filter(None, (_stored(workspace, each.name) for each in workspace.members(_STUDIES)))

    def place(study: Study) -> tuple[bool, int]:
        return not study.is_listed, -workspace.path(_record_of(study.name)).stat().st_mtime_ns

    return sorted(found, key=place)


def open_study(workspace: Workspace, input: str) -> Study:
    """Start to read the folder or file ``input``, unless that was done before."""
    with _recording:
        if known := next((s for s in all_studies(workspace) if s.record.input == input), None):
            return known.change(hidden=False)
        name = _new_name(workspace, name_after(input, name_after(workspace.root.name, "study")))
        return Study(workspace, name, Record(input=input)).read()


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
