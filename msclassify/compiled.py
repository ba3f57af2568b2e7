"""The decorators for hot loops."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from msclassify import progress

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, release the GIL, and keep the machine code on disk."""
    return _compile(function, set())


def reduction(function: F) -> F:
    """A kernel whose sums may be reordered, which lets the compiler vectorize them."""
    return _compile(function, {"reassoc", "contract", "nsz"})


def _compile(function: F, fastmath: set[str]) -> F:
    if cast(Any, numba.config).DISABLE_JIT:
        # As in compiled code, a division by zero gives infinity or NaN and no warning.
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    # numba tries the package's folder, then the user's cache. If neither can be written to,
    # every run compiles.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(F, compiled)


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith(__package__):
            progress.note("Compiling for this computer. Later runs will start at once.")

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:compile", _Announcer())
