"""Games that the search plays against itself, as rows of numbers to fit weights to."""

import random
from dataclasses import dataclass, fields
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.arena.openings import random_cluster
from gomoku_zero.game.board import EMPTY, Board, cell_at
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.search.alphabeta.moves import faces_four, ranked_moves
from gomoku_zero.search.alphabeta.scores import shape_values
from gomoku_zero.search.alphabeta.searcher import Searcher
from gomoku_zero.search.alphabeta.weights import TERMS, Weights
from gomoku_zero.search.stop import Stop

CHOICES = 20  # the move played is compared with this many rivals, less one
_EXPLORATION = 0.1  # the share of moves picked by chance, as most in a search tree are poor too
_HINDSIGHT = 0.75  # how much of a position's target comes from the positions after it
_LONGEST_GAME = 100


@dataclass(frozen=True)
class Samples:
    """A side is the mover or the opponent; a term's number is how often a stone would make it."""

    # Positions that the search could not see to the end:
    colours: NDArray[np.int8]  # [position]: who is to move
    totals: NDArray[np.int16]  # [position, side, term], over all empty points
    values: NDArray[np.float32]  # [position]: how it went for the mover, -1 to 1
    # Positions with a choice of moves, of which the search chose the first:
    choosers: NDArray[np.int8]  # [position]: who is to move
    choices: NDArray[np.int8]  # [position, move, side, term]
    counts: NDArray[np.int8]  # [position]: how many of the moves are real

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        names = [each.name for each in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


@dataclass(frozen=True)
class _Turn:
    board: Board
    moves: list[Point]  # the best first
    value: float
    played_best: bool


@cache
def _terms_of_shapes() -> NDArray[np.int8]:
    """[shape, term]"""
    return np.stack([shape_values({name: 1}).astype(np.int8) for name in TERMS], axis=1)


def _terms(board: Board, cells: NDArray[np.int64]) -> NDArray[np.int8]:
    """[cell, side, term]"""
    return _terms_of_shapes()[board.shapes[cells][:, [board.to_move, 1 - board.to_move]]]


def play_for_samples(searcher: Searcher, empty: Game, dice: random.Random) -> Samples:
    turns = _play(searcher, random_cluster(empty, dice.randint(2, 7), dice), dice)
    unclear = [
        (turn.board, target)
        for turn, target in zip(turns, _targets(turns), strict=True)
        if abs(turn.value) < 1 and not faces_four(turn.board)
    ]
    totals = [_terms(board, np.flatnonzero(board.stones == EMPTY)).sum(0) for board, _ in unclear]
    open_turns = [turn for turn in turns if len(turn.moves) > 1 and turn.value > -1]
    choices = np.zeros((len(open_turns), CHOICES, 2, len(TERMS)), np.int8)
    for row, turn in zip(choices, open_turns, strict=True):
        row[: len(turn.moves)] = _terms(turn.board, np.array([cell_at(*m) for m in turn.moves]))
    return Samples(
        colours=np.array([board.to_move for board, _ in unclear], np.int8),
        totals=np.array(totals, np.int16).reshape(-1, 2, len(TERMS)),
        values=np.array([target for _, target in unclear], np.float32),
        choosers=np.array([turn.board.to_move for turn in open_turns], np.int8),
        choices=choices,
        counts=np.array([len(turn.moves) for turn in open_turns], np.int8),
    )


def _play(searcher: Searcher, game: Game, dice: random.Random) -> list[_Turn]:
    turns: list[_Turn] = []
    while game.result is None and len(game.moves) < _LONGEST_GAME:
        *_, outcome = searcher.deepen(game, Stop())
        best = outcome.lines[0]
        moves = _with_rivals(best.line[0], game, searcher.settings.weights)
        explores = abs(best.value) < 1 and dice.random() < _EXPLORATION
        move = dice.choice(moves[:6]) if explores else moves[0]
        turns.append(_Turn(game.board(), moves, best.value, move == moves[0]))
        game.play(move)
    return turns


def _with_rivals(best: Point, game: Game, weights: Weights) -> list[Point]:
    rivals = [move for move in ranked_moves(game, weights, CHOICES) if move != best]
    return [best, *rivals][:CHOICES]


def _targets(turns: list[_Turn]) -> list[float]:
    """TD(lambda): each search's value, mixed with what later searches of the game found."""
    targets: list[float] = []
    for turn in reversed(turns):
        later = -targets[-1] if targets and turn.played_best else turn.value
        targets.append(turn.value + _HINDSIGHT * (later - turn.value))
    return targets[::-1]
