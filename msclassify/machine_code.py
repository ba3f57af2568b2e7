"""Compiling a kernel with numba, or loading what an earlier run compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys

from msclassify import progress


def compiled(function: Callable[..., Any], fastmath: set[str]) -> Any:
    """The function as machine code that releases the GIL."""
    if cast(Any, numba.config).DISABLE_JIT:
        # As in compiled code, a division by zero gives infinity or NaN and no warning.
        return np.errstate(all="ignore")(function)
    dispatcher: Any = numba.njit(function, nogil=True, error_model="numpy", fastmath=fastmath)
    # numba tries the package's folder, then the user's cache. If neither can be written to,
    # every run compiles.
    with suppress(RuntimeError):
        dispatcher._cache = cast(Any, _Cache)(function)
    return dispatcher


class _Cache(FunctionCache):
    """Loads machine code without setting up the compiler, which takes a third of a second."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        cast(Any, rtsys).initialize(target_context)
        return cast(Any, super()).load_overload(sig, _Ready(target_context))


class _Ready:
    """numba's context, less the step that imports all that a compilation may need."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if str(event.data["dispatcher"].py_func.__module__).startswith(__package__):
            progress.note("Compiling for this computer. Later runs will start at once.")

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:compile", _Announcer())
