import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from gomoku_zero import Analysis, Game, GomokuError, Player, load_games, make_player, match
from gomoku_zero.players.network import shipped_model

ROOT = Path(__file__).parents[2]


class Stubborn(Player):
    def __init__(self):
        self.times = []

    def analyse(self, game):
        self.times.append(self.ms)
        game.play(game.legal_moves()[-1])  # the game is its own copy
        return Analysis(move=(0, 0))


class Careless(Player):
    def analyse(self, game):
        return game.legal_moves()[0]


@pytest.fixture
def without_workers(monkeypatch):
    """Plays in this process. Each batch of `workers` games finishes in the reverse order."""

    def in_batches(function, jobs, workers):
        while batch := [job for _, job in zip(range(workers), jobs, strict=False)]:
            yield from map(function, reversed(batch))

    monkeypatch.setattr("gomoku_zero.arena.match.map_unordered", in_batches)


def test_a_sequential_test_stops_at_the_same_pair_with_any_number_of_workers(without_workers):
    results = [match("random", "random", size=7, sprt=(0, 200), workers=n) for n in (1, 5)]
    one, five = ((result.wins, result.losses, result.sprt) for result in results)
    assert one == five
    result, test = results[0], results[0].sprt
    assert (test["decision"], result.complete) == ("H0", True)
    assert test["llr"] <= test["lower"]
    assert 2 * sum(test["pentanomial"]) == result.games < 100
    halves = sum(half * pairs for half, pairs in enumerate(test["pentanomial"]))
    assert halves == 2 * result.wins + result.draws


def test_games_is_the_most_that_a_sequential_test_plays(without_workers):
    result = match("greedy", "random", size=7, sprt="0,5", games=5)
    assert (result.games, result.complete, result.sprt["decision"]) == (5, True, None)
    assert result.sprt["pentanomial"] == [0, 0, 0, 0, 2]


def test_swap2_results_go_to_the_player_whichever_colour_it_took(without_workers, tmp_path):
    result = match("greedy", "random", size=9, games=6, swap2=True, clock=60, save=tmp_path)
    records = [load_games(path)[0] for path in tmp_path.iterdir()]
    assert [getattr(record, record.result) for record in records] == ["greedy"] * result.wins
    assert result.as_black["games"] == sum(record.black == "greedy" for record in records) > 3
    assert sum(record.comments[3].startswith("greedy places") for record in records) == 3
    for record in records:
        last = len(record.game.moves)
        assert record.comments[last].startswith("value +") and record.properties[last]


@pytest.mark.parametrize(
    ("players", "options", "cause"),
    [
        (["random"], {}, "two players"),
        ([Stubborn, "random"], {}, "instance of a subclass of Player"),
        ([Player(), "random"], {}, r"define analyse\(self, game\)"),
        ([Careless(), "random"], {}, r"Careless.analyse returned \(0, 0\); return Analysis"),
        (["random"] * 3, {"sprt": "0,5"}, "only two"),
        (["random"] * 2, {"swap2": True, "openings": "a.txt"}, "leave --openings out"),
        (["random"] * 2, {"games": 0}, "games must be"),
        (["random"] * 2, {"draw_after": 0}, "draw_after must be a whole number, 9 or more"),
        (["random"] * 2, {"workers": 2.5}, "workers must be"),
    ],
)
def test_impossible_options_are_refused(players, options, cause):
    with pytest.raises(GomokuError, match=cause):
        match(*players, **options)


def test_a_player_object_is_told_its_time_and_forfeits_by_an_illegal_move(caplog):
    player = Stubborn()
    result = match(player, make_player("greedy"), games=2, size=9, clock=(60, 1), workers=2)
    assert (result.score, result.forfeits, result.sprt) == (0, 2, None)
    assert [each["spec"] for each in result.players] == ["Stubborn", "greedy"]
    assert player.times[0] == pytest.approx(1000 + 59_900 / 15)
    assert "one game at a time" in caplog.messages[0]
    assert "Stubborn made an illegal move: a9 is taken" in caplog.messages[1]


def test_the_example_player_beats_random_moves(capsys):
    runpy.run_path(str(ROOT / "examples" / "own_player.py"))
    assert capsys.readouterr().out.startswith("Against random: 100%")


def test_a_script_needs_no_main_guard_to_use_workers(tmp_path):
    (script := tmp_path / "script.py").write_text(
        f"import json, sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "from gomoku_zero import match\n"
        "print(json.dumps(match('random', 'random', games=2, size=7, workers=1).as_json()))\n"
    )
    output = subprocess.run([sys.executable, script], capture_output=True, check=True).stdout
    assert json.loads(output)["games"] == 2


def test_a_model_file_is_opened_again_only_when_it_has_changed(tmp_path, untrained_model):
    path = tmp_path / "model.onnx"
    path.write_bytes(untrained_model.read_bytes())
    first, second = (make_player(f"policy:model={path}") for _ in range(2))
    assert first.model is second.model
    path.write_bytes(shipped_model().data)
    game = Game.from_moves("h8 i9")
    priors = make_player(f"policy:model={path}").analyse(game).priors
    assert priors == make_player("policy").analyse(game).priors != first.analyse(game).priors
