"""Which network gets into model.onnx."""

import itertools
import math
import threading

import numpy as np
import pytest

from gomoku_zero import load_model
from gomoku_zero.arena.elo import Tally
from gomoku_zero.evaluation.model import Model
from gomoku_zero.game.game import Game
from tests.networks import model_bytes, small_network
from tests.training.test_runs import wait_for
from training.config import Config, RatingSettings
from training.directory import RunDirectory
from training.progress.report import Report
from training.rating import verdict
from training.rating.gate import Gate, Moment
from training.rating.matches import Trial
from training.rating.standing import Opponent
from training.totals import Inheritance, Totals

NIGHT, RATINGS = 8 * 3600, 32
LAST = Moment(NIGHT, 0, has_learned=True, is_last=True, ran_out=True)


def passes(elo, rng, draws=0.2, must_be_better=False):
    """One simulated match of a night, of up to 1,000 pairs."""
    score, test = 1 / (1 + 10 ** (-elo / 400)), verdict.Test.new(RATINGS, must_be_better)
    chances = [1 - score - draws / 2, draws, score - draws / 2]
    for pair in rng.choice([0, 0.5, 1], (1000, 2), p=chances).sum(axis=1):
        test.sprt.add_pair(pair)
        if test.is_decided:
            break
    return test.has_passed


def test_a_network_that_is_50_elo_weaker_passes_in_under_one_night_in_twenty():
    """The chance of each count of pairs is too small to sample, so the pairs come from an even
    match, and each pass counts by how much less likely the weaker network would have played it.
    """
    rng, weights = np.random.default_rng(0), []
    score = 1 / (1 + 10 ** (50 / 400))
    weak, even = np.array([0.9 - score, 0.2, score - 0.1]), np.array([0.4, 0.2, 0.4])
    for _ in range(40):
        test, weight = verdict.Test.new(RATINGS, False), 1.0
        while not test.is_decided:
            games = rng.choice(3, 2, p=even)
            weight *= (weak[games] / even[games]).prod()
            test.sprt.add_pair(games.sum() / 2)
        weights.append(weight * test.has_passed)
    assert 0.005 < 1 - (1 - np.mean(weights)) ** RATINGS < 0.05


@pytest.mark.parametrize(
    ("elo", "must_be_better", "least", "most"),
    [(-150, False, 0, 0), (10, False, 9, 10), (0, True, 0, 0), (60, True, 9, 10)],
)
def test_who_passes(elo, must_be_better, least, most):
    rng = np.random.default_rng(0)
    assert least <= sum(passes(elo, rng, 0.2, must_be_better) for _ in range(10)) <= most


@pytest.fixture
def strengths(monkeypatch):
    """The Elo of each step's network, by which its games are simulated."""
    elos, rng = {}, np.random.default_rng(0)

    def play(ours, theirs, *_):
        wins = int((rng.random(2) < 1 / (1 + 10 ** ((theirs - ours) / 400))).sum())
        return Tally(wins, 2 - wins)

    matches = "training.rating.matches"
    monkeypatch.setattr(f"{matches}.play_both_colours", play)
    monkeypatch.setattr(f"{matches}.opening", lambda *_: None)
    monkeypatch.setattr(f"{matches}._bare_search", lambda model, *_: elos[model.info.step])
    monkeypatch.setattr(f"{matches}.make_player", lambda spec, seed: 512 * ("classical" in spec))
    monkeypatch.setattr(f"{matches}.mover", lambda elo: elo)
    return elos


def model(step):
    return model_bytes(small_network(), size=7, step=step)


def open_gate(run, first=0, seconds=NIGHT, games=600, say=print):
    config = Config(size=7, rating=RatingSettings(games=games))
    gate = Gate(config, run, Totals(inherited=Inheritance(step=first)), say)
    gate.open(model(first), seconds, threading.Event())
    return gate


def test_a_collapse_stays_out_of_model_onnx_and_is_reported(tmp_path, strengths):
    strengths |= {0: -400, 1: 100, 2: 450, 3: 300, 4: 500, 5: 800, 6: 900}
    run, history = RunDirectory(tmp_path / "R&D"), []
    gate, report = open_gate(run), Report(run, Config())
    for step in range(1, 7):
        history.append({"seconds": 60 * step, "games": step, **gate.consider(model(step), LAST)})
        assert load_model(run.root).info.step == history[-1]["model_step"]
        if step in (2, 3, 4):
            report.iteration(history, last=False)
            assert ("collapsed" in run.report.read_text()) == (step > 2)
    assert "It has recovered" in run.report.read_text() and "R&amp;D" in run.report.read_text()
    assert [row["model_step"] for row in history] == [1, 2, 2, 4, 5, 6]
    opponents = [row["opponent"].split(":")[0].split()[-1] for row in history]
    assert opponents == ["alphabeta", "classical", "2", "2", "2", "5"]
    for row in history:
        assert row["elo_low"] < strengths[row["rated_step"]] < row["elo_high"]
        assert row["first_network_score"] > 0.7


