"""Running jobs in spawned processes that never outlive the one that asked."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import wait
from typing import Any, TypeVar

import psutil

from gomoku_zero.errors import GomokuError
from gomoku_zero.players.program import kill_family

Job = TypeVar("Job")
Answer = TypeVar("Answer")


def usable_cores() -> int:
    """Physical cores that this process may use: two searches on one core slow each other."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    logical = len(allowed) if allowed else os.cpu_count() or 1
    return min(logical, max(2, psutil.cpu_count(logical=False) or logical))


def map_unordered(
    function: Callable[[Job], Answer], jobs: Iterable[Job], workers: int
) -> Generator[Answer, None, None]:
    """`function(job)` for each job, as they finish. Closing the generator kills the workers."""
    context, waiting = multiprocessing.get_context("spawn"), iter(jobs)
    processes = []
    busy: list[Any] = []  # pipes, whose class differs between systems
    try:
        for job in list(islice(waiting, workers)):
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(function, theirs), daemon=True)
            with _ctrl_c_ignored(), theirs:
                process.start()
                processes.append(process)
            ours.send(job)
            busy.append(ours)
        while busy:
            pipe: Any
            for pipe in wait(busy, timeout=0.2):  # Windows sees Ctrl-C only between waits
                answer = _receive(pipe)
                busy.remove(pipe)
                for job in islice(waiting, 1):
                    pipe.send(job)
                    busy.append(pipe)
                yield answer
    finally:
        for process in processes:
            if process.is_alive() and process.pid:
                kill_family(process.pid)
            process.join()


def _receive(pipe: Any) -> Any:
    try:
        answer = pipe.recv()
    except (EOFError, OSError):
        raise GomokuError("a worker died; if memory ran out, use fewer --workers") from None
    if isinstance(answer, GomokuError):
        raise answer
    return answer


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """A child inherits this, so Ctrl-C does not print a traceback while it is still importing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def _work(function: Callable[[Any], Any], pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            job = pipe.recv()
            try:
                pipe.send(function(job))
            except GomokuError as error:
                pipe.send(error)


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        kill_family(os.getpid())
