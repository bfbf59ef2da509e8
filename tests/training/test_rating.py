import itertools
import threading
from pathlib import Path

import pytest

from gomoku_zero import Game, load_model
from gomoku_zero.arena.elo import Tally
from gomoku_zero.evaluation.model import Model
from tests.networks import STAR, model_bytes, small_network
from training.directory import MAX_SNAPSHOTS, RunDirectory
from training.progress.words import final_matches_in_words
from training.rating import final, verdict
from training.rating.matches import Trial
from training.rating.standing import BASELINE, STRONGER, Opponent, Rating, Standing


def rating(step, opponent, score, games=60):
    return Rating(
        step=step, elo=700, elo_low=600, elo_high=800, opponent=opponent, score=score, games=games
    )


@pytest.mark.parametrize(
    ("opponent", "score", "games", "takes_over"),
    [
        (BASELINE, 0.8, 60, False),
        (STRONGER, 0.1, 60, False),
        (STRONGER, 0.4, 60, True),
        (STRONGER, 1, 10, False),  # a lucky short match
        (Opponent(step=1), 0.7, 60, False),
        (Opponent(step=1), 0.85, 60, True),
    ],
)
def test_when_a_snapshot_takes_the_scale_over(opponent, score, games, takes_over):
    standing = Standing()
    standing.admit(rating(5, opponent, score, games), has_passed=False)
    assert standing.opponent == (Opponent(elo=700, margin=100, step=5) if takes_over else opponent)
    assert (5 in standing.steps_to_keep()) == takes_over


def test_real_games_continue_the_scale_and_show_a_trained_network_ahead_of_the_first():
    untrained, anchor = model_bytes(small_network(shape=STAR)), Opponent(elo=5000, margin=900)
    test = verdict.Test.new(1, must_be_better=False)
    trial = Trial(
        Game(), load_model().data, {0: untrained}, anchor, anchor, anchor, test, 6, 0, 600, 600
    )
    outcome = trial.play()
    assert outcome.first == outcome.holder == Tally(wins=6) and not outcome.has_passed
    assert outcome.rating.elo == 5000 + Tally(wins=6).elo
    assert outcome.rating.elo_high - outcome.rating.elo > 900


@pytest.mark.parametrize("kept", [2, 57])
def test_snapshots_are_thinned_evenly_around_those_still_needed(tmp_path, kept):
    run = RunDirectory(tmp_path)
    run.snapshot(0).parent.mkdir()
    for step in range(1, 201):
        run.snapshot(step).touch()
        run.thin_snapshots({kept})
    steps = [step for step in range(1, 201) if run.snapshot(step).exists()]
    assert len(steps) == MAX_SNAPSHOTS
    assert {1, kept, 200} <= set(steps)
    assert max(b - a for a, b in itertools.pairwise(steps)) <= 20


def test_the_last_matches_are_at_equal_time_against_alphabeta_and_the_shipped_model(monkeypatch):
    def play_both_colours(ours, theirs, _):
        assert ours.ms == theirs.ms == 100
        return Tally(1, 1) if hasattr(theirs, "model") else Tally(2)

    monkeypatch.setattr(final, "mover", lambda player: player)
    monkeypatch.setattr(final, "play_both_colours", play_both_colours)
    model = Model(model_bytes(small_network()), Path("model.onnx"))
    results = final.final_matches(model, Game(), 600, threading.Event())
    alphabeta, shipped = final_matches_in_words({"final_matches": results})
    assert alphabeta.startswith("Against alphabeta at equal time: 100% of 400 games at 100 ms")
    assert shipped.endswith("50% of 400 games at 100 ms a move, +0 Elo (likely -34 to +34).")


def test_a_run_that_was_stopped_reports_no_last_matches():
    interrupted = threading.Event()
    interrupted.set()
    assert final.final_matches(load_model(), Game(), 600, interrupted) == []


def test_the_last_matches_really_play_and_admit_when_they_cannot_tell(monkeypatch):
    monkeypatch.setattr(final, "_MOST_GAMES", 2)
    results = final.final_matches(load_model(), Game(), 10, threading.Event())
    assert final_matches_in_words({"final_matches": results}) == [
        "Against alphabeta at equal time: too few games to tell (2).",
        "Against the shipped model at equal time: model.onnx is still that very network.",
    ]
