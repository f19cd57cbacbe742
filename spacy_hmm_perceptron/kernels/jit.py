"""The decorators that hold our Numba options."""

import hashlib
import logging
import re
import time
from collections.abc import Callable, Iterator
from functools import cache, partial, wraps
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event

from ..errors import UserError

logger = logging.getLogger(__name__)

if cast(Any, numba.config).DISABLE_JIT:
    raise UserError("the kernels use intrinsics that need compilation; unset NUMBA_DISABLE_JIT")

# Casts. Unsigned indices skip Numba's check for negative ones, and casting a constant argument
# to i64 stops Numba from compiling the callee again for each value.
i64: Any = np.int64
u64: Any = np.uint64
f32: Any = np.float32

_njit: Any = numba.njit  # Its stubs lack some of the options.
_OPTIONS = frozendict(
    nogil=True,
    error_model="numpy",  # Division by zero gives NaN or infinity.
    no_cfunc_wrapper=True,
    _nrt=False,  # Compiled code allocates nothing, so it need not count references.
)
_PROGRESS_SECONDS = 3
_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def compile_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls, at its first call, and cache it on disk.

    A kernel releases the GIL, allocates no arrays and checks no bounds. A corrupt or unwritable
    cache costs a compilation, and never raises.
    """
    # The name is also the cache file's. Numba itself would miss a change to a callee's file.
    function.__qualname__ += f"_{_hash_sources(Path(function.__code__.co_filename))}"
    try:
        dispatcher = _njit(function, cache=True, **_OPTIONS)
    except RuntimeError:  # No cache directory is writable.
        dispatcher = _njit(function, **_OPTIONS)

    @wraps(function)
    def call_kernel(*arguments: Any) -> Any:
        nonlocal dispatcher
        try:
            return dispatcher(*arguments)
        except OSError:  # Only the cache does I/O.
            dispatcher = _njit(function, **_OPTIONS)
        except Exception:  # Unpickling a corrupt file can raise any exception.
            if tuple(map(numba.typeof, arguments)) in dispatcher.signatures:
                raise
            try:
                dispatcher.recompile()  # Empties the cache's index.
                return dispatcher(*arguments)
            except OSError:
                dispatcher = _njit(function, **_OPTIONS)
        return dispatcher(*arguments)

    return cast(Function, call_kernel)


def bind_kernel[Result](
    kernel: Callable[..., Iterator[Result]], *arguments: Any
) -> Callable[[], Result]:
    """A function that runs the generator `kernel` up to its next `yield`.

    Passing arrays to a kernel takes longer than tagging a sentence, so those that run for every Doc
    get theirs once, and read their input from them at each step.
    """
    step = partial(next, kernel(*arguments))
    vars(step)["arguments"] = arguments  # The generator holds no references to its arrays.
    return step


def compile_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into the kernels that call it. Python cannot call it."""
    return cast(Function, _njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


def compile_subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compile_inline`, for a long function, whose copies would take long to optimize."""
    return cast(Function, _njit(function, no_cpython_wrapper=True, **_OPTIONS))


def compile_macro[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `compile_inline`, but before typing, so that it is never compiled on its own.

    Numba returns a slice of an array only this way, or with reference counting. And it compiles a
    function together with all that it calls, so this saves time on one that calls a lot of code.
    """
    return cast(Function, _njit(function, inline="always", **_OPTIONS))


@cache
def _hash_sources(path: Path) -> str:
    """Hash the module at `path`, all that it imports from this package, and Numba's bounds flag."""
    paths = [path]
    for module_path in paths:
        paths += [found for found in _find_imports(module_path) if found not in paths]
    digest = hashlib.sha256(b"bounds" if cast(Any, numba.config).BOUNDSCHECK else b"")
    for module_path in paths:
        digest.update(_read_source(module_path).encode())
    return digest.hexdigest()[:12]


@cache
def _read_source(path: Path) -> str:
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _find_imports(path: Path) -> list[Path]:
    """The files of the modules that the module at `path` imports with relative imports."""
    paths = []
    for dots, module, names in _RELATIVE_IMPORT.findall(_read_source(path)):
        target = path.parents[len(dots) - 1].joinpath(*module.split("."))
        if target.is_dir():
            paths += [target / f"{name}.py" for name in ("__init__", *re.findall(r"\w+", names))]
        else:
            paths.append(target.with_suffix(".py"))
    return list(dict.fromkeys(filter(Path.is_file, paths)))


class _CompilationLogger(event.Listener):
    """Warns once when this process compiles a function of this package, and then logs progress."""

    last_time: float | None = None

    def on_start(self, compilation: Any) -> None:
        module, now = compilation.data["dispatcher"].py_func.__module__, time.monotonic()
        if not module.startswith(__name__.partition(".")[0]):
            return
        if self.last_time is None:
            logger.warning("Compiling kernels; later runs load them from the cache")
        elif now - self.last_time > _PROGRESS_SECONDS:
            logger.info("Compiling %s", module.partition(".")[2])
        else:
            return
        self.last_time = now

    on_end = on_start


event.register("numba:compile", _CompilationLogger())
