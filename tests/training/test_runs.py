"""train.py as users meet it: whole runs on a small board, and what can befall them."""

import errno
import os
import re
import shutil
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from gomoku_zero import Game, GomokuError, load_games, load_model
from gomoku_zero.arena.metrics import read_metrics
from gomoku_zero.evaluation.fastest import compiled_form_of_file
from gomoku_zero.files import read_toml
from models.export import check_export
from models.weight_files import load_checkpoint
from tests.terminal import press_ctrl_c, start_python
from tests.training.conftest import open_loop, save
from training.commands.check import self_check
from training.config import PRESETS, merged, validated
from training.directory import RunDirectory

ROOT = Path(__file__).parents[2]
VERSION_1 = Path(__file__).parent / "fixtures" / "run-v1"
STAR_VERSION_1 = VERSION_1.with_name("star-run-v1")
TINY = "size = 7\niteration_seconds = 0.5"  # all else is the preset's


@pytest.fixture
def command(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    where = ["--config", tmp_path / "tiny.toml", "--run-dir", tmp_path / "my run"]
    return [sys.executable, ROOT / "train.py", "--device", "cpu", *where]


def finish(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def workers_of(trainer):
    return list(filter(is_worker, psutil.Process(trainer.pid).children(recursive=True)))


def is_worker(process):
    try:
        return "spawn_main" in " ".join(process.cmdline())
    except (psutil.Error, OSError):  # it is ending
        return False


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def open_state(folder):
    run = RunDirectory(folder)
    return open_loop(validated(read_toml(run.config), run.config), run)


def test_a_run_survives_a_dead_worker_a_rival_a_kill_and_ctrl_c(command, tmp_path):
    run, command = tmp_path / "my run", [*command, "--preset", "quick", "--workers", "1"]
    trainer = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: read_metrics(run))
        (first,) = workers_of(trainer)
        first.kill()
        wait_for(lambda: [each for each in workers_of(trainer) if each != first])
        assert "another trainer" in finish(*command, status=2).stderr
        games = read_metrics(run)[-1]["games"]
        wait_for(lambda: read_metrics(run)[-1]["games"] > games)
        family = psutil.Process(trainer.pid).children(recursive=True)
    finally:
        trainer.kill()
        trainer.wait()
    wait_for(lambda: not any(map(is_alive, family)))

    before, state = read_metrics(run), open_state(run)
    assert state.run.history in (before, before[:-1])
    saved = state.run.history[-1]
    assert (state.learner.steps, len(state.replay)) == (saved["step"], saved["replay"])

    code = "from training.commands.cli import train_main; train_main()"
    trainer = start_python(code, *command[2:], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    try:
        wait_for(lambda: read_metrics(run)[-1]["positions"] > before[-1]["positions"])
        press_ctrl_c(trainer)
        output = trainer.communicate(timeout=120)[0]
        assert trainer.returncode == 130
        assert "Resuming" in output
        assert "Stopped and saved" in output
        assert "Traceback" not in output
        assert load_checkpoint(run).info.step == read_metrics(run)[-1]["step"]
    finally:
        trainer.kill()
        trainer.communicate()
    assert read_metrics(run)[: len(state.run.history)] == state.run.history


def test_the_gpu_preset_learns_on_the_cpu_and_exports(command, tmp_path):
    run = tmp_path / "my run"
    done = finish(*command, "--preset", "gpu", "--steps", "70")
    history = read_metrics(run)
    assert "play.py --model" in done.stdout
    assert "--size 7" in done.stdout
    assert "Against alphabeta at equal time" in done.stdout
    assert "Against the shipped model at equal time" in (run / "report.html").read_text()
    assert compiled_form_of_file(load_model(run).data, 7) is not None
    losses = list(filter(None, (row.get("policy_loss") for row in history)))
    assert min(losses[-3:]) < min(losses[0], 3.0)  # guessing among the empty points gives 3.3
    assert history[-1]["evaluations"] > 0
    assert history[-1]["elo_low"] < history[-1]["elo"] < history[-1]["elo_high"]
    assert "Strength and loss" in (run / "report.html").read_text()
    assert list((run / "tensorboard").glob("events.*"))

    exported = tmp_path / "small.onnx"
    done = finish(sys.executable, ROOT / "export_onnx.py", run, "-o", exported, "--int8")
    assert "times as fast" in done.stdout
    assert load_model(exported).info.step == history[-1]["step"]


def tiny_config(kind="star", inference="auto"):
    changes = {
        "network": {"kind": kind, "blocks": 1, "channels": 16},
        "selfplay": {"inference": inference, "playouts": 8, "device_batch": 64},
        "learner": {"batch_size": 64},
    }
    return validated(merged(PRESETS["gpu"], tomllib.loads(TINY), changes), "tiny")


@pytest.mark.parametrize(
    ("device", "kind", "inference"),
    [
        ("cpu", "residual", "torch"),
        ("cpu", "star", "auto"),
        *(
            pytest.param("cuda", kind, inference, marks=pytest.mark.cuda)
            for kind, inference in [("residual", "torch"), ("star", "torch"), ("star", "auto")]
        ),
    ],
)
def test_the_self_check_runs_the_learner_beside_the_evaluator(device, kind, inference, capsys):
    assert self_check(tiny_config(kind, inference), torch.device(device), seconds=0.2)
    said = capsys.readouterr().out
    assert re.search(r"while the learner took [1-9]", said) and "Bottleneck" in said
    assert bool(re.search(r"Busy +\d+% of \d+ cores", said)) == (inference == "auto")


def test_the_self_check_fails_on_a_device_that_computes_wrongly(monkeypatch):
    monkeypatch.setattr(
        "selfplay.device.evaluator.Block.run", lambda block: block.answers.fill_(0.9)
    )
    assert not self_check(tiny_config("residual", "torch"), torch.device("cpu"), seconds=0.05)


def test_threads_that_share_torch_train_a_residual_network(train_here):
    selfplay = {"inference": "torch", "device_batch": 16}
    last = train_here(network={"kind": "residual", "blocks": 1}, selfplay=selfplay)[-1]
    assert last["evaluations"] > 0 and last["step"] > 0


@pytest.fixture
def stored_run(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "stored"))


@pytest.mark.parametrize("name", ["run-v1", "star-run-v1", "star-run-v4"])
def test_a_run_of_every_format_version_opens_whole(name, tmp_path):
    stored = VERSION_1.with_name(name)
    state, last = open_state(shutil.copytree(stored, tmp_path / "run")), read_metrics(stored)[-1]
    assert (state.learner.steps, len(state.replay)) == (last["step"], last["replay"])
    assert (state.run.totals.games, state.gate.standing.playing.step) == (
        last["games"],
        last["step"],
    )
    model = load_model(stored).data
    assert check_export(load_checkpoint(stored).playing_network(), model, 7) < 1e-4
    assert (compiled_form_of_file(model, 7) is not None) == name.startswith("star")
    assert state.learner.step(state.replay.draw(8), 1.0)


@pytest.mark.parametrize("writes_that_fit", [0, 1, 2, 3])
def test_a_full_disk_leaves_the_last_checkpoint_whole(stored_run, monkeypatch, writes_that_fit):
    state, room = open_state(stored_run), iter(range(writes_that_fit))
    history, held = list(state.run.history), len(state.replay)
    state.replay.add(state.replay.newest(10))
    state.run.totals.positions += 10

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(ValueError, match="No space left"):
        save(state)
    resumed = open_state(stored_run)
    assert (resumed.run.history, len(resumed.replay)) == (history, held)
    assert not list(stored_run.rglob("*.partial"))


@pytest.mark.parametrize("kind", ["cut", "pickle", "onnx"])
def test_a_damaged_or_foreign_checkpoint_is_refused(stored_run, kind):
    path = stored_run / "checkpoint.safetensors"
    if kind == "pickle":
        torch.save({"weight": torch.zeros(1)}, path)
    else:
        path.write_bytes(path.read_bytes()[:-50] if kind == "cut" else load_model(VERSION_1).data)
    with pytest.raises(ValueError, match="damaged or not a gomoku-zero checkpoint"):
        load_checkpoint(stored_run)


def test_init_carries_another_runs_training_into_the_presets_larger_network(train_here, tmp_path):
    train_here(STAR_VERSION_1, size=6, learner={"wait_positions": 0})
    tmp_path /= "run"
    before, after, rows = (
        load_checkpoint(STAR_VERSION_1),
        load_checkpoint(tmp_path),
        read_metrics(tmp_path),
    )
    assert after.shape == validated(PRESETS["quick"], "quick").network != before.shape
    assert after.info.games == before.info.games + rows[-1]["games"]
    assert rows[-1]["step"] > before.info.step
    assert rows[0]["evaluations"] > 0  # no pattern start
    assert rows[-1]["replay"] == rows[-1]["positions"]  # those of another board size are no use


def test_init_takes_over_the_replay_and_a_resume_finds_both_parts(train_here, tmp_path, capsys):
    held, last = read_metrics(STAR_VERSION_1)[-1]["replay"], train_here(STAR_VERSION_1, games=5)[-1]
    assert f"{held} positions taken over" in capsys.readouterr().err
    replay = open_state(tmp_path / "run").replay
    assert len(replay) == last["replay"] == held + last["positions"]
    (first,) = (STAR_VERSION_1 / "replay").iterdir()
    stored, taken = np.load(first), replay.newest(len(replay))[:held]
    assert all((taken[name] == stored[name]).all() for name in stored.dtype.names)


def test_a_run_of_four_in_a_row_keeps_its_game(train_here, tmp_path):
    train_here(size=6, connect=4)
    run = RunDirectory(tmp_path / "run")
    model = load_model(run.model)
    games = [load_games(file)[0].game for file in run.games()]
    assert {each.kind for each in (model.info, *games)} == {(6, "freestyle", 4)}
    with pytest.raises(GomokuError, match="--size 6 --connect 4"):
        model.check_fits(Game(6))
    with pytest.raises(GomokuError, match="connect = 4, and cannot continue with 5"):
        train_here(size=6, connect=5)
