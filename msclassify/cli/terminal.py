"""Progress bars, and errors without tracebacks."""

import errno
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from msclassify import progress
from msclassify.errors import InputError

T = TypeVar("T")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Display:
    """Bars with the time left on a terminal; one line for each stage in a log."""

    def __init__(self) -> None:
        self.console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
        columns = (
            TextColumn("{task.description}"),
            BarColumn(),
            MofNCompleteColumn(),
            TimeRemainingColumn(),
        )
        self.bars = Progress(
            *columns, console=self.console, transient=True, disable=not self.console.is_terminal
        )
        self._said: set[str] = set()

    def track(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
        if self.bars.disable:
            self.note(f"{label}...")
        task = self.bars.add_task(label, total=total)
        try:
            for item in items:
                self.bars.advance(task)
                yield item
        finally:
            self.bars.remove_task(task)

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self.console.print(message)


@contextmanager
def running() -> Iterator[None]:
    """Show progress within the block. What the user can mend ends it with exit status 2."""
    display = Display()
    try:
        with display.bars, progress.listening(display):
            yield
    except (InputError, OSError, MemoryError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        raise typer.Exit(2) from None
    except KeyboardInterrupt:
        print("Interrupted. Earlier results are intact; the same command resumes.", file=sys.stderr)
        raise typer.Exit(130) from None


def _message(error: Exception) -> str:
    again = "Earlier results are intact; the same command resumes"
    if isinstance(error, MemoryError):
        return f"out of memory; use fewer --jobs or a larger computer. {again}."
    if not isinstance(error, OSError):
        return str(error)
    if error.errno in _NO_ROOM:
        where = f" for {error.filename}" if error.filename else ""
        return f"the disk has no room{where} ({error.strerror}); free some space. {again}."
    return f"{error}; check the path, its permissions and the free space"
