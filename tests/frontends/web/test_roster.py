from pathlib import Path

import pytest

from gomoku_zero.errors import ModelError
from gomoku_zero.frontends.web import limits
from gomoku_zero.frontends.web.roster import Roster


def test_a_player_is_reused_but_never_shared():
    roster = Roster([])
    with roster.borrow("random", None) as first, roster.borrow("random", None) as second:
        assert first is not second
    with roster.borrow("random", None) as again:
        assert again is first


def test_the_longest_unused_player_is_dropped(monkeypatch):
    monkeypatch.setattr(limits, "IDLE_PLAYERS", 1)
    roster, players = Roster([]), []
    for name in ("random", "greedy", "random"):
        with roster.borrow(name, None) as player:
            players.append(player)
    assert players[0] is not players[2]


def test_models_get_distinct_names():
    paths = ["runs/quick", "old/quick/model.onnx", "best.onnx"]
    assert Roster([*map(Path, paths)]).models == ["quick", "quick (2)", "best.onnx", "built-in"]


def test_an_error_does_not_say_where_a_model_is_kept(tmp_path):
    (tmp_path / "mine.onnx").write_text("not a model")
    with pytest.raises(ModelError) as error, Roster([tmp_path / "mine.onnx"]).borrow("hard", None):
        pass
    assert "mine.onnx" in str(error.value) and tmp_path.name not in str(error.value)
