"""One invocation of train.py, from the greeting to the command that plays the result."""

from collections.abc import Callable
from contextlib import closing

import torch

from gomoku_zero.evaluation.model import load_model
from gomoku_zero.game.game import Game
from gomoku_zero.words import duration
from training import clock
from training.budget import Budget
from training.commands.host import hosting, seconds_left
from training.config import Config
from training.directory import RunDirectory
from training.loop import Loop
from training.progress.curves import TensorBoardCurves
from training.progress.events import Listeners
from training.progress.greetings import greet, say_goodbye
from training.progress.report import Report
from training.rating.final import final_matches
from training.resources import (
    Resources,
    cluster_workers,
    divide_work,
    local_workers,
)
from training.run.recovery import restore_model
from training.run.state import Run
from training.starting_point import StartingPoint

_TIMING_SHARE = 0.01  # of a short run, for each job that is timed
_GAMES_A_SECOND = _STEPS_A_SECOND = 15  # on two cores
_WORTH_MENTIONING_SECONDS = 5


def run_invocation(
    config: Config,
    directory: RunDirectory,
    device: torch.device,
    init: StartingPoint | None,
    started: float,
    on_cluster: bool = False,
) -> bool:
    """Train until a limit is reached, with time counted from `started`. False if it was stopped."""
    with hosting(directory, _length(config) / 60) as (display, interrupted):
        say, length = display.say, _length(config)
        resources = divide_work(config, device, on_cluster, say, min(1.0, length * _TIMING_SHARE))
        loop = _open_loop(Run(config, directory, say), resources, init, say)
        run, gate, seconds = loop.run, loop.gate, seconds_left(config, started)
        length = min(seconds, run.planned_seconds_left)
        deadline, report = clock.now() + length, Report(directory, config)
        greet(run, resources, len(loop.replay), length, say)
        curves = TensorBoardCurves(directory.tensorboard, loop.learner.steps)

        def out_of_time() -> bool:
            """The loop waits past the deadline for a run's first game, which may never come."""
            return not run.totals.games and clock.now() >= deadline

        gate.open(loop.model_file(loop.learner.playing_network()), length, interrupted)
        with (
            closing(gate),
            cluster_workers(config, run.seed, say, out_of_time)
            if on_cluster
            else local_workers(config, resources, run.seed, say) as pool,
        ):
            budget = Budget(run, loop.learner, loop.replay, gate, seconds, interrupted)
            loop.turn(pool, budget, Listeners(display, curves, report))
        if run.has_new_settings:
            say(f"Stopped. {directory.root} is as it was, with its earlier settings.")
            return False

        final_seconds = gate.final_seconds
        if final_seconds > _WORTH_MENTIONING_SECONDS and not interrupted.is_set():
            say(f"Training is saved. The last matches take {duration(final_seconds)}.")
        empty, model = Game(*config.game), load_model(directory.model)
        run.history[-1]["final_matches"] = final_matches(model, empty, final_seconds, interrupted)
        directory.write_metrics(run.history)
        report.iteration(run.history, last=True)
        display.close()
        say_goodbye(run, loop.replay.missing, interrupted.is_set())
    return not interrupted.is_set()


def _length(config: Config) -> float:
    """A rough guess in seconds, by which to size what comes before the loop."""
    minutes = config.minutes or config.total_minutes
    limits = 60 * minutes, config.games / _GAMES_A_SECOND, config.steps / _STEPS_A_SECOND
    return min(filter(None, limits))


def _open_loop(
    run: Run, resources: Resources, init: StartingPoint | None, say: Callable[[str], None]
) -> Loop:
    loop = Loop(run, resources, say)
    if init is not None:
        loop.start_from(init, say)
    elif not run.has_new_settings:
        run.begin(loop.learner, loop.gate)
    if run.resumed and ((holder := loop.gate.standing.holder) or run.totals.iteration):
        newest = loop.model_file(loop.learner.playing_network())
        restore_model(run.directory, holder.step if holder else None, newest, say)
    return loop
