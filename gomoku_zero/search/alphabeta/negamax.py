"""Alpha-beta in its negamax form, with principal variation search and a transposition table."""

from typing import NamedTuple

from gomoku_zero.compiled import Array, Record, compiled
from gomoku_zero.game.board import NO_CELL, Cell, pass_turn
from gomoku_zero.game.patterns import Threat
from gomoku_zero.search.alphabeta.moves import (
    faces_four,
    is_threatened,
    list_moves,
    promote,
    take_best,
)
from gomoku_zero.search.alphabeta.scores import (
    DECIDED,
    INFINITY,
    UNKNOWN,
    Tables,
    evaluate,
    verdict,
    win_in,
)
from gomoku_zero.search.alphabeta.selective import (
    is_clear_cut,
    is_too_late,
    move_cost,
    reduction,
    score_by_fours,
)
from gomoku_zero.search.alphabeta.state import (
    MAX_PLY,
    PLY,
    Frame,
    Line,
    Search,
    join,
    play,
    take_back,
)
from gomoku_zero.search.alphabeta.table import Entry, bounds_of, settles, slot
from gomoku_zero.search.stop import StopFlag


class Context(NamedTuple):
    search: Search
    tables: Tables
    stop: StopFlag
    frames: Array[Frame]  # [ply]
    table: Array[Entry]


class RootMove(Record):
    cell: Cell
    score: int
    line: Line


@compiled
def _is_leaf(search: Search, ply: int, depth: int) -> bool:
    """An estimate means little while a threat is unanswered, so those are played out first."""
    if ply == MAX_PLY - 1:
        return True
    if depth > 0 or faces_four(search.board):
        return False
    return depth <= -search.knobs[11] or not is_threatened(search.board)


