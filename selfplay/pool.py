"""Keeps workers playing: a thread for each, which feeds it weights and replaces it if it dies."""

import queue
import threading
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from selfplay.settings import Job
from selfplay.worker import Harvest, Weights, Worker, WorkerLostError


class SelfPlayError(RuntimeError):
    """Self-play cannot go on."""


class WorkerPool:
    """The queue of harvests is short, so workers wait when the learner falls behind."""

    max_failures_in_a_row: float = 5

    def __init__(
        self, make_worker: Callable[[Job], Worker], count: int, job: Job, say: Callable[[str], None]
    ) -> None:
        self._make_worker, self._job, self._say = make_worker, job, say
        self._count = count
        self._seeds = np.random.default_rng(job.seed)
        self._weights: Weights | None = None
        self._harvests: queue.SimpleQueue[tuple[Harvest, threading.Semaphore]] = queue.SimpleQueue()
        self._workers: set[Worker] = set()
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._failure: Exception | None = None

    @property
    def alive(self) -> int:
        return len(self._workers)

    def start(self) -> None:
        self.grow_to(self._count)

    def grow_to(self, count: int) -> None:
        while len(self._threads) < count:
            self._threads.append(threading.Thread(target=self._staff, daemon=True))
            self._threads[-1].start()

    def publish(self, weights: Weights) -> None:
        self._weights = weights

    def receive(self, timeout: float) -> Harvest | None:
        if self._failure is not None:
            raise SelfPlayError(f"self-play failed: {self._failure}") from self._failure
        try:
            harvest, room = self._harvests.get(timeout=timeout)
        except queue.Empty:
            return None
        room.release()
        return harvest

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for worker in self._workers:
                worker.close()
        for thread in self._threads:
            thread.join(timeout=10)

    def _staff(self) -> None:
        """Keep one place filled until the pool closes."""
        failures = 0
        try:
            while not self._closed.is_set():
                slices, cause = self._employ_one()
                failures = 0 if slices else failures + 1
                if failures >= self.max_failures_in_a_row:
                    raise WorkerLostError(f"a worker died {failures} times in a row ({cause})")
                if not self._closed.is_set():
                    self._say(f"A self-play worker was lost ({cause}); starting another.")
        except Exception as error:
            self._failure = error

    def _employ_one(self) -> tuple[int, str]:
        """Run a new worker until it is lost. Returns the slices that it played, and the cause."""
        with self._lock:
            job = replace(self._job, seed=int(self._seeds.integers(1 << 31)))
        try:
            worker = self._make_worker(job)
        except WorkerLostError as error:
            return 0, str(error)
        with self._lock:
            self._workers.add(worker)
        slices, sent, room = 0, None, threading.Semaphore(3)
        try:
            while not self._closed.is_set():
                if room.acquire(timeout=0.2):
                    weights = self._weights
                    self._harvests.put((worker.play(None if weights is sent else weights), room))
                    slices, sent = slices + 1, weights
        except WorkerLostError as error:
            return slices, str(error)
        finally:
            with self._lock:
                self._workers.discard(worker)
                worker.close()
        return slices, "the pool closed"
