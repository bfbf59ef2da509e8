import json
import random

import numpy as np
import pytest
from typer.testing import CliRunner

from gomoku_zero import Game
from gomoku_zero.arena.tuning.fit import fit_choices, fit_weights
from gomoku_zero.arena.tuning.samples import Samples, play_for_samples
from gomoku_zero.errors import FileError
from gomoku_zero.frontends.cli import app
from gomoku_zero.search.alphabeta.searcher import Searcher, Settings
from gomoku_zero.search.alphabeta.weights import REFERENCE, load_weights


def test_the_fit_finds_the_weights_that_made_the_choices():
    features = np.random.default_rng(0).integers(0, 3, (5000, 4, 3))
    real = np.broadcast_to([True, True, True, False], (5000, 4))
    odds = np.exp(features @ [1.5, -0.5, 0.0]) * real
    fitted = fit_choices(features, odds / odds.sum(axis=1, keepdims=True), real)
    assert fitted == pytest.approx([1.5, -0.5, 0.0], abs=0.02)


def test_a_few_games_teach_that_threes_beat_twos():
    searcher = Searcher(Settings(REFERENCE, 10, nodes=200, selective=True))
    games = [play_for_samples(searcher, Game(), random.Random(seed)) for seed in range(60)]
    weights = fit_weights(Samples.join(games), width=10)
    for terms in (weights.patterns, weights.opponent, weights.making, weights.spoiling):
        assert terms["open_three"] > max(0, terms["open_two"])


def test_tune_writes_a_weights_file_and_reports_both_colours(tmp_path, monkeypatch):
    def in_this_process(function, jobs, workers):  # seven workers would take long to start
        return (function(job) for job in jobs)

    monkeypatch.setattr("gomoku_zero.arena.tuning.rounds.map_unordered", in_this_process)
    monkeypatch.setattr("gomoku_zero.arena.match.map_unordered", in_this_process)
    path = tmp_path / "tuned.toml"
    options = ["--games", "20", "--size", "9", "--workers", "1", "--json"]
    result = CliRunner().invoke(app, ["tune", "-o", str(path), *options], catch_exceptions=False)
    report = json.loads(result.stdout)
    assert sum(report["as_black"].values()) == sum(report["as_white"].values()) == 1
    assert load_weights(path).making["open_three"] > 0


def test_tune_refuses_a_folder_before_it_plays(tmp_path):
    with pytest.raises(FileError, match="cannot write"):
        CliRunner().invoke(app, ["tune", "-o", str(tmp_path)], catch_exceptions=False)
