"""Running functions in other processes, which end with this one."""

import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
import traceback
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

_QUEUED_PER_WORKER = 3
# A forked worker inherits the imports and the loaded model, which saves it seconds.
_START_METHOD = "fork" if sys.platform == "linux" else None


def map_in_processes[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> Generator[Result]:
    """`map(function, items)`, in order and in bounded memory.

    Each worker receives `function` once, and keeps what it caches. It also has a pipe of its own,
    which closes if it dies. With ProcessPoolExecutor's shared one, the parent would wait for the
    rest of a half-written result forever.
    """
    if worker_count == 1:
        yield from map(function, items)
        return
    context: Any = multiprocessing.get_context(_START_METHOD)
    idle_connections: SimpleQueue[Connection] = SimpleQueue()
    workers, threads = [], ThreadPoolExecutor(worker_count)
    futures: deque[Future[Result]] = deque()
    try:
        for _ in range(worker_count):
            connection, worker_connection = context.Pipe()
            worker = context.Process(target=_run_worker, args=(function, worker_connection))
            worker.start()
            workers.append(worker)
            worker_connection.close()
            idle_connections.put(connection)
        for item in items:
            futures.append(threads.submit(_call_worker, idle_connections, item))
            while futures and (
                futures[0].done() or len(futures) > _QUEUED_PER_WORKER * worker_count
            ):
                yield futures.popleft().result()
        while futures:
            yield futures.popleft().result()
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
        threads.shutdown(cancel_futures=True)


def _call_worker(idle_connections: SimpleQueue[Connection], item: Any) -> Any:
    connection = idle_connections.get()
    try:
        connection.send(item)
        result, error = connection.recv()
    except EOFError, OSError:
        raise OSError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        idle_connections.put(connection)
    if error:
        raise error
    return result


@contextmanager
def run_in_background(function: Callable[[], object]) -> Iterator[None]:
    """Run `function` in a new interpreter until the block ends, and ignore its result."""
    process = multiprocessing.get_context("spawn").Process(
        target=_run_silently, args=(function, gc.get_threshold())
    )
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def _run_silently(function: Callable[[], object], gc_threshold: tuple[int, ...]) -> None:
    gc.set_threshold(*gc_threshold)
    _follow_parent()
    logging.disable()
    warnings.simplefilter("ignore")
    with suppress(Exception):
        function()


def _follow_parent() -> None:
    # Ctrl-C reaches every process of the group; the parent alone decides how to exit.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _run_worker(function: Callable[[Any], Any], connection: Connection) -> None:
    _follow_parent()
    with suppress(EOFError, ConnectionError):  # The parent has gone.
        while True:
            item = connection.recv()
            response: tuple[Any, Exception | None]
            try:
                response = function(item), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                response = None, error
            connection.send(response)


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would hold its output open forever."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
