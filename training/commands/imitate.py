"""One invocation of `train.py --records`."""

from collections.abc import Callable

import torch

from gomoku_zero.arena.metrics import Metrics
from gomoku_zero.game.records import save_games
from gomoku_zero.processes import usable_cores
from training.commands.host import hosting, seconds_left
from training.config import Config
from training.directory import RunDirectory
from training.imitation.games import RecordedGames
from training.imitation.loop import Imitation
from training.imitation.samples import samples_of
from training.learning.learner import Learner
from training.progress.curves import TensorBoardCurves
from training.progress.events import Listener, Listeners
from training.progress.greetings import say_goodbye_after_records
from training.progress.report import Report
from training.resources import configure_torch
from training.run.state import Run
from training.starting_point import StartingPoint
from training.totals import Inheritance


def learn_from_records(
    config: Config,
    directory: RunDirectory,
    device: torch.device,
    init: StartingPoint | None,
    started: float,
    games: RecordedGames,
) -> bool:
    """Learn until a limit is reached or nothing more is gained. False if it was stopped."""
    with hosting(directory, config.minutes or config.total_minutes) as (display, interrupted):
        configure_torch()
        run, say = Run(config, directory, display.say), display.say
        learned, held_out = samples_of(games.learned), samples_of(games.held_out)
        learner = _open_learner(run, device, init, say)
        run.totals.games, run.totals.positions = len(games.learned), len(learned)
        say(
            f"{'Resuming' if run.resumed else 'Starting'} {directory.root} ({config.game}), with a "
            f"network of {config.network}.\n"
            f"Records:   {len(games.learned):,} games with {len(learned):,} moves to learn from, "
            f"and {len(games.held_out):,} held out to test on"
        )
        imitation = Imitation(run, learner, learned, held_out)
        seconds = min(seconds_left(config, started), run.planned_seconds_left)
        curves = TensorBoardCurves(directory.tensorboard, learner.steps)
        progress = Listeners(
            _HeldOutFile(directory, games), display, curves, Report(directory, config)
        )
        imitation.learn(seconds, interrupted, progress)
        if run.has_new_settings:
            say(f"Stopped. {directory.root} is as it was, with its earlier settings.")
            return False
        display.close()
        say_goodbye_after_records(run, imitation.has_learned_all, interrupted.is_set())
    return not interrupted.is_set()


class _HeldOutFile(Listener):
    """Written with the first checkpoint, so that a run which is left as it was keeps its own."""

    def __init__(self, directory: RunDirectory, games: RecordedGames) -> None:
        self._path, self._unwritten = directory.held_out, games.held_out

    def iteration(self, history: list[Metrics], last: bool) -> None:
        if self._unwritten:
            save_games(self._path, self._unwritten, force=True)
            self._unwritten = []


def _open_learner(
    run: Run, device: torch.device, init: StartingPoint | None, say: Callable[[str], None]
) -> Learner:
    learner = Learner.of_run(run.config, device, say)
    learner.use_cores(0 if run.config.deterministic else usable_cores())
    if run.resumed:
        learner.restore(run.resumed.tensors, run.resumed.info.step)
    elif init:
        info = init.checkpoint.info
        learner.restore(init.tensors(run.config), info.step)
        run.totals.inherited = Inheritance.model_validate(info, from_attributes=True)
    learner.snapshot()
    if not run.has_new_settings:
        run.begin(learner, None)
    return learner
