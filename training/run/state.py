"""All that a run must remember, and how it is saved and taken up again.

An iteration writes its replay file, then its metrics, then the checkpoint, each whole or not at
all. The checkpoint decides: on resuming, whatever is newer than it is dropped.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import torch
from pydantic import ValidationError

from gomoku_zero.arena.metrics import Metrics, read_metrics
from gomoku_zero.errors import ModelError
from gomoku_zero.evaluation.model import ModelInfo
from gomoku_zero.files import patiently, write_whole
from models.weight_files import (
    Checkpoint,
    save_checkpoint,
)
from selfplay.samples import unpack_as_played
from selfplay.workers.worker import FinishedGames, Weights
from training import clock
from training.config import Config, as_toml
from training.learning.schedule import rate_share
from training.progress.dead_units import dead_shares
from training.progress.games import GameSample
from training.publisher import Publisher
from training.replay import Replay
from training.run.directory import RunDirectory
from training.run.invocation import refuse_conflicts
from training.run.learners import Learners
from training.run.progress import Inheritance, Progress
from training.run.recovery import checkpoint_to_resume
from training.run.starting_point import StartingPoint

_BACKLOG_STEPS = 8
_WATCHED, _WATCHED_EVERY = 256, 40  # positions for counting dead units, from many games
# The last line's values stand if an iteration had no step, or no game.
_IN_EVERY_LINE = (
    "policy_loss",
    "value_loss",
    "policy_entropy",
    "game_length",
    "draw_share",
    "dead_units",
)


class RunState:
    def __init__(
        self, config: Config, run: RunDirectory, device: torch.device, say: Callable[[str], None]
    ) -> None:
        """Resume the run in `run` if there is one, else start it."""
        self.config, self.run, self._say = config, run, say
        self.learners = Learners(config, device, say)
        self.learner = self.learners.student
        self.sample_reuse = config.learner.sample_reuse
        self.progress = Progress()
        self.history: list[Metrics] = []
        self._games = GameSample(config)
        if run.can_resume:
            self._resume(checkpoint_to_resume(run, config.network, say))
        else:
            self.learners.start_teacher(self.progress, None)
        # Different on every resume, or the same games would be played again.
        self.seed = config.seed * 1_000_003 + self.progress.iteration
        self.replay = Replay(config.replay, config.size, self.seed)
        self.replay.load(run.replay, self.progress.replay_total, say)
        self.replay.left_behind = self.progress.inherited.left_behind
        self._name_missing_positions()
        self._tensors = self.learners.snapshot()[0]
        self._counted_until = clock.now()

    @property
    def on_patterns(self) -> bool:
        """Whether the pattern evaluator still plays the games, in place of the network."""
        too_few = self.progress.positions < self.config.selfplay.pattern_positions
        return too_few and not self.progress.inherited.step

    @property
    def has_learned(self) -> bool:
        return self.learner.steps > self.progress.inherited.step

    @property
    def waits_for_games(self) -> bool:
        """Trained weights would forget what they know if they learned a few games by heart."""
        wanted = min(self.config.learner.wait_positions, self.config.replay.capacity)
        return (
            bool(self.progress.inherited.step)
            and not self.has_learned
            and len(self.replay) < wanted
        )

    @property
    def can_learn(self) -> bool:
        is_owed = self.progress.owed_samples >= self.learner.batch_size
        return is_owed and len(self.replay) > 0 and not self.waits_for_games

    @property
    def learner_is_behind(self) -> bool:
        """While it is, no games are taken in, and so the workers wait."""
        backlog = _BACKLOG_STEPS * self.learner.batch_size
        return self.can_learn and self.progress.owed_samples >= backlog

    def start_from(self, start: StartingPoint) -> None:
        """The step count carries on, so the learning rate does not start high again."""
        source, progress = start.checkpoint, self.progress
        self.learner.restore(start.tensors(self.config), source.info.step)
        progress.inherited = Inheritance.model_validate(source.info, from_attributes=True)
        self.learners.start_teacher(progress, source)
        self._tensors = self.learners.snapshot()[0]
        if start.run is not None and source.info.size == self.config.size:
            with suppress(ValidationError):  # the weights of a damaged run are still of use
                total = Progress.model_validate(source.progress).replay_total
                self.replay.take_over(start.run.replay, self.run.replay, total, self._say)
                progress.inherited.replay_total = total
        self.replay.left_behind = progress.inherited.left_behind

    def store(self, *deliveries: FinishedGames | None, at_most: int | None = None) -> None:
        progress = self.progress
        for delivery in filter(None, deliveries):
            self._games.add(finished := delivery.first(at_most))
            at_most = None if at_most is None else at_most - finished.games
            self.learners.compare_on(finished.samples)
            self.replay.add(finished.samples)
            progress.games += finished.games
            progress.positions += len(finished.samples)
            progress.owed_samples += self.sample_reuse * len(finished.samples)
            progress.evaluations += finished.evaluations
            progress.selfplay_seconds += finished.cpu_seconds
            progress.inference_seconds += finished.inference_seconds

    def learn(self, spent_share: float) -> None:
        """Take one step, if the games so far call for one."""
        if not self.can_learn:
            return
        examples = self.replay.draw(self.learner.batch_size)
        rate = rate_share(self.learner.steps, spent_share, self.progress.inherited.step)
        if self.learners.step(examples, rate * self.replay.rate_share):
            self.progress.owed_samples -= len(examples.values)

    def fix_weights(self) -> Metrics:
        """Fix the weights that are published and saved, and return the losses that led there."""
        self._tensors, figures = self.learners.snapshot()
        self._count_time()
        last = self.history[-1] if self.history else {}
        metrics = {key: last.get(key) for key in _IN_EVERY_LINE} | self._games.figures()
        if count := min(len(self.replay), _WATCHED * _WATCHED_EVERY):
            samples = self.replay.newest(count)[:: -(-count // _WATCHED)].copy()
            planes = unpack_as_played(samples, self.config.size).planes
            shares = dead_shares(self._checkpoint().playing_network(), planes)
            shares = [round(share, 3) for share in shares]
            metrics |= {"dead_units": max(shares, default=0.0), "dead_units_by_layer": shares}
        return metrics | {name: round(mean, 5) for name, mean in figures.items()}

    def weights(self) -> Weights | None:
        """For self-play. None while the pattern evaluator plays."""
        network = self._checkpoint().playing_network()
        weights = self._publisher.weights(network, self.learner.steps)
        return None if self.on_patterns else weights

    def model_file(self) -> bytes:
        checkpoint = self._checkpoint()
        return self._publisher.model_file(checkpoint.playing_network(), checkpoint.info)

    def save(self, metrics: Metrics) -> None:
        """End an iteration."""
        progress = self.progress
        progress.iteration += 1
        self._count_time()
        counts = {"step": self.learner.steps, **progress.totals(), "replay": len(self.replay)}
        self.history.append(counts | metrics)
        self.replay.save(self.run.replay)
        self.run.write_metrics(self.history)
        self._write_checkpoint()
        self.replay.prune(self.run.replay)
        self._games.save(self.run, progress.iteration)

    def begin(self) -> None:
        """Write the settings in force and a checkpoint, after which the run can be resumed."""
        self.progress.settings = as_toml(self.config)
        write_whole(self.run.config, self.progress.settings)
        self._write_checkpoint()

    @cached_property
    def _publisher(self) -> Publisher:
        return Publisher(self._checkpoint().playing_network(), self.config.size)

    def _write_checkpoint(self) -> None:
        if self.run.checkpoint.exists():
            write_whole(self.run.earlier_checkpoint, patiently(self.run.checkpoint.read_bytes))
        save_checkpoint(self.run.checkpoint, self._checkpoint())

    def _name_missing_positions(self) -> None:
        held = self.history[-1].get("replay", 0) if self.history else self.progress.positions
        if (missing := min(held, self.config.replay.capacity) - len(self.replay)) > 0:
            self._say(f"{missing:,} positions are missing from {self.run.replay}.")

    def _count_time(self) -> None:
        now = clock.now()
        self.progress.seconds += now - self._counted_until
        self._counted_until = now

    def _checkpoint(self) -> Checkpoint:
        config, progress, inherited = self.config, self.progress, self.progress.inherited
        info = ModelInfo(
            config.rule,
            config.size,
            parameters=sum(each.numel() for each in self.learner.network.parameters()),
            seconds=round(inherited.seconds + progress.seconds, 1),
            step=self.learner.steps,
            games=inherited.games + progress.games,
            positions=inherited.positions + progress.positions,
        )
        return Checkpoint(info, config.network, self._tensors, progress.model_dump(mode="json"))

    def _resume(self, checkpoint: Checkpoint) -> None:
        info = checkpoint.info
        trained = {"rule": info.rule, "size": info.size, "network": checkpoint.shape.model_dump()}
        refuse_conflicts(self.config, trained, self.run)
        try:
            self.progress = Progress.model_validate(checkpoint.progress)
        except ValidationError:
            raise ModelError(f"{self.run.checkpoint} is damaged; use --init on a new run") from None
        self.learner.restore(checkpoint.tensors, info.step)
        rows = read_metrics(self.run.root)
        self.history = [row for row in rows if row["iteration"] <= self.progress.iteration]
        if (missing := self.progress.iteration - len(self.history)) > 0:
            self._say(
                f"{missing:,} lines are missing from {self.run.metrics}, and from the report."
            )
        self.learners.start_teacher(self.progress, checkpoint)
