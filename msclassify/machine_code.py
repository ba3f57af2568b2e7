"""Compiling a kernel with numba, or loading what an earlier run compiled."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from filelock import FileLock
from numba.core import event
from numba.extending import is_jitted, typeof_impl

from msclassify import progress
from msclassify.compiled import Kernel

_PATIENCE_SECONDS = 30  # Longer than any compilation. The lock's holder may have been suspended.


def compiled(function: Callable[..., Any], fastmath: set[str]) -> Any:
    """The function as machine code that releases the GIL."""
    if cast(Any, numba.config).DISABLE_JIT:
        # As in compiled code, a division by zero gives infinity or NaN and no warning.
        return np.errstate(all="ignore")(function)
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written to.
        return numba.njit(function, **options)


@contextmanager
def in_turn(code: Any) -> Iterator[None]:
    """For a first call: while one process compiles, the others wait, and then load its work."""
    with ExitStack() as held:
        if cast(Any, is_jitted)(code) and (folder := code.stats.cache_path):
            lock = FileLock(Path(folder, f"{code.__module__}.{code.__name__}.lock"))
            with suppress(OSError, NotImplementedError):  # A lock's Timeout is an OSError.
                held.enter_context(lock.acquire(_PATIENCE_SECONDS))
        yield


@typeof_impl.register(Kernel)
def _type_of(kernel: Kernel, _: object) -> Any:
    """By this, one kernel can call another."""
    return cast(Any, numba.typeof)(kernel.code)


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if str(event.data["dispatcher"].py_func.__module__).startswith(__package__):
            progress.note("Compiling for this computer. Later runs will start at once.")

    def on_end(self, event: Any) -> None:
        pass


cast(Any, event).register("numba:compile", _Announcer())
