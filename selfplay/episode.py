"""One self-play game, from its opening to its samples, a search at a time."""

import random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.game.board import MAX_POINTS, Board, place, undo
from gomoku_zero.game.draws import is_dead, is_drawn
from gomoku_zero.game.patterns import Threat
from gomoku_zero.native.compiled import Array, Record, compiled, field
from gomoku_zero.search.mcts.backup import is_forced
from gomoku_zero.search.mcts.batch import begin, is_finished
from gomoku_zero.search.mcts.root import explored_child, write_policy
from gomoku_zero.search.mcts.tree import Search, State, Tree, advance, clear, is_proven
from selfplay.openings import deal_cluster, deal_plain_opening, take_all_back
from selfplay.samples import Sample, add_to_policy, pack_position, point_number

_BALANCE = 0.1  # an opening is kept if its value is this close to even ...
_BALANCE_EASING = 0.01  # ... and a little more for each one rejected, so that one always is
_TD_LAMBDA = 0.75  # the weight of the later searches' values, against a position's own
_LONG_GAME, _CUT_CHANCE = 50, 0.04  # moves after the opening; the chance at each later one
_FEWEST_PLAYOUTS, _LEAST_KEPT = 4, 0.1  # where a long game is sure to be drawn
_ROOT_WEIGHT = 1e-6  # of the root's value, which then counts only where no child was visited
_SURPRISE_FACTOR = 3  # the playouts of a second search, in those of the first
_TACTICAL_SHARE = 0.6  # kept of the positions that tactics settled, which teach less


class GameSlot(Record):
    """Where one game after another is played."""

    board: Board
    search: Search
    rejected_openings: int
    on_trial: bool  # the opening awaits its evaluation
    opening: int  # its moves
    move_count: int  # since the opening
    surprised: NDArray[np.uint8] = field(np.uint8, MAX_POINTS)  # [move since the opening]
    policy: NDArray[np.float32] = field(np.float32, MAX_POINTS)  # scratch


class SharedState(Record):
    """The settings that all games share, and what they have produced."""

    playouts: int
    dealt_openings: bool
    plain_opening_share: float
    outcome_weight: float
    restart_share: float
    surprise: float
    real_draws: bool
    sampled_moves: int
    games: int  # in `logs`
    samples: int  # in `finished`


class GameLog(Record):
    moves: NDArray[np.int16] = field(np.int16, MAX_POINTS)  # cells
    length: int
    opening: int  # the moves that were dealt
    drawn: bool
    samples: int  # that it gave


class Episode(NamedTuple):
    game: GameSlot
    tree: Tree
    samples: Array[Sample]  # one for each move so far, `value` being the search's
    shared: SharedState
    finished: Array[Sample]  # of all games: where samples go once their game has ended
    logs: Array[GameLog]  # and where the game goes


@compiled
def _play_from_here(episode: Episode) -> None:
    episode.game.opening, episode.game.move_count = episode.tree.board.move_count, 0
    episode.game.surprised[:] = False
    clear(episode.tree)
    begin(episode.tree, episode.shared.playouts)


@compiled
def _deal(episode: Episode, on_trial: bool) -> None:
    episode.game.on_trial = on_trial
    if on_trial:
        deal_cluster(episode.tree.board)
    elif episode.shared.dealt_openings:
        deal_plain_opening(episode.tree.board)
    else:
        take_all_back(episode.tree.board)
    _play_from_here(episode)


@compiled
def _start_game(episode: Episode) -> None:
    episode.game.rejected_openings, shared = 0, episode.shared
    _deal(episode, shared.dealt_openings and random.random() >= shared.plain_opening_share)


@compiled
def _judge_opening(episode: Episode) -> None:
    game, root = episode.game, episode.tree.nodes[episode.tree.search.root]
    tolerance = _BALANCE + _BALANCE_EASING * game.rejected_openings
    if is_proven(root) or is_forced(root) or abs(root.own_value) > tolerance:
        game.rejected_openings += 1
        _deal(episode, True)
    else:
        game.on_trial = False


@compiled
def _interest(episode: Episode, index: int) -> float:
    """From 0 to 1: a late move's share of the usual playouts after it, and of being stored."""
    if not episode.shared.real_draws or index < _LONG_GAME:
        return 1.0
    return (1.0 - episode.samples[index].draw) ** 2


@compiled
def _copies(episode: Episode, index: int) -> int:
    """How often a move's sample is stored."""
    if episode.game.surprised[index]:
        return 2
    share = max(_LEAST_KEPT, _interest(episode, index))
    share *= 1.0 if episode.samples[index].searched else _TACTICAL_SHARE
    return int(share == 1 or random.random() < share)


