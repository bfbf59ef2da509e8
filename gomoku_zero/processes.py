"""Worker processes, for matches and for self-play. None outlives the process that started it."""

import ctypes
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import islice
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any, Generic, TypeVar

import psutil

from gomoku_zero.errors import GomokuError

Job = TypeVar("Job")
Answer = TypeVar("Answer")

_POLL_SECONDS = 0.2  # Windows sees Ctrl-C only between waits
_MOST_PIPES = 60  # in one wait: before Python 3.13, Windows takes hardly more
_NICENESS = 5
_POWER_THROTTLING = 4  # of Windows' PROCESS_INFORMATION_CLASS
_STARTING = threading.Lock()


class WorkerLostError(Exception):
    """The worker died, and the job that it was on is lost with it."""


class WorkerProcess(Generic[Job, Answer]):
    """Answers each job that it is sent with `function(job)`. All three must pickle."""

    def __init__(self, function: Callable[[Job], Answer], low_priority: bool = False) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        arguments = function, theirs, low_priority
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        with _STARTING, _ctrl_c_held_off(), _main_module_hidden(), theirs:
            self._process.start()

    def send(self, job: Job) -> None:
        with suppress(OSError):  # `receive` reports a worker that has died
            self.pipe.send(job)

    @property
    def has_answered(self) -> bool:
        """Or has died: either way, `receive` would not wait."""
        return bool(wait([self.pipe], 0))

    def receive(self, seconds: float | None = None) -> Answer:
        try:
            if not self.pipe.poll(seconds):
                raise WorkerLostError("it stopped answering")
            answer: Answer | GomokuError = self.pipe.recv()
        except (EOFError, OSError):
            raise WorkerLostError("its process ended") from None
        if isinstance(answer, GomokuError):
            raise answer
        return answer

    def close(self) -> None:
        """Kill it. Another thread may call this, to interrupt `receive`."""
        if self._process.is_alive() and self._process.pid:
            kill_family(self._process.pid)
        self._process.join()


def map_unordered(
    function: Callable[[Job], Answer], jobs: Iterable[Job], workers: int
) -> Generator[Answer, None, None]:
    """`function(job)` for each job, as they finish. Closing the generator kills the workers."""
    waiting = iter(jobs)
    busy: dict[Any, WorkerProcess[Job, Answer]] = {}  # by pipe, whose class differs among systems
    with ExitStack() as stack:
        for job in list(islice(waiting, workers)):
            worker = stack.enter_context(closing(WorkerProcess(function)))
            worker.send(job)
            busy[worker.pipe] = worker
        while busy:
            for pipe in _ready(list(busy)):
                worker = busy.pop(pipe)
                try:
                    answer = worker.receive()
                except WorkerLostError:
                    advice = "a worker died; if memory ran out, use fewer --workers"
                    raise GomokuError(advice) from None
                for job in islice(waiting, 1):
                    worker.send(job)
                    busy[pipe] = worker
                yield answer


def _ready(pipes: list[Any]) -> list[Any]:
    groups = [pipes[n : n + _MOST_PIPES] for n in range(0, len(pipes), _MOST_PIPES)]
    return [pipe for group in groups for pipe in wait(group, _POLL_SECONDS / len(groups))]


def usable_cores() -> int:
    """Physical cores that this process may use: two searches on one core slow each other."""
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    logical = len(allowed) if allowed else os.cpu_count() or 1
    return min(logical, max(2, psutil.cpu_count(logical=False) or logical))


def ask_for_fast_cores() -> None:
    """Windows keeps a process that it takes for background work on a laptop's efficiency cores."""
    if sys.platform == "win32":
        # PROCESS_POWER_THROTTLING_STATE: version 1; we decide on execution speed; no throttling.
        state, this_process = (ctypes.c_uint32 * 3)(1, 1, 0), ctypes.c_void_p(-1)
        set_information = ctypes.windll.kernel32.SetProcessInformation
        set_information(this_process, _POWER_THROTTLING, state, ctypes.sizeof(state))


def kill_family(pid: int) -> None:
    """Kill a process and all that it started; itself last, as it may be the caller."""
    with suppress(psutil.Error):
        head = psutil.Process(pid)
        for member in [*head.children(recursive=True), head]:
            with suppress(psutil.Error):
                member.kill()


@contextmanager
def _ctrl_c_held_off() -> Iterator[None]:
    """A child inherits this, so Ctrl-C does not end it while it is still importing."""
    if sys.platform == "win32":  # where a child inherits nothing of `signal`
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        restore = partial(ctypes.windll.kernel32.SetConsoleCtrlHandler, None, False)
    else:
        resource_tracker.ensure_running()  # its own start would let the signal through again
        blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        restore = partial(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
    try:
        yield
    finally:
        restore()


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Or the child would run the user's script again, unless that guards against it."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _serve(function: Callable[[Any], Any], pipe: Any, low_priority: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, signal.SIG_IGN)  # and so is Ctrl-Break
    else:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # or a closed terminal
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # for programs that it starts
    threading.Thread(target=_die_with_parent, daemon=True).start()
    logging.getLogger("gomoku_zero").setLevel(logging.ERROR)  # the parent names a slower path
    ask_for_fast_cores()
    if low_priority:
        with suppress(psutil.Error):
            if sys.platform == "win32":
                psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                os.nice(_NICENESS)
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
