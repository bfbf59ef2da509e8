"""A `CpuWorker` in a process of its own, which ends when the trainer does, however that ends."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection

import psutil

from selfplay.settings import Job
from selfplay.worker import PATIENCE_SECONDS, Harvest, Weights, WorkerLostError


class ProcessWorker:
    def __init__(self, job: Job) -> None:
        context = multiprocessing.get_context("spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(job, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def play(self, weights: Weights | None) -> Harvest:
        try:
            self._connection.send(weights)
            if not self._connection.poll(PATIENCE_SECONDS):
                raise WorkerLostError("it stopped answering")
            harvest: Harvest = self._connection.recv()
        except (EOFError, OSError):
            raise WorkerLostError("its process ended") from None
        return harvest

    def close(self) -> None:
        self._process.kill()
        self._process.join()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)


def _serve(job: Job, trainer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the trainer's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The learner, and whatever else the user is doing, go first.
    with contextlib.suppress(psutil.Error):
        if sys.platform == "win32":
            psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
        else:
            os.nice(5)

    from selfplay.cpu_worker import CpuWorker

    worker = CpuWorker(job)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            trainer.send(worker.play(trainer.recv()))
