"""The learning rate over a network's whole training, and a run's planned length."""

import shutil

import numpy as np
import pytest

from gomoku_zero import GomokuError
from gomoku_zero.words import duration
from models.weight_files import load_checkpoint
from tests.networks import TRAINED
from training import clock
from training.learning.learner import Learner
from training.learning.schedule import rate_share


@pytest.fixture
def shares(monkeypatch):
    """Of the whole training, at each step."""
    seen = []
    monkeypatch.setattr("training.loop.rate_share", lambda _, share: seen.append(share) or 0.1)
    return seen


@pytest.fixture
def a_minute_a_step(monkeypatch):
    now, step = [0.0], Learner.step

    def slow_step(*arguments):
        now[0] += 60
        return step(*arguments)

    monkeypatch.setattr(clock, "now", lambda: now[0])
    monkeypatch.setattr(Learner, "step", slow_step)
    monkeypatch.setattr("training.rating.gate.Gate._is_due", lambda *_: False)
    monkeypatch.setattr("training.commands.train.final_matches", lambda *_: [])


def test_the_rate_warms_up_and_then_falls_in_a_straight_line():
    assert rate_share(24, 0.0) == 0.25
    assert [rate_share(500, share) for share in (0, 0.5, 1, 1.1)] == pytest.approx(
        [1, 0.51, 0.02, 0.02]
    )


def test_an_extension_goes_on_from_its_place_in_the_longer_line(train_here, shares):
    train_here(steps=10)
    assert train_here(steps=30)[-1]["step"] == 40
    assert shares == pytest.approx([*np.arange(10) / 10, *np.arange(10, 40) / 40])


def test_the_training_that_came_with_init_is_the_first_part_of_the_line(train_here, shares):
    source = load_checkpoint(TRAINED)
    train_here(TRAINED, network=source.shape.model_dump(), learner={"wait_positions": 0})
    before = source.info.step
    assert shares == pytest.approx(np.arange(before, before + 5) / (before + 5))


def test_a_plan_is_one_line_over_several_evenings(train_here, shares, a_minute_a_step, capsys):
    train_here(total_minutes=20, steps=8)
    train_here(steps=0, minutes=5)
    assert f"{duration(1200)} in all, with {duration(720)} to go" in capsys.readouterr().err
    assert train_here(steps=0)[-1]["seconds"] == 20 * 60
    assert shares == pytest.approx(np.arange(20) / 20)
    assert "A larger --total-minutes trains on" in capsys.readouterr().out
    with pytest.raises(GomokuError, match="has had its 20 minutes"):
        train_here(steps=0, total_minutes=20)
    assert train_here(steps=0, total_minutes=22)[-1]["step"] == 22


def test_a_run_that_lost_its_replay_refills_it_before_it_learns(train_here, tmp_path, capsys):
    settings = {"learner": {"wait_positions": 300}}
    before = train_here(**settings)[-1]
    shutil.rmtree(tmp_path / "run" / "replay")
    waiting = train_here(steps=0, games=1, **settings)[-1]
    missing = min(300, waiting["positions"]) - waiting["replay"]
    assert waiting["step"] == before["step"]
    assert f"Learning waits for {missing} more positions" in capsys.readouterr().out
    last = train_here(steps=1, **settings)[-1]
    assert last["step"] == before["step"] + 1 and last["replay"] >= 300
