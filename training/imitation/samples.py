"""Recorded games as samples: the move that was played and the result are the targets."""

from collections.abc import Sequence

import numpy as np

from gomoku_zero.game.board import Board, last_move, undo
from gomoku_zero.game.records import GameRecord
from gomoku_zero.game.rules import Result
from gomoku_zero.native.compiled import Array, compiled
from selfplay.samples import Sample, Samples, add_to_policy, pack_position, point_number


@compiled
def _pack_game(board: Board, outcome: float, samples: Array[Sample]) -> None:
    """Take the moves back one by one. `outcome` is for the side to move at the end."""
    for index in range(board.move_count - 1, -1, -1):
        point = point_number(board, last_move(board))
        undo(board)
        outcome = -outcome
        pack_position(board, samples[index])
        add_to_policy(samples[index], point, 1.0)
        samples[index].value, samples[index].draw = outcome, outcome == 0


def samples_of(records: Sequence[GameRecord]) -> Samples:
    samples = np.zeros(sum(len(record.game.moves) for record in records), Sample.dtype)
    start = 0
    for record in records:
        game = record.game
        outcomes = {Result(game.to_move): 1.0, Result(game.to_move.opponent): -1.0}
        outcome = outcomes.get(record.result or Result.DRAW, 0.0)
        _pack_game(game.board(), outcome, samples[start:])  # type: ignore[arg-type]
        game.shrink()
        start += len(game.moves)
    return samples