@compiled
def _score_at_sight(context: Context, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score, if it can be had without trying any move; or `UNKNOWN`."""
    search, board = context.search, context.search.board
    score = verdict(board)
    if score != UNKNOWN:
        return score
    is_leaf = _is_leaf(search, ply, depth)
    is_scout = search.prune and beta == alpha + 1  # asked only: is it above alpha or not?
    if is_scout and not is_leaf:
        entry = context.table[slot(context.table, board.key)]
        # A deeper result would change the score from that of minimax.
        fits = entry.depth >= depth if search.selective else entry.depth == depth
        if entry.key == board.key ^ search.salt and fits and settles(entry, alpha, beta):
            return entry.score
    if search.selective:
        score = score_by_fours(search, context.frames[ply].line, ply)
        if score != UNKNOWN:
            return score
    if is_leaf:
        return evaluate(board, context.tables)
    if search.selective and is_scout and abs(beta) < DECIDED and not is_threatened(board):
        score = evaluate(board, context.tables)
        if is_clear_cut(search, score - beta, context.tables.scale, depth):
            return score
    return UNKNOWN


@compiled
def _prepare_moves(context: Context, ply: int) -> None:
    """List the moves, with the one that was best here before in front."""
    search, board, moves = context.search, context.search.board, context.frames[ply].moves
    list_moves(board, search.rows, context.tables, moves)
    entry = context.table[slot(context.table, board.key)]
    if entry.key == board.key ^ search.salt:
        promote(moves, entry.move)


@compiled
def _remember(context: Context, depth: int, score: int, bounds: int, move: Cell) -> None:
    key = context.search.board.key
    entry = context.table[slot(context.table, key)]
    if bounds & 1 or entry.key != key ^ context.search.salt:
        entry.move = move
    entry.key, entry.depth = key ^ context.search.salt, depth
    entry.score, entry.bounds = score, bounds


@compiled
def negamax(context: Context, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The mover's score: exact if between `alpha` and `beta`, else a bound on that side."""
    search, frame = context.search, context.frames[ply]
    if context.stop.raised or search.nodes >= search.node_limit:
        search.stopped = True
        return 0
    search.nodes += 1
    frame.line.length = 0
    score = _score_at_sight(context, ply, depth, alpha, beta)
    if score != UNKNOWN:
        return score

    threatened = is_threatened(search.board)
    if (
        search.knobs[12]
        and beta == alpha + 1
        and not threatened
        and depth >= 2 * PLY
        and (
            not context.frames[ply - 1].passed
            and abs(beta) < DECIDED
            and evaluate(search.board, context.tables) >= beta
        )
    ):
        frame.passed = True
        pass_turn(search.board)
        score = -negamax(context, ply + 1, depth - search.knobs[12] - depth // 4, -beta, -alpha)
        pass_turn(search.board)
        frame.passed = False
        if score >= beta:
            return beta

    _prepare_moves(context, ply)
    if (
        search.knobs[19]
        and depth >= 4 * PLY
        and context.table[slot(context.table, search.board.key)].key
        != search.board.key ^ search.salt
    ):
        depth -= search.knobs[19]
    below = depth - move_cost(search)
    best, best_move, floor, tried = -win_in(search.board, 2), NO_CELL, alpha, 0
    while frame.moves.count and not is_too_late(search, tried, depth, best, threatened):
        move = take_best(frame.moves)
        doubt = 200 * frame.moves.shortfall // context.tables.scale
        if (
            search.selective
            and tried
            and best > -DECIDED
            and doubt > search.knobs[15] + search.knobs[16] * max(0, depth) // PLY
        ):
            break
        play(search, move)
        if tried == 0 or not search.prune:
            score = -negamax(context, ply + 1, below, -beta, -floor)
        else:  # probably worse than the best so far, which a window of no width shows cheaply
            less = reduction(search, tried, depth)
            if search.selective and depth >= 2 * PLY:
                less += min(doubt, 800) * search.knobs[17] * PLY // 10000
                if beta > alpha + 1:
                    less = less * search.knobs[18] // 4
            score = -negamax(context, ply + 1, below - less, -floor - 1, -floor)
            if score > floor and (less or score < beta):
                score = -negamax(context, ply + 1, below, -beta, -floor)
        take_back(search, move)
        if search.stopped:
            return 0
        tried += 1
        if score > best:
            best, best_move = score, move
            floor = max(floor, score) if search.prune else floor
            join(frame.line, move, context.frames[ply + 1].line)
        if best >= beta:
            break

    if best <= -DECIDED and best < beta and (frame.moves.count or not threatened):
        search.guessed = True
    _remember(context, depth, best, bounds_of(best, alpha, beta), best_move)
    return best


@compiled
def _score_root_move(context: Context, cell: Cell, depth: int, floor: int, tried: int) -> int:
    """The move's exact score, if that is above `floor`."""
    search = context.search
    if search.board.threats[search.board.to_move, cell] == Threat.FIVE:
        context.frames[1].line.length = 0
        return win_in(search.board, 1)
    play(search, cell)
    score = INFINITY
    if floor > -INFINITY:
        less = reduction(search, tried, depth) * search.knobs[14] // 4
        score = -negamax(context, 1, depth - PLY - less, -floor - 1, -floor)
    if score > floor:
        score = -negamax(context, 1, depth - PLY, -INFINITY, -floor)
    take_back(search, cell)
    return score


@compiled
def search_root(context: Context, moves: Array[RootMove], depth: int, top: int) -> None:
    """Score `moves`, the best `top` of them exactly, and bring those to the front in order.

    If the search is stopped, the first move is still the best that is known.
    """
    search, spare = context.search, len(moves) - 1  # the last is only room to swap in
    for index in range(spare):
        floor = moves[top - 1].score if search.prune and index >= top else -INFINITY
        score = _score_root_move(context, moves[index].cell, depth, floor, index)
        if search.stopped:
            return
        moves[index].score = score
        if score > floor:
            join(moves[index].line, moves[index].cell, context.frames[1].line)
            moves[spare], place = moves[index], index
            while place > 0 and (place > top or moves[place - 1].score < score):
                moves[place], place = moves[place - 1], place - 1
            moves[place] = moves[spare]
