"""An invocation's first lines and its last."""

import math
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from gomoku_zero.files import MIB
from gomoku_zero.game.rules import DEFAULT_CONNECT, DEFAULT_SIZE, Rule
from gomoku_zero.words import duration
from selfplay.device.choice import describe_device
from selfplay.samples import Sample
from training.config import Config
from training.directory import MAX_SNAPSHOTS
from training.progress.words import agreement_in_words, final_matches_in_words
from training.resources import Resources
from training.run.state import Run


def _command(*words: object) -> str:
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return quote([str(word) for word in words])


def _disk_needed(run: Run) -> int:
    """Bytes: a full replay, snapshots, three checkpoints that may yet double, and logs."""
    checkpoint = run.directory.checkpoint.stat().st_size if run.directory.checkpoint.exists() else 0
    replay = int(1.2 * run.config.replay.capacity) * Sample.dtype.itemsize
    return replay + (MAX_SNAPSHOTS // 2 + 6) * checkpoint + 10 * MIB


def greet(
    run: Run, resources: Resources, held: int, seconds: float, say: Callable[[str], None]
) -> None:
    """The replay has `held` positions, and the invocation lasts for `seconds` at the most."""
    config, root, totals = run.config, run.directory.root, run.totals
    game = config.game
    if totals.iteration:
        say(
            f"Resuming {root} ({game}) after {duration(totals.seconds)} and {totals.games:,} games."
        )
    else:
        say(f"Starting {root} ({game}), with a network of {config.network}.")
        if held:
            say(f"Replay:    {held:,} positions taken over")
        if totals.inherited.step:
            say("To beat:   the starting network, which stays in model.onnx until then")
    if config.total_minutes:
        planned, left = duration(60 * config.total_minutes), duration(run.planned_seconds_left)
        say(f"Plan:      {planned} in all, with {left} to go")
    limits = [
        f"after {getattr(config, key):,} {key}"
        for key in ("games", "steps")
        if getattr(config, key)
    ]
    if math.isfinite(seconds):
        limits.append(
            f"{datetime.now() + timedelta(seconds=seconds):%a %H:%M}, in {duration(seconds)}"
        )
    needed, free = _disk_needed(run), shutil.disk_usage(root).free
    players = (
        "self-play on Ray" if resources.on_cluster else f"{resources.workers} self-play workers"
    )
    say(f"Device:    {describe_device(resources.device)}, {players}")
    say(f"Finishes:  {', or '.join(limits)}. Ctrl-C saves and stops at any time")
    say(
        f"Disk:      up to {needed // MIB:,} MiB"
        + (f", but only {free // MIB:,} MiB are free" if free < needed else "")
    )
    say(f"Curves:    {_command('tensorboard', '--logdir', run.directory.tensorboard)}")


def _play_command(run: Run) -> str:
    config = run.config
    in_checkout = Path(sys.argv[0]).name == "train.py"
    play: list[object] = (
        ["python", Path(sys.argv[0]).with_name("play.py")]
        if in_checkout
        else ["gomoku-zero", "play"]
    )
    play += ["--model", run.directory.root]
    return _command(*play, *_game_flags(config))


def _game_flags(config: Config) -> list[object]:
    flags: list[object] = ["--rule", config.rule] if config.rule is not Rule.FREESTYLE else []
    flags += ["--size", config.size] if config.size != DEFAULT_SIZE else []
    return flags + (["--connect", config.connect] if config.connect != DEFAULT_CONNECT else [])


def say_goodbye_after_records(run: Run, has_learned_all: bool, interrupted: bool) -> None:
    if has_learned_all:
        print("Done early: more steps would only learn these games by heart.")
    else:
        print("Stopped and saved." if interrupted else "Done.")
    print(agreement_in_words(run.history[-1]))
    onward = "--preset", run.config.preset, "--init", run.directory.root, *_game_flags(run.config)
    print(f"Report:    {run.directory.report}")
    print(f"Play it:   {_play_command(run)}")
    print(f"To go on by self-play, start a new run with {_command(*onward)}")


def say_goodbye(run: Run, missing: int, interrupted: bool) -> None:
    """The learner still waits for `missing` positions."""
    last = run.history[-1]
    onward = "The same command" if run.planned_seconds_left > 0 else "A larger --total-minutes"
    print("Stopped and saved." if interrupted else "Done.", onward, "trains on from here.")
    if missing:
        print(f"Learning waits for {missing:,} more positions: train on, or lower wait_positions.")
    elif last["step"] == run.totals.inherited.step:
        print("There were too few games for a learning step: train on, or raise sample_reuse.")
    for line in final_matches_in_words(last):
        print(line)
    print(f"Report:    {run.directory.report}")
    print(f"Play it:   {_play_command(run)}")
