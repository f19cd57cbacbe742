"""Mapping a function over a stream in several processes, in order and in bounded memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

_QUEUED_PER_WORKER = 3
# A forked worker inherits the imports and the loaded model, which saves it seconds.
_START_METHOD = "fork" if sys.platform == "linux" else None
_function: Callable[[Any], Any]


def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Generator[Result]:
    """`map(function, items)`. Each worker receives `function` once, and keeps what it caches."""
    if worker_count == 1:
        yield from map(function, items)
        return
    context = multiprocessing.get_context(_START_METHOD)
    pool = ProcessPoolExecutor(worker_count, context, _start_worker, (function,))
    futures: deque[Future[Result]] = deque()
    try:
        for item in items:
            futures.append(pool.submit(_call_function, item))
            while futures and (
                futures[0].done() or len(futures) > _QUEUED_PER_WORKER * worker_count
            ):
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    except BrokenProcessPool:
        raise OSError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    # Ctrl-C reaches every process of the group; the parent alone decides how to exit.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would hold its output open forever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _call_function(item: Any) -> Any:
    return _function(item)
