"""The compiled search against slow and obvious versions of its parts."""

from itertools import combinations

import pytest

from gomoku_zero import make_player
from gomoku_zero.game.board import cell_at, pattern_at
from gomoku_zero.game.patterns import Pattern
from gomoku_zero.search.alphabeta.moves import faces_four, is_threatened, ranked_moves
from gomoku_zero.search.alphabeta.scores import DECIDED, UNKNOWN, build_tables, evaluate, verdict
from gomoku_zero.search.alphabeta.weights import MAX_WIDTH, REFERENCE
from tests.reference import RULES, crowded_game


def quiet_games(count, size=15, rule="freestyle", moves=10):
    games = (crowded_game(seed, size, rule, moves) for seed in range(50 * count))
    quiet = (g for g in games if verdict(g.board()) == UNKNOWN and not is_threatened(g.board()))
    return [next(quiet) for _ in range(count)]


def slow_total(game, colour):
    board, total = game.board(), 0
    for point in game.empty_points():
        lines = sorted(pattern_at(board, cell_at(*point), colour, d) for d in range(4))
        names = [Pattern(line).name.lower() for line in reversed(lines)]
        terms = names + ["-".join(pair) for pair in combinations(names, 2)]
        total += sum(REFERENCE.patterns.get(term, 0) for term in terms)
    return total


def slow_minimax(game, depth, width):
    """Threats are answered up to two moves past the depth, and fours always."""
    board = game.board()
    if verdict(board) != UNKNOWN:
        return verdict(board)
    if depth <= 0 and not faces_four(board) and (depth <= -2 or not is_threatened(board)):
        return evaluate(board, build_tables(REFERENCE, game.rule))
    scores = []
    for move in ranked_moves(game, REFERENCE, width):
        game.play(move)
        scores.append(-slow_minimax(game, depth - 1, width))
        game.undo()
    return max(scores)


@pytest.mark.parametrize("size", [5, 15, 22])
def test_the_estimate_is_the_movers_total_less_nine_tenths_of_the_opponents(size):
    for seed in range(4):
        game = crowded_game(seed, size, moves=13 + seed)
        mover = game.board().to_move
        expected = slow_total(game, mover) - 0.9 * slow_total(game, 1 - mover)
        assert evaluate(game.board(), build_tables(REFERENCE, game.rule)) == round(expected)


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("size", [7, 15, 22])
def test_candidates_are_the_legal_points_within_two_of_a_stone(size, rule):
    for game in quiet_games(5, size, rule):
        near = {
            (x, y)
            for x, y in game.legal_moves()
            if any(max(abs(x - a), abs(y - b)) <= 2 for a, b in game.moves)
        }
        assert sorted(ranked_moves(game, REFERENCE, MAX_WIDTH)) == sorted(near)


def test_the_score_is_that_of_a_slow_minimax():
    player = make_player("alphabeta:depth=3,width=4")
    for game in quiet_games(8):
        expected = slow_minimax(game, 3, 4)
        score = player.analyse(game).score
        assert score == expected or min(abs(score), abs(expected)) > DECIDED


@pytest.mark.parametrize("rule", RULES)
def test_pruning_changes_the_work_and_not_the_score(rule):
    on, off = make_player("alphabeta:depth=5"), make_player("alphabeta:depth=5,prune=off")
    pairs = [(on.analyse(game), off.analyse(game)) for game in quiet_games(5, rule=rule, moves=7)]
    assert [a.score for a, _ in pairs] == [b.score for _, b in pairs]
    assert 10 * sum(a.nodes for a, _ in pairs) <= sum(b.nodes for _, b in pairs)


def test_the_top_moves_have_the_values_that_minimax_gives_them():
    on, off = make_player("alphabeta:depth=4"), make_player("alphabeta:depth=4,prune=off")
    for game in quiet_games(6, moves=7):
        values = [each.value for each in on.analyse(game, top=4).top]
        everything = sorted((each.value for each in off.analyse(game, top=10).top), reverse=True)
        assert values == everything[:4]
