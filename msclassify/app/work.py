"""The process of one run. It calls the functions that the command line calls."""

import shutil
import sys
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from msclassify import progress
from msclassify.app.command import Command
from msclassify.app.history import marks_made, marks_read
from msclassify.app.options import function_of
from msclassify.app.runs import Ending, Progress, Run
from msclassify.app.wording import as_sentence
from msclassify.app.workspace import Workspace
from msclassify.errors import InputError

if TYPE_CHECKING:
    from msclassify.analyses.adapt.result import SiteScores

T = TypeVar("T")
_SECONDS_BETWEEN_WRITES = 0.25


class Recorder:
    """Keeps a run's progress in its file."""

    def __init__(self, run: Run) -> None:
        self.run, self.state, self.written = run, Progress(), 0.0

    def track(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
        self._show(label, 0, total)
        for done, item in enumerate(items, 1):
            if time.monotonic() - self.written > _SECONDS_BETWEEN_WRITES:
                self._show(label, done, total)
            yield item
        self._show(label, 0, None)

    def note(self, message: str) -> None:
        self._show(message, 0, None)

    def _show(self, step: str, done: int, total: int | None) -> None:
        notes = list(dict.fromkeys([*self.state.notes, step]))
        self.state = Progress(step=step, done=done, total=total, notes=notes)
        self.written = time.monotonic()
        with suppress(PermissionError):  # Windows replaces no file while the app is reading it.
            self.run.write("progress", self.state)


def carry_out(command: Command, ending: Ending) -> None:
    """Run a command, and add to ``ending`` what only the terminal would have shown."""
    function: Any = function_of(command.name)
    if command.name == "identify":
        from msclassify.analyses.library.plate_page import identify_with_page as function
    made = function(*[Path(command.model)] if command.model else [], **command.keywords())
    if command.name == "sheet":
        ending.design = [each["message"] for each in made.attrs["design"]]
    if command.name == "adapt":
        ending.design = [each["message"] for each in made.design]
        ending.scores = [*_site_scores("before", made.before), *_site_scores("after", made.after)]
    if command.name in ("library", "adapt"):
        ending.notes = [each["message"] for each in made.findings]
        ending.notes += [f"Excluded {each['file']}: {each['reason']}" for each in made.excluded]


def _site_scores(model: str, scores: "SiteScores") -> list[dict[str, Any]]:
    known = {
        "balanced_accuracy": scores.balanced_accuracy,
        "auc": scores.auc,
        "called": {"estimate": scores.called},
    }
    return [{"model": model, "score": name, **each} for name, each in known.items() if each]


def main(run: Run) -> None:
    """Do the run's job, and record how it ended."""
    job, ending = run.job, Ending(state="done")
    try:
        with progress.listening(Recorder(run)):
            if job.demo is not None:
                from msclassify.app.demo import write_demo

                write_demo(run.workspace.path(job.demo))
            *first, last = job.commands
            for command in first:
                carry_out(command, ending)
            ending.read = marks_read(run.workspace, last)
            carry_out(last, ending)
            ending.made = marks_made(run.workspace, last.out)
    except (InputError, OSError) as error:
        ending = Ending(state="failed", error=as_sentence(error, run.workspace))
    except MemoryError:
        ending = Ending(state="failed", error="the computer ran out of memory; use fewer --jobs")
    except Exception as error:
        traceback.print_exc()
        log = run.workspace.name(run.file("log.txt"))
        fault = f"msclassify has a fault ({error!r}); please report it, with the file {log}"
        ending = Ending(state="failed", error=fault)
    shutil.rmtree(run.file("scratch"), ignore_errors=True)
    run.write("ending", ending)


if __name__ == "__main__":
    main(Run(Workspace.at(Path()), sys.argv[1]))
