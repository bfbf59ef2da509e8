"""Selective search: guesses that spend the time on the lines that matter.

Unlike pruning, these can change the score. `classical` uses them and `alphabeta` does not.
"""

import math

from gomoku_zero.compiled import compiled
from gomoku_zero.game.board import count_threats
from gomoku_zero.game.patterns import Threat
from gomoku_zero.search.alphabeta.moves import faces_four, is_threatened
from gomoku_zero.search.alphabeta.scores import DECIDED, UNKNOWN, win_in
from gomoku_zero.search.alphabeta.state import MAX_PLY, PLY, Line, Search
from gomoku_zero.search.fours import NO_WIN, win_by_fours


@compiled
def score_by_fours(search: Search, line: Line, ply: int) -> int:
    """The score of a win by continuous fours, which is put in `line`; or `UNKNOWN`."""
    board = search.board
    if not count_threats(board, board.to_move, Threat.FOUR) or faces_four(board):
        return UNKNOWN
    plies = win_by_fours(board, search.fours, search.knobs[0])
    search.nodes += search.knobs[0] - search.fours.budget
    if plies == NO_WIN:
        return UNKNOWN
    line.length = min(plies - 2, MAX_PLY - 1 - ply)
    for index in range(line.length):
        line.cells[index] = search.fours.line[index]
    return win_in(board, plies)


@compiled
def is_clear_cut(search: Search, lead: int, scale: int, depth: int) -> bool:
    """Whether `depth` more is unlikely to undo the estimate's `lead` over the window."""
    board = search.board
    if lead < 0:
        return -lead * 100 * PLY > scale * (search.knobs[1] * PLY + search.knobs[2] * depth)
    if count_threats(board, 1 - board.to_move, Threat.FOUR_THREE):
        return False
    return lead * 100 * PLY > scale * (search.knobs[3] * PLY + search.knobs[4] * depth)


@compiled
def move_cost(search: Search) -> int:
    """How much depth a move from this position uses up. Forced replies use less."""
    if not search.selective or not is_threatened(search.board):
        return PLY
    return search.knobs[5] if faces_four(search.board) else search.knobs[6]


@compiled
def is_too_late(search: Search, tried: int, depth: int, best: int, threatened: bool) -> bool:
    """Whether to leave the remaining moves untried."""
    if not search.selective:
        return tried >= search.width
    if best <= -DECIDED:
        return tried >= search.knobs[7]
    if threatened:
        return tried >= search.knobs[13] + depth // PLY
    return tried >= min(search.width, search.knobs[8] + depth * search.knobs[9] // (4 * PLY))


@compiled
def reduction(search: Search, tried: int, depth: int) -> int:
    """How much less deep a late move is searched, unless it turns out to be good."""
    if not search.selective or depth < 2 * PLY:
        return 0
    return int(search.knobs[10] / 100 * PLY * math.log(depth / PLY) * math.log(tried + 1))
