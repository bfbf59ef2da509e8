"""Learn from the games, test on those held out, and keep the network that tests best.

A few games are soon learned by heart, which makes a network worse at all others. So when the tests
have stopped improving, the run ends before its time.
"""

import math
import threading
from collections.abc import Iterator

import numpy as np

from gomoku_zero.arena.agreement import hits_by_rank
from gomoku_zero.arena.metrics import Metrics
from gomoku_zero.evaluation.evaluator import softmax
from gomoku_zero.evaluation.onnx_evaluator import OnnxEvaluator
from gomoku_zero.evaluation.planes import Plane
from gomoku_zero.files import write_whole
from gomoku_zero.game.symmetry import SYMMETRIES
from selfplay.samples import Examples, Samples, unpack, unpack_as_played
from training import clock
from training.learning.learner import Learner
from training.learning.schedule import rate_share
from training.progress.events import Listener, Status
from training.publisher import Publisher
from training.run.invocation import SECONDS_TO_TAKE_BACK
from training.run.state import Run

_PASSES_PER_TEST = 2  # over the positions
_FEWEST_STEPS, _MOST_STEPS = 20, 1000  # between two tests
_PATIENT_PASSES, _PATIENT_STEPS = 8, 200  # both without a gain, before the run ends
_TEST_BATCH = 256


def held_out_figures(model: bytes, samples: Samples, size: int) -> Metrics:
    """The loss and the agreement of a model file, which never picks a point that is taken."""
    evaluator, loss, hits = OnnxEvaluator(model), 0.0, []
    for start in range(0, len(samples), _TEST_BATCH):
        planes, policies, *_ = unpack_as_played(samples[start : start + _TEST_BATCH], size)
        taken = (planes[:, Plane.MOVER] | planes[:, Plane.OPPONENT]).reshape(len(planes), -1)
        priors = softmax(np.where(taken, -np.inf, evaluator(planes).logits))
        loss -= float(np.log(priors[policies > 0] + np.finfo(np.float32).tiny).sum())
        hits.append(hits_by_rank(priors, policies.argmax(axis=1)))
    shares = np.sum(hits, axis=0) / len(samples)
    return {
        "held_out_loss": round(loss / len(samples), 4),
        "held_out_top1": round(float(shares[0]), 4),
        "held_out_top3": round(float(shares.sum()), 4),
    }


class Imitation:
    """The run's checkpoint and its model.onnx always hold the best network so far."""

    def __init__(self, run: Run, learner: Learner, learned: Samples, held_out: Samples) -> None:
        self._run, self._learner, self._learned, self._held_out = run, learner, learned, held_out
        self._rng = np.random.default_rng(run.seed)
        self._publisher = Publisher(learner.playing_network(), run.config.size)
        self._best = learner.state, learner.steps
        self._best_figures = self._test()

    @property
    def has_learned_all(self) -> bool:
        idle = self._learner.steps - self._best[1]
        passes = idle * self._learner.batch_size / len(self._learned)
        return idle >= _PATIENT_STEPS and passes >= _PATIENT_PASSES

    def learn(self, seconds: float, interrupted: threading.Event, progress: Listener) -> None:
        run, learner, started = self._run, self._learner, clock.now()
        shares = self._trained_shares(seconds, progress)
        is_last = False
        while not is_last:
            is_last = not self._take_steps(shares, interrupted)
            figures = learner.snapshot()[1] | self._test() | {"step": learner.steps}
            if figures["held_out_loss"] < self._best_figures["held_out_loss"]:
                self._best, self._best_figures = (learner.state, learner.steps), figures
            is_last |= self.has_learned_all
            is_early = run.has_new_settings and clock.now() - started < SECONDS_TO_TAKE_BACK
            if not is_early or (is_last and not interrupted.is_set()):
                self._save(figures)
                progress.iteration(run.history, last=is_last)

    def _take_steps(self, shares: Iterator[float], interrupted: threading.Event) -> bool:
        """Up to the next test. False if the invocation ends there."""
        learner = self._learner
        wanted = _PASSES_PER_TEST * len(self._learned) // learner.batch_size
        for _ in range(min(_MOST_STEPS, max(_FEWEST_STEPS, wanted))):
            if interrupted.is_set() or (share := next(shares, None)) is None:
                return False
            own_steps = learner.steps - self._run.totals.inherited.step
            learner.step(self._draw(), rate_share(own_steps, share))
        return True

    def _trained_shares(self, seconds: float, progress: Listener) -> Iterator[float]:
        """For each step that the limits allow: how much of the whole training lies behind it."""
        run, config, started = self._run, self._run.config, clock.now()
        planned = run.planned_seconds_left if config.total_minutes else seconds
        earlier_steps, earlier = self._learner.steps, run.info(self._learner).seconds
        steps, taken = config.steps or math.inf, 0
        while taken < steps and ((elapsed := clock.now() - started) < seconds or not taken):
            spent = max(elapsed / seconds, taken / steps)
            left = elapsed * (1 - spent) / spent if spent else seconds
            progress.status(Status(left, spent, run.totals.games, False, 0, self._learner.steps))
            by_time = 0 if config.deterministic else (earlier + elapsed) / (earlier + planned)
            yield max(by_time, (earlier_steps + taken) / (earlier_steps + steps))
            taken += 1

    def _draw(self) -> Examples:
        count = self._learner.batch_size
        chosen = self._learned[self._rng.integers(len(self._learned), size=count)]
        return unpack(chosen, self._rng.integers(SYMMETRIES, size=count), self._run.config.size)

    def _model_file(self) -> bytes:
        network = self._learner.playing_network()
        return self._publisher.model_file(network, self._run.info(self._learner))

    def _test(self) -> Metrics:
        return held_out_figures(self._model_file(), self._held_out, self._run.config.size)

    def _save(self, figures: Metrics) -> None:
        learner = self._learner
        latest = learner.state, learner.steps
        learner.restore(*self._best)
        best = {f"model_{key}": self._best_figures[f"held_out_{key}"] for key in ("top1", "top3")}
        self._run.save(learner, None, None, figures | best | {"model_step": learner.steps})
        write_whole(self._run.directory.model, self._model_file())
        learner.restore(*latest)
