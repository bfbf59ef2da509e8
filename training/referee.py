"""When to rate, and which network goes into model.onnx.

Only a rated network does, so a collapse in the night cannot replace a good model.
"""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from gomoku_zero.arena.metrics import Metrics
from gomoku_zero.evaluation.model import Model
from gomoku_zero.files import write_whole
from training.config import RatingSettings
from training.rating import BASELINE, Allowance, Rating, Standing, rate
from training.run_directory import RunDirectory

_RATINGS_PER_INVOCATION = 6
_LONGEST_INTERVAL = 900.0
_SHORTEST_INTERVAL = 20.0  # less would leave a match too few games to say anything


class Referee:
    """Matches run on a thread beside the learner; their searches release the GIL."""

    def __init__(
        self, run: RunDirectory, settings: RatingSettings, standing: Standing, seconds: float
    ) -> None:
        """`seconds` is the length of this invocation."""
        self._run, self.standing = run, standing
        interval = min(
            _LONGEST_INTERVAL, max(_SHORTEST_INTERVAL, seconds / _RATINGS_PER_INVOCATION)
        )
        self._interval = min(interval, seconds)
        self.allowance = Allowance(
            settings.time_share * self._interval, settings.games, threading.Event()
        )
        self._thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="referee")
        self._match: tuple[bytes, Future[Rating]] | None = None
        self._last_start = time.monotonic()

    def is_due(self, seconds_left: float) -> bool:
        """Whether to start a match now. Near the end, the final one is enough."""
        waited = time.monotonic() - self._last_start >= self._interval
        return self._match is None and waited and seconds_left > self._interval / 2

    def start(self, model: bytes) -> None:
        opponent = self.standing.opponent
        if not opponent.spec and not self._run.snapshot(opponent.step).is_file():
            opponent = self.standing.opponent = BASELINE  # the snapshot was deleted: climb again
        rated = Model(model, self._run.model)
        self._match = model, self._thread.submit(rate, rated, opponent, self._run, self.allowance)
        self._last_start = time.monotonic()

    def verdict(self, wait: bool) -> Metrics:
        """Act on a match that has ended, and return its metrics: none while there is none."""
        if self._match is None or not (wait or self._match[1].done()):
            return {}
        (model, match), self._match = self._match, None
        rating = match.result()
        write_whole(self._run.snapshot(rating.step), model)
        admitted = self.standing.admit(rating)
        if admitted:
            write_whole(self._run.model, model)
        self._run.thin_snapshots(self.standing.steps_to_keep())
        assert self.standing.playing is not None
        return {
            "baseline_score": round(rating.baseline_score, 4),
            "elo": round(rating.elo, 1),
            "elo_low": round(rating.elo_low, 1),
            "elo_high": round(rating.elo_high, 1),
            "rated_step": rating.step,
            "opponent": str(rating.opponent),
            "opponent_score": round(rating.score, 4),
            "rating_games": rating.games,
            "collapsed": not admitted,
            "model_step": self.standing.playing.step,
        }

    def offer_unrated(self, model: bytes) -> None:
        """Until the first rating, any network is better than no model.onnx."""
        if self.standing.playing is None or not self._run.model.exists():
            write_whole(self._run.model, model)

    def close(self) -> None:
        self.allowance.cancelled.set()
        self._thread.shutdown()