def test_a_rating_rests_on_sixty_games_however_little_time_it_has(tmp_path, strengths, monkeypatch):
    strengths |= {0: 0, 1: 0}
    ticks = iter(np.arange(0, 1e3, 0.05))  # 60 games then take one and a half times what it has
    monkeypatch.setattr("time.thread_time", lambda: next(ticks))
    row = open_gate(RunDirectory(tmp_path)).consider(model(1), LAST._replace(length=120))
    assert row["rating_games"] == 60


def test_a_short_run_of_a_slow_network_still_ends_with_its_best(tmp_path, strengths, monkeypatch):
    strengths |= {0: 0, 1: 0, 2: 400}
    monkeypatch.setattr("time.thread_time", itertools.count().__next__)  # a second for two games
    gate, end = open_gate(RunDirectory(tmp_path)), LAST._replace(length=60)
    assert [gate.consider(model(step), end)["model_step"] for step in (1, 2)] == [1, 2]


def test_the_starting_network_stays_until_it_is_clearly_beaten(tmp_path, strengths):
    strengths |= {7: 500, 8: 500, 9: 650}
    run = RunDirectory(tmp_path)
    gate = open_gate(run, first=7)
    run.model.write_bytes(model(7))
    assert [gate.consider(model(step), LAST)["model_step"] for step in (8, 9)] == [7, 9]


def test_four_games_promote_nothing(tmp_path, strengths):
    strengths |= {7: 0, 8: 2000}
    run = RunDirectory(tmp_path)
    gate = open_gate(run, first=7, games=4)
    run.model.write_bytes(model(7))
    row = gate.consider(model(8), LAST)
    assert (row["gate_score"], row["gate_games"], row["model_step"]) == (1, 4, 7)


def test_a_rating_is_played_in_another_process_which_may_die(tmp_path, monkeypatch):
    run, said, middle = RunDirectory(tmp_path), [], Moment(NIGHT, math.inf, has_learned=True)
    gate = open_gate(run, games=4, say=said.append)
    monkeypatch.setattr(gate, "_is_due", lambda _: gate._candidate is None)
    try:
        assert gate.consider(model(1), middle) == {}
        gate._process._process.kill()
        wait_for(lambda: gate.consider(model(2), middle) or said)
        row = wait_for(lambda: gate.consider(model(3), middle))
    finally:
        gate.close()
    assert (row["rated_step"], row["rating_games"], len(said)) == (2, 4, 1)
    assert Model(run.snapshot(2).read_bytes(), run.model).info == load_model(run.root).info


def test_a_lucky_match_does_not_lift_the_scale(tmp_path, strengths, monkeypatch):
    """On a plateau, the gate's games take all the time. Of many short matches, one reaches 80%."""
    strengths |= {0: 0, 1: 600} | dict.fromkeys(range(2, 26), 790)  # 75% against the first
    monkeypatch.setattr("time.thread_time", itertools.count(step=0.25).__next__)
    gate = open_gate(RunDirectory(tmp_path))
    rows = [gate.consider(model(step), LAST) for step in range(1, 26)]
    assert {row["opponent"] for row in rows[1:]} == {"the network of step 1"}
    games = [row["rating_games"] for row in rows[1:]]
    assert max(games) > 350 and min(games) == 60


def test_a_slow_network_has_its_overtime_once_with_each_opponent(strengths, monkeypatch):
    """It outgrows its opponent, whom it thus meets three times: to begin, go on and confirm."""
    strengths |= {0: 0, 1: 0, 2: 2000}
    monkeypatch.setattr("time.thread_time", itertools.count().__next__)  # a second for two games
    trial = Trial(
        Game(),
        model(2),
        {step: model(step) for step in (0, 1)},
        opponent=Opponent(step=1),
        first=Opponent(step=0),
        holder=None,
        test=verdict.Test.new(1, must_be_better=False),
        games=400,
        seconds=1,
        most_seconds=8,
        gate_seconds=8,
    )
    assert trial.play().rating.games == 16
