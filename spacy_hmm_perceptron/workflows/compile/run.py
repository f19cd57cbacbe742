"""`compile`, and the processes that help another command whose kernels are not cached."""

import operator
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from spacy.language import Language

from ...errors import UserError
from ...kernels.cache import call_on_cache_miss, is_cache_writable
from ...pipeline.loading import load_tagging_pipeline
from ..console import print_message
from ..parallel import map_in_processes, run_in_background
lazy from .jobs import ALL_JOBS, list_model_jobs

type Job = Callable[[], object]  # It can be pickled, and runs some kernels.


def compile_kernels(model: str | None) -> None:
    """Fill the cache with the kernels that annotating with `model` needs, or else with all."""
    if not is_cache_writable():
        raise UserError("no cache directory is writable; set NUMBA_CACHE_DIR to one that is")
    start_time = time.perf_counter()
    _run_jobs(ALL_JOBS if model is None else list_model_jobs(model), os.process_cpu_count() or 1)
    print_message(f"The kernels are in the cache, after {time.perf_counter() - start_time:.0f} s")


def load_with_compile_jobs(model: str) -> Language:
    """`load_tagging_pipeline`, on all cores if it has to compile."""
    with compile_ahead(lambda: list_model_jobs(model)):
        return load_tagging_pipeline(model)


@contextmanager
def compile_ahead(list_jobs: Callable[[], Sequence[Job]]) -> Iterator[None]:
    """Once the block has to compile, run jobs on the other cores, so that it finds more cached.

    list_jobs: the block starts on the first job's kernels, so the others run from the last back.
    """
    process_count, process_id = (os.process_cpu_count() or 1) - 1, os.getpid()
    with ExitStack() as exit_stack:

        def start_jobs() -> None:
            is_useful = process_count and os.getpid() == process_id and is_cache_writable()
            if is_useful and (jobs := list_jobs()[:0:-1]):
                exit_stack.enter_context(run_in_background(partial(_run_jobs, jobs, process_count)))

        with call_on_cache_miss(start_jobs):
            yield


def _run_jobs(jobs: Sequence[Job], process_count: int) -> None:
    list(map_in_processes(operator.call, jobs, min(process_count, len(jobs))))
