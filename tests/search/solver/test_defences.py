import pytest

from gomoku_zero import Game
from gomoku_zero.game.board import cell_at, pass_turn, point_at
from gomoku_zero.game.notation import parse_moves
from gomoku_zero.search.fours import FoursSearch, win_by_fours
from gomoku_zero.search.solver.defences import Zone, mark_defences
from tests.reference import RULES, crowded_game, point
from tests.search.solver.checker import Position, these_fours_win


def threat(game):
    board, fours = game.board(), FoursSearch.new()
    pass_turn(board)
    plies = win_by_fours(board, fours, 100)
    return [point_at(cell) for cell in fours.line[: max(plies - 2, 0)]]


def defences(game, line):
    board, fours, zone = game.board(), FoursSearch.new(), Zone.new()
    fours.line[: len(line)] = [cell_at(*p) for p in line]
    mark_defences(board, zone, fours, len(line) + 2)
    assert board.key == game.board().key
    return {p for p in game.empty_points() if zone.marked[cell_at(*p)]}


def spoilers(game, line):
    """The moves after which `line` no longer wins."""
    slow = Position.of(game, attacker=game.to_move.opponent)
    allowed = [p for p in slow.empty() if slow.allows(p, slow.defender)]
    return {p for p in allowed if not these_fours_win(slow.after(p, slow.defender), line)}


@pytest.mark.parametrize(
    ("black", "white", "to_move", "line", "defence"),
    [
        # With i5, i6 and the forced block on i8, a stone on i9 makes a four.
        ("e8 f8 g8 h9 h10", "d8 i5 i6", "white", "h8 i8 h7", "i9"),
        # g11 ends the double four on h11, so that h8 would make two real threes.
        ("e8 f8 g8 h9 h10 i7 j6 i11 j11 k11", "c8 h6 l11", "white", "h8", "g11"),
        # White threatens i7, when h8 is a double three. After i11, the three that needs h11 is
        # false, because h11 would be a double four.
        ("f8 g8 h9 h10 m3 j11 k11", "j6 k5 l4 h6 l11", "black", "i7", "i11"),
    ],
)
def test_a_defence_may_lie_off_the_line(black, white, to_move, line, defence):
    game = Game.from_stones(black, white, to_move, "renju")
    line = parse_moves(line, 15)
    assert point(defence) in spoilers(game, line) <= defences(game, line)
    assert len(defences(game, line)) < 30


@pytest.mark.parametrize("rule", RULES)
def test_every_other_move_loses_to_the_same_line(rule):
    threats = 0
    for seed in range(100):
        game = crowded_game(seed, 8, rule, moves=14 + seed % 20)
        if line := threat(game):
            threats += 1
            assert spoilers(game, line) <= defences(game, line), game
    assert threats >= 10
