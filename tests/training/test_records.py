"""`--records`: learning from games, and `agreement`."""

import random

import numpy as np
import pytest

from gomoku_zero import Game, GomokuError, agreement, encode, load_games, load_model, train
from gomoku_zero.game.notation import format_moves
from gomoku_zero.game.records import GameRecord
from gomoku_zero.game.symmetry import transform_point
from models.weight_files import load_checkpoint
from selfplay.samples import unpack_as_played
from tests.networks import graph_of
from training.imitation.games import read_games
from training.imitation.samples import samples_of

SMALL = {"network": {"blocks": 2, "channels": 16}, "learner": {"batch_size": 32}}


def extending_game(seed):
    """Two random stones, and then each side extends its row to the right, as far as it can."""
    dice = random.Random(seed)
    rows = [(dice.randrange(3), y) for y in dice.sample(range(7), 2)]
    return [(x + step, y) for step in range(5) for x, y in rows][:9]


def write_games(path, games, heading="# freestyle 7x7"):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join([heading, *(format_moves(moves, 7) for moves in games)]))
    return path


@pytest.fixture
def learn(tmp_path, monkeypatch):
    monkeypatch.setattr("training.publisher.export_graph", lambda n, _: graph_of(n.shape))

    def run(records, steps, folder="taught", **options):
        options |= {"preset": "quick", "device": "cpu", "settings": SMALL}
        return train(records=records, steps=steps, run_dir=tmp_path / folder, **options)

    return run


@pytest.mark.parametrize(("result", "values"), [("white", [-1, 1, -1]), (None, [0, 0, 0])])
def test_a_sample_is_a_position_with_its_move_and_the_movers_result(result, values):
    game = Game.from_stones("a1", "g7", size=7)
    before = []
    for move in ("d4", "c5", "g1"):
        before.append(encode(game))
        game.play(move)
    planes, policies, targets, draws = unpack_as_played(
        samples_of([GameRecord(game, result=result)]), 7
    )
    assert np.array_equal(planes, before)
    assert draws.tolist() == [result is None] * 3
    assert (policies.argmax(axis=1).tolist(), targets.tolist()) == ([24, 16, 48], values)


def test_no_held_out_game_is_learned_even_as_a_turned_copy(tmp_path):
    games = [extending_game(seed) for seed in range(40)]
    turned = [[transform_point(move, 5, 7) for move in moves] for moves in games]
    found = read_games(write_games(tmp_path / "games.txt", games + turned), {}, print)
    learned = {
        tuple(transform_point(move, symmetry, 7) for move in record.game.moves)
        for record in found.learned
        for symmetry in range(8)
    }
    assert 3 <= len(found.held_out) <= 4 and len(found.learned) >= 60
    assert learned.isdisjoint(tuple(record.game.moves) for record in found.held_out)


def test_a_folder_gives_its_commonest_game_and_names_what_is_left_out(tmp_path):
    write_games(tmp_path / "a.txt", map(extending_game, range(5)))
    write_games(tmp_path / "more/b.txt", [extending_game(9)], "# standard 7x7")
    assert [record.game.rule for record in load_games(tmp_path)] == ["freestyle"] * 5 + ["standard"]
    (tmp_path / "notes.txt").write_text("Games of the club")
    with pytest.raises(GomokuError, match=r"notes\.txt, line 1"):
        load_games(tmp_path)
    said = []
    assert read_games(tmp_path, {}, said.append).kind == (7, "freestyle", 5)
    assert "notes.txt" in said[0] and "standard on 7 x 7 (1)" in said[1]
    write_games(tmp_path / "c.txt", map(extending_game, range(10, 13)), "# standard 7x7")
    for rule, games in ("standard", 4), ("renju", 9):  # the first picks, and the second overrides
        found = read_games(tmp_path, {"rule": rule}, print)
        assert (found.kind.rule, len(found.learned + found.held_out)) == (rule, games)
    with pytest.raises(GomokuError, match="fewer than two different games"):
        read_games(tmp_path / "more", {}, print)


def test_it_learns_a_habit_resumes_and_goes_on_by_self_play(tmp_path, learn, train_here):
    records = write_games(tmp_path / "games.txt", map(extending_game, range(60)))
    first = learn(records, 1)
    run = learn(records, 200)
    last, unseen = run.metrics[-1], agreement(run.directory / "held-out.sgf", run.model)
    assert first.metrics[-1]["model_top1"] < 0.1 and unseen.top1 > 0.35
    assert unseen.top1 == pytest.approx(last["model_top1"], abs=1e-3)
    assert unseen.positions == 9 * unseen.games and last["iteration"] == len(run.metrics)
    with pytest.raises(GomokuError, match="give --records again"):
        train(run_dir=run.directory, steps=1)

    rows = train_here(init=run.directory, learner={"wait_positions": 0})
    assert rows[-1]["step"] == last["model_step"] + 5 and rows[-1]["evaluations"]
    with pytest.raises(GomokuError, match="learns by self-play"):
        learn(records, 1, "run")


def test_games_that_teach_nothing_end_the_run_early_with_its_best_network(tmp_path, learn):
    points = Game(7).empty_points()
    games = [random.Random(seed).sample(points, 8) for seed in range(10)]
    run = learn(write_games(tmp_path / "random.txt", games), 100_000)
    best = min(run.metrics, key=lambda row: row["held_out_loss"])
    assert run.metrics[-1]["step"] < 1000 and best is not run.metrics[-1]
    assert load_model(run.model).info.step == load_checkpoint(run.directory).info.step
    assert load_model(run.model).info.step in (best["step"], 0)
