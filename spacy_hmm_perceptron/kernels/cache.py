"""Finding out where compiled kernels are kept, and whether one is missing."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, cast

import numba
from numba.core import event


def is_cache_writable() -> bool:
    """Whether Numba has a directory for this package's kernels."""
    try:
        cast(Any, numba.njit)(is_cache_writable, cache=True)
    except RuntimeError:
        return False
    return True


def call_on_cache_miss(callback: Callable[[], object]) -> AbstractContextManager[object]:
    """Call `callback` once, when the block first compiles a function."""
    return event.install_listener("numba:compile", _FirstEventListener(callback))


class _FirstEventListener(event.Listener):
    def __init__(self, callback: Callable[[], object]) -> None:
        self._callbacks = [callback]

    def on_start(self, compilation: Any) -> None:
        if self._callbacks:
            self._callbacks.pop()()

    on_end = on_start