@compiled
def _finish_game(episode: Episode, outcome: float, drawn: float) -> None:
    """Turn search values into targets, last move first. `outcome` is for the last mover."""
    shared, board, later, later_draw = episode.shared, episode.tree.board, outcome, drawn
    log = episode.logs[shared.games]
    log.length, log.opening, log.samples = board.move_count, episode.game.opening, 0
    log.drawn = drawn == 1 and (is_drawn(board) or is_dead(board))
    for index in range(board.move_count):
        log.moves[index] = board.moves[index]
    misjudged, worst_error = 0, 0.0  # the move whose search was furthest from what followed
    for index in range(episode.game.move_count - 1, -1, -1):
        sample, copies = episode.samples[index], _copies(episode, index)
        if sample.searched:
            if abs(later - sample.value) > worst_error:
                misjudged, worst_error = index, abs(later - sample.value)
            later = _TD_LAMBDA * later + (1 - _TD_LAMBDA) * sample.value
            later_draw = _TD_LAMBDA * later_draw + (1 - _TD_LAMBDA) * sample.draw
        sample.value = shared.outcome_weight * outcome + (1 - shared.outcome_weight) * later
        sample.draw = shared.outcome_weight * drawn + (1 - shared.outcome_weight) * later_draw
        for _ in range(copies):
            episode.finished[shared.samples] = sample
            shared.samples += 1
        log.samples += copies
        outcome, later = -outcome, -later
    shared.games += 1
    if misjudged and random.random() < shared.restart_share:
        while board.move_count > log.opening + misjudged:
            undo(board)
        _play_from_here(episode)
    else:
        _start_game(episode)


@compiled
def _record_search(episode: Episode, sample: Sample) -> None:
    """Store the improved policy, and the value of playing by it."""
    tree, policy = episode.tree, episode.game.policy[:]
    root = tree.nodes[tree.search.root]
    write_policy(tree, policy)
    total, weight = _ROOT_WEIGHT * root.value, _ROOT_WEIGHT
    for slot in range(root.child_count):
        child = tree.nodes[root.first_child + slot]
        add_to_policy(sample, point_number(tree.board, child.move), policy[slot])
        if child.visits:
            total -= policy[slot] * child.value
            weight += policy[slot]
    sample.value = total / weight


@compiled
def _is_cut_short(episode: Episode) -> bool:
    """A drawn game would give seven times the samples of a won one, and the dullest.

    So any late move may be the last, with the search's value for a result, unless the run is to
    learn from real draws or from results alone.
    """
    is_late = episode.game.move_count > _LONG_GAME and not episode.shared.real_draws
    return is_late and episode.shared.outcome_weight < 1 and random.random() < _CUT_CHANCE


@compiled
def _search_next(episode: Episode) -> None:
    shared, moves = episode.shared, episode.game.move_count
    if shared.real_draws and moves > _LONG_GAME and is_dead(episode.tree.board):
        _finish_game(episode, 0.0, 1.0)
    else:
        playouts = int(shared.playouts * _interest(episode, moves - 1))
        begin(episode.tree, max(playouts, min(shared.playouts, _FEWEST_PLAYOUTS)))


@compiled
def _make_move(episode: Episode) -> None:
    game, tree, board = episode.game, episode.tree, episode.tree.board
    root = tree.nodes[tree.search.root]
    if root.child_count == 0:  # a draw, or renju's Black has no way to hold but a foul
        is_lost = 1.0 if root.state == State.LOST else 0.0
        _finish_game(episode, is_lost, 1 - is_lost)
        return
    move = tree.nodes[explored_child(tree, game.move_count < episode.shared.sampled_moves)].move
    sample = episode.samples[game.move_count]
    pack_position(board, sample)
    sample.draw = root.draw
    if is_proven(root) or is_forced(root):
        add_to_policy(sample, point_number(board, move), 1.0)
        sample.value = root.value
        has_found_a_win = root.state == State.WON and tree.search.playouts > 0
        sample.searched = has_found_a_win or not tree.search.settings.tactics
    else:
        _record_search(episode, sample)
        sample.searched = True
        is_surprise = abs(sample.value - root.own_value) > episode.shared.surprise
        if is_surprise and not game.surprised[game.move_count]:
            game.surprised[game.move_count] = True
            begin(tree, _SURPRISE_FACTOR * episode.shared.playouts)
            return
    game.move_count += 1
    if board.threats[board.to_move, move] == Threat.FIVE:
        place(board, move)
        _finish_game(episode, 1.0, 0.0)
    elif sample.searched and _is_cut_short(episode):
        _finish_game(episode, sample.value, sample.draw)
    else:
        advance(tree, move)
        _search_next(episode)


@compiled
def cut_short(episode: Episode) -> None:
    """End the game at its last search, whose value stands for the result."""
    game = episode.game
    while game.move_count and not episode.samples[game.move_count - 1].searched:
        game.move_count -= 1
    if game.move_count and episode.shared.outcome_weight < 1:
        last = episode.samples[game.move_count - 1]
        _finish_game(episode, last.value, last.draw)


@compiled
def play_on(episode: Episode) -> None:
    """Act on what the search has found so far, until it needs to search more."""
    tree = episode.tree
    if tree.search.used == 0:
        _start_game(episode)
    while tree.nodes[tree.search.root].state != State.NEW:
        if episode.game.on_trial:
            _judge_opening(episode)
        elif is_finished(tree) or is_forced(tree.nodes[tree.search.root]):
            _make_move(episode)
        else:
            return
