"""Going over a whole game: the value after each move, the mistakes, the wins that were missed."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point, point_name
from gomoku_zero.game.rules import Colour, Result
from gomoku_zero.players.player import Player
from gomoku_zero.search.solver import Status, solve, solve_defence
from gomoku_zero.search.stop import Stop

MISTAKE = 0.4  # the loss of value that makes one; from a sure win to a sure loss is 2
_SOLVER_SECONDS = 0.05  # for each position
_FINAL_VALUES = {Result.BLACK: 1.0, Result.WHITE: -1.0, Result.DRAW: 0.0}


@dataclass(frozen=True)
class MoveReview:
    number: int  # from 1
    move: Point
    colour: Colour
    value: float  # after the move, -1 to 1 for Black
    best: Point  # the reviewer's choice
    loss: float  # how much the move lowered the value for its own side, 0 to 2
    mistake: bool
    missed_win: list[Point]  # a forced win that the move gave up, both sides' moves; or empty

    def as_json(self, size: int) -> dict[str, Any]:
        return {
            **vars(self),
            "move": point_name(self.move, size),
            "best": point_name(self.best, size),
            "missed_win": [point_name(point, size) for point in self.missed_win],
        }


@dataclass(frozen=True)
class _Verdict:
    value: float  # for Black
    best: Point | None = None  # None once the game is over
    win: tuple[Point, ...] = ()  # a forced win for the side to move
    lost: Status = Status.NONE  # whether the other side has one


def review_game(
    game: Game, player: Player, ms: float | None = None, stop: Stop | None = None
) -> Iterator[MoveReview]:
    """Review each move in order. `ms` is the player's time for each position, if not its own.
    `stop` ends the review after the position in hand.
    """
    position = game.copy()
    for _ in game.moves:
        position.undo()
    player.prepare(position)
    before = _judge(position, player, ms)
    for number, move in enumerate(game.moves, 1):
        if stop is not None and stop.requested:
            return
        colour = position.to_move
        position.play(move)
        after = _judge(position, player, ms)
        best = before.best or move
        loss = 0.0 if move == best else max(0.0, _sign(colour) * (before.value - after.value))
        # Where the solver cannot tell whether the win is still there, the player's value decides.
        gave_up = after.lost is Status.NONE or loss >= MISTAKE
        missed = list(before.win) if gave_up and move != best else []
        mistake = loss >= MISTAKE or bool(missed)
        yield MoveReview(number, move, colour, after.value, best, loss, mistake, missed)
        before = after


def _judge(position: Game, player: Player, ms: float | None) -> _Verdict:
    """A proof if the solver finds one, and otherwise the player's opinion."""
    sign = _sign(position.to_move)
    if position.result is not None:
        value = _FINAL_VALUES[position.result]
        return _Verdict(value, lost=Status.WIN if value == -sign else Status.NONE)
    loss = solve_defence(position, _SOLVER_SECONDS)
    if loss.status is Status.WIN:
        return _Verdict(-sign, loss.line[0], lost=Status.WIN)
    win = solve(position, _SOLVER_SECONDS)
    if win.status is Status.WIN:
        return _Verdict(sign, win.line[0], tuple(win.line))
    analysis = player.analyse(position, ms=ms)
    return _Verdict(sign * analysis.value, analysis.move, lost=loss.status)


def _sign(colour: Colour) -> float:
    return 1.0 if colour is Colour.BLACK else -1.0
