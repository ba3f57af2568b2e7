"""The decorators for hot loops. numba is imported when the first of them runs."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    return cast(F, Kernel(function, set()))


def reduction(function: F) -> F:
    """A kernel whose sums may be reordered, which lets the compiler vectorize them."""
    return cast(F, Kernel(function, {"reassoc", "contract", "nsz"}))


class Kernel:
    """What the decorators give."""

    def __init__(self, function: Callable[..., Any], fastmath: set[str]) -> None:
        update_wrapper(self, function)
        self._function, self._fastmath, self._has_run = function, fastmath, False

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self._has_run:
            return self.code(*arguments, **keywords)
        from msclassify.machine_code import in_turn

        with in_turn(self.code):
            self._has_run = True
            return self.code(*arguments, **keywords)

    def __reduce__(self) -> str:
        return self._function.__qualname__

    @cached_property
    def code(self) -> Any:
        """numba's form of the function."""
        from msclassify.machine_code import compiled

        return compiled(self._function, self._fastmath)
