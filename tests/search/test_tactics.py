"""The quick win by fours and the list of viable moves, against the slow rules."""

import random

import numpy as np
import pytest

from gomoku_zero import Game
from gomoku_zero.game.board import MAX_POINTS, point_at
from gomoku_zero.game.patterns import Threat
from gomoku_zero.search.forced import list_viable_moves
from gomoku_zero.search.fours import NO_WIN, FoursSearch, win_by_fours
from tests.reference import RULES, crowded_game, is_forbidden, makes_five, point, stones_of


def fives(game, colour):
    stones = stones_of(game)
    return [p for p in game.empty_points() if makes_five(stones, p, colour, game.rule)]


def is_foul(game, p):
    in_force = game.rule == "renju" and game.to_move == "black"
    return in_force and is_forbidden(stones_of(game), p, game.size)


def cannot_be_stopped(game, attacker):
    """With the defender to move."""
    threats = fives(game, attacker)
    unblockable = len(threats) > 1 or (len(threats) == 1 and is_foul(game, threats[0]))
    return unblockable and not fives(game, game.to_move)


def tense_game(seed, rule):
    """Random moves, of which none leaves a point that makes a five or an open four."""
    rng, game = random.Random(seed), Game(9, rule)
    for move in rng.sample(game.empty_points(), 30 + seed % 20):
        game.play(move)
        if game.result or game.board().threat_counts[:, Threat.OPEN_FOUR :].any():
            game.undo()
    return game


def viable_moves(game):
    cells = np.zeros(MAX_POINTS + 1, np.int64)
    return [point_at(cell) for cell in cells[: list_viable_moves(game.board(), cells)]]


@pytest.mark.parametrize("rule", RULES)
def test_every_win_by_fours_is_forced_move_by_move(rule):
    long_wins = 0
    for seed in range(100):
        game, search = tense_game(seed, rule), FoursSearch.new()
        attacker, plies = game.to_move, win_by_fours(game.board(), search, 200)
        if plies in (NO_WIN, 1):
            assert bool(fives(game, attacker)) == (plies == 1)
            continue
        for move in map(point_at, search.line[: plies - 2]):
            assert not is_foul(game, move)
            if game.to_move != attacker:
                assert fives(game, attacker) == [move]
                assert not fives(game, game.to_move)
            game.play(move)
        assert cannot_be_stopped(game, attacker)
        long_wins += plies > 3
    assert long_wins >= 10


def test_a_block_that_makes_a_four_refutes_a_four_three():
    black, white = "e8 f8 g8 h9 h10", "d8 i5 i6 a1"
    search = FoursSearch.new()
    assert win_by_fours(Game.from_stones(black, white).board(), search, 100) == 5
    assert point_at(search.line[0]) == point("h8")
    assert win_by_fours(Game.from_stones(black, white + " i7").board(), search, 100) == NO_WIN


@pytest.mark.parametrize("rule", RULES)
def test_every_move_that_is_left_out_loses_to_fours(rule):
    narrowed = 0
    for seed in range(60):
        game = crowded_game(seed, 8, rule, 14 + seed % 7)
        viable = viable_moves(game)
        assert len(set(viable)) == len(viable)
        assert not any(is_foul(game, move) for move in viable)
        if fives(game, "black") or fives(game, "white"):
            continue
        left_out = set(game.legal_moves()) - set(viable)
        narrowed += bool(left_out)
        for move in left_out:
            game.play(move)
            search = FoursSearch.new()
            assert win_by_fours(game.board(), search, 1000) != NO_WIN, (game, move)
            game.undo()
    assert narrowed >= 5
