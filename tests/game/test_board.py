import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gomoku_zero import Game
from gomoku_zero.game.board import BLACK, cell_at, pattern_at
from gomoku_zero.game.patterns import Pattern, Threat
from tests.reference import RULES, crowded_game, is_forbidden, makes_five, point, stones_of

games = st.builds(
    crowded_game,
    seed=st.integers(0, 10**6),
    size=st.integers(5, 22),
    rule=st.sampled_from(RULES),
    moves=st.integers(0, 70),
)


@pytest.mark.parametrize(
    ("line", "rule", "pattern"),
    [
        ("XX*XX", "standard", Pattern.FIVE),
        ("XXX*XX", "freestyle", Pattern.FIVE),
        ("XXX*XX", "standard", Pattern.DEAD),
        ("*XXXXX", "standard", Pattern.DEAD),
        ("XXX*XX", "renju", Pattern.FOUL),
        (".XX*X.", "renju", Pattern.OPEN_FOUR),
        ("X.X*X.X", "freestyle", Pattern.OPEN_FOUR),
        ("X.X*X.X", "renju", Pattern.FOUL),
        ("X.*XXX.", "standard", Pattern.FOUR),
        ("OXX*X.", "freestyle", Pattern.FOUR),
        ("OXX*XO", "freestyle", Pattern.DEAD),
        ("..X*X..", "freestyle", Pattern.OPEN_THREE),
        (".X*.X.", "freestyle", Pattern.BROKEN_THREE),
        ("O.X*X.O", "freestyle", Pattern.CLOSED_THREE),
        ("X*X..", "freestyle", Pattern.CLOSED_THREE),
        (".X.*..", "freestyle", Pattern.OPEN_TWO),
        ("OX*...", "freestyle", Pattern.CLOSED_TWO),
    ],
)
def test_a_line_from_the_left_edge_has_its_pattern(line, rule, pattern):
    black, white = ([(x, 7) for x, mark in enumerate(line) if mark == c] for c in "XO")
    board = Game.from_stones(black, white, rule=rule).board()
    assert pattern_at(board, cell_at(line.index("*"), 7), BLACK, 0) == pattern


@given(games)
def test_the_board_knows_every_point_that_makes_five(game):
    board, stones = game.board(), stones_of(game)
    for index, colour in enumerate(("black", "white")):
        fives = {p for p in game.empty_points() if board.threats[index, cell_at(*p)] == Threat.FIVE}
        assert fives == {p for p in game.empty_points() if makes_five(stones, p, colour, game.rule)}
        assert board.threat_counts[index, Threat.FIVE] == len(fives)


@given(games)
def test_the_board_depends_on_the_stones_and_not_on_how_they_came(game):
    for _ in range(len(game.moves) // 2):
        game.undo()
    played = game.board()
    built = Game.from_stones(
        game.stones("black"), game.stones("white"), game.to_move, game.rule, game.size
    ).board()
    for name in ("key", "stones", "threats", "threat_counts", "line_keys"):
        assert np.array_equal(played[name], built[name]), name


@pytest.mark.parametrize("seed", range(25))
def test_forbidden_points_agree_with_the_reference(seed):
    game = crowded_game(seed, 11, "renju", moves=44)
    game = Game.from_stones(game.stones("black"), game.stones("white")[::3], rule="renju", size=11)
    stones = stones_of(game)
    assert game.forbidden() == {p for p in game.empty_points() if is_forbidden(stones, p, 11)}


def test_published_forbidden_points(test_data):
    for line in (test_data / "positions/renju-points.jsonl").read_text().splitlines():
        case = json.loads(line)
        game = Game.from_stones(case["black"], case["white"], rule="renju")
        assert (point(case["point"]) in game.forbidden()) == case["forbidden"], case
    for line in (test_data / "positions/renju-boards.jsonl").read_text().splitlines():
        case = json.loads(line)
        game = Game.from_stones(case["black"], case["white"], rule="renju")
        assert game.forbidden() == set(map(point, case["forbidden"])), case
