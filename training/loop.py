"""The circle: weights -> self-play -> replay -> learner -> weights.

Workers play all the time. The learner takes steps as their games come in, just enough to use
each position `sample_reuse` times, and when it falls behind they wait for it. So the balance
between playing and learning holds on any machine, without tuning.
"""

import threading
import time
from collections.abc import Sequence
from contextlib import closing

from selfplay.pool import WorkerPool
from training.events import Listener, Status
from training.referee import Referee
from training.schedule import rate_share
from training.state import RunState

_BACKLOG_STEPS = 8  # the learner takes in new games only when it owes fewer steps than this
_WAIT_SECONDS = 0.1


class Trainer:
    def __init__(
        self,
        state: RunState,
        pool: WorkerPool,
        listeners: Sequence[Listener],
        deadline: float,
        interrupted: threading.Event,
    ) -> None:
        """`deadline` is on the clock of `time.monotonic`."""
        self._state, self._pool, self._listeners = state, pool, listeners
        self._interrupted = interrupted
        self._started = time.monotonic()
        self._earlier_seconds = state.progress.seconds
        self._deadline = deadline
        length = deadline - self._started
        self._referee = Referee(state.run, state.config.rating, state.progress.standing, length)
        self._learn_until = deadline - self._referee.allowance.seconds

    def train(self) -> None:
        state = self._state
        if not state.on_patterns:
            self._pool.publish(state.weights())
        self._pool.start()
        with closing(self._referee):
            last = False
            while not last:
                self._work_for_one_iteration()
                last = self._interrupted.is_set() or time.monotonic() >= self._learn_until
                self._end_iteration(last)

    def _work_for_one_iteration(self) -> None:
        state, steps, on_patterns = self._state, self._state.learner.steps, self._state.on_patterns
        until = time.monotonic() + state.config.iteration_seconds
        while not self._interrupted.is_set():
            self._take_games_or_learn()
            now = time.monotonic()
            status = Status(max(0.0, self._deadline - now), state.progress.games, on_patterns)
            for listener in self._listeners:
                listener.status(status)
            due = now >= until or on_patterns != state.on_patterns
            if due and state.learner.steps > steps:
                return
            if now >= self._learn_until and state.has_learned:  # even a short run learns
                return

    def _take_games_or_learn(self) -> None:
        state, learner = self._state, self._state.learner
        steps_owed = state.progress.owed_samples / learner.batch_size
        can_learn = steps_owed >= 1 and len(state.replay) > 0
        if steps_owed < _BACKLOG_STEPS or not can_learn:
            harvest = self._pool.receive(timeout=0 if can_learn else _WAIT_SECONDS)
            if harvest is not None:
                state.take(harvest)
        if can_learn:
            elapsed = (time.monotonic() - self._started) / (self._learn_until - self._started)
            examples = state.replay.draw(learner.batch_size)
            if learner.step(examples, rate_share(learner.steps, elapsed)):
                state.progress.owed_samples -= len(examples.values)

    def _end_iteration(self, last: bool) -> None:
        state, referee = self._state, self._referee
        metrics = state.settle() | {"workers": self._pool.alive}
        self._count_time()
        weights = state.weights()
        if last:
            self._pool.close()
        elif not state.on_patterns:
            self._pool.publish(weights)

        finished = last and not self._interrupted.is_set()
        metrics |= referee.verdict(wait=finished)
        if finished or (not last and referee.is_due(self._learn_until - time.monotonic())):
            referee.start(weights.onnx)
        if finished:
            metrics |= referee.verdict(wait=True)
            self._count_time()
        state.save(metrics)
        referee.offer_unrated(weights.onnx)
        for listener in self._listeners:
            listener.iteration(state.history, last)

    def _count_time(self) -> None:
        self._state.progress.seconds = self._earlier_seconds + time.monotonic() - self._started
