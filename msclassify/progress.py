"""Progress of long work. The library only announces it; whoever listens decides what to show."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

T = TypeVar("T")


class Listener(Protocol):
    """What a display provides."""

    def track(self, items: Iterable[T], label: str, total: int | None) -> Iterator[T]: ...

    def note(self, message: str) -> None: ...


_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to ``listener`` within the block; None silences it."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield ``items``, counting each as one step of the work called ``label``."""
    listener = _listener.get()
    return iter(items) if listener is None else listener.track(items, label, total)


def note(message: str) -> None:
    """Say something that explains a wait."""
    if (listener := _listener.get()) is not None:
        listener.note(message)
