"""Living on a home computer: keeping it awake, and saving when the run is told to end."""

import math
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

import torch
from wakepy import keep

from training import clock
from training.config import Config
from training.directory import RunDirectory
from training.progress.display import Display

_EXIT_SECONDS = 6.0  # kept back for the last checkpoint, the report, and leaving Python
_WORTH_A_WARNING_MINUTES = 15  # few machines go to sleep sooner
_HANG_UP = getattr(signal, "SIGHUP", None)  # the terminal was closed; not on Windows


@contextmanager
def hosting(directory: RunDirectory, minutes: float) -> Iterator[tuple[Display, threading.Event]]:
    """All that surrounds an invocation. The event is set when it is told to stop."""
    with (
        directory.locked(),
        closing(Display()) as display,
        catching_requests_to_stop() as interrupted,
        _torch_left_as_it_was(),
        _kept_awake(minutes, display.say),
    ):
        yield display, interrupted


def seconds_left(config: Config, started: float) -> float:
    """Start-up counts against the minutes, but a first compile must not eat a short run whole."""
    seconds = 60 * (config.minutes or math.inf)
    return max(started + seconds - _EXIT_SECONDS - clock.now(), seconds / 2)


@contextmanager
def _kept_awake(minutes: float, say: Callable[[str], None]) -> Iterator[None]:
    with keep.running(on_fail="pass") as mode:
        if not mode.active and minutes > _WORTH_A_WARNING_MINUTES:
            say("This machine could not be told to stay awake. If it can sleep, turn that off.")
        yield


@contextmanager
def _torch_left_as_it_was() -> Iterator[None]:
    """For a script that goes on to use torch itself."""
    threads, benchmark = torch.get_num_threads(), torch.backends.cudnn.benchmark
    try:
        with torch.random.fork_rng(devices=[]), torch.enable_grad():
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        torch.backends.cudnn.benchmark = benchmark


@contextmanager
def catching_requests_to_stop() -> Iterator[threading.Event]:
    """Turn Ctrl-C, a polite kill and a closed terminal into a flag, so that the loop can save."""
    interrupted = threading.Event()

    def handle(number: int, _: object) -> None:
        interrupted.set()
        if number == _HANG_UP:  # from now on, printing would fail
            nowhere = os.open(os.devnull, os.O_WRONLY)
            for stream in (sys.stdout, sys.stderr):
                os.dup2(nowhere, stream.fileno())

    numbers = [signal.SIGINT, signal.SIGTERM]
    if _HANG_UP and signal.getsignal(_HANG_UP) is not signal.SIG_IGN:  # `nohup` means go on
        numbers.append(_HANG_UP)
    if sys.platform == "win32":
        numbers.append(signal.SIGBREAK)
    if threading.current_thread() is not threading.main_thread():  # no other hears signals
        numbers = []
    previous = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
