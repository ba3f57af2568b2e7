"""Progress bars, and errors without tracebacks."""

import errno
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from threading import Timer
from typing import TypeVar

import typer

from msclassify import progress
from msclassify.errors import InputError

T = TypeVar("T")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Log:
    """One line for each stage."""

    def __init__(self) -> None:
        self._said: set[str] = set()

    def track(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
        self.note(f"{label}...")
        yield from items

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            self._print(message)

    def _print(self, message: str) -> None:
        print(message, file=sys.stderr, flush=True)


class Bars(Log):
    """Bars with the time left, for a terminal. They are shown within ``with live``."""

    def __init__(self) -> None:
        from rich import progress as parts
        from rich.console import Console

        super().__init__()
        self.live = parts.Progress(
            parts.TextColumn("{task.description}"),
            parts.BarColumn(),
            parts.MofNCompleteColumn(),
            parts.TimeRemainingColumn(),
            console=Console(stderr=True, markup=False, highlight=False, soft_wrap=True),
            transient=True,
        )

    def track(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]:
        task = self.live.add_task(label, total=total)
        try:
            for item in items:
                self.live.advance(task)
                yield item
        finally:
            self.live.remove_task(task)

    def _print(self, message: str) -> None:
        self.live.console.print(message)


@contextmanager
def running() -> Iterator[None]:
    """Show progress within the block. What the user can mend ends it with exit status 2."""
    bars = Bars() if sys.stderr.isatty() else None
    try:
        with bars.live if bars else nullcontext(), progress.listening(bars or Log()):
            yield
    except (InputError, OSError, MemoryError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr)
        raise typer.Exit(2) from None
    except KeyboardInterrupt as interrupt:
        print("Interrupted. Earlier results are intact; the same command resumes.", file=sys.stderr)
        raise typer.Exit(143 if isinstance(interrupt, Terminated) else 130) from None


class Terminated(KeyboardInterrupt):
    """SIGTERM, as from a batch system. Like Ctrl-C, it must leave no spectra in temporary files."""


def end_cleanly_on_sigterm() -> None:
    """For the rest of this process."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A second one would cut the clearing short.
        raise Terminated

    def again(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that is raised while a finalizer runs."""
        if lost.exc_type is Terminated:
            signal.signal(signal.SIGTERM, interrupt)
            Timer(0.01, signal.raise_signal, [signal.SIGTERM]).start()
        else:
            sys.__unraisablehook__(lost)

    signal.signal(signal.SIGTERM, interrupt)
    sys.unraisablehook = again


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
