"""The decorator for hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, release the GIL, and keep the machine code on disk.

    numba falls back to the user's cache folder where the package's own is read-only.
    """
    return cast(F, numba.njit(function, nogil=True, cache=True, error_model="numpy"))


def reduction(function: F) -> F:
    """A kernel whose sums may be reordered, which lets the compiler vectorize them."""
    flags = {"reassoc", "contract", "nsz"}
    return cast(
        F, numba.njit(function, nogil=True, cache=True, error_model="numpy", fastmath=flags)
    )
