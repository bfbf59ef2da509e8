"""`solve`: the proof-number search with a clock."""

import math
from dataclasses import dataclass
from enum import StrEnum
from time import perf_counter
from typing import Any

from gomoku_zero.errors import IllegalMoveError, SettingError
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point, point_name
from gomoku_zero.game.rules import Colour
from gomoku_zero.search.solver.graph import INFINITE, MAX_NODES, ROOT, grown, has_room, new_graph
from gomoku_zero.search.solver.line import main_line
from gomoku_zero.search.solver.moves import Attack, expand
from gomoku_zero.search.solver.proof_numbers import search
from gomoku_zero.search.stop import Stop

_STEPS = 1000  # between looks at the clock: a few milliseconds
_FOURS_FIRST = 0.1  # the share of the time in which only fours are tried; such a win is plainer


class Status(StrEnum):
    WIN = "win"  # proven against every defence
    NONE = "none"  # searched out
    UNKNOWN = "unknown"  # out of time or memory, or stopped


@dataclass(frozen=True)
class Proof:
    status: Status
    line: list[Point]  # of a win: both sides' moves, up to the five or the foul
    nodes: int
    seconds: float
    out_of_memory: bool = False  # more time would not have helped

    def as_json(self, size: int) -> dict[str, Any]:
        return {**vars(self), "line": [point_name(point, size) for point in self.line]}


def solve(
    game: Game, seconds: float = 1.0, fours_only: bool = False, stop: Stop | None = None
) -> Proof:
    """Look for a forced win for the side to move, by threats or by continuous fours alone.

    `none` means that no series of fours wins, and, unless `fours_only`, no series of fours and
    threes either. `stop` lets another thread end the search. `game` is left as it was.
    """
    clock = _Clock(seconds, stop)
    proof = _prove(game, game.to_move, True, clock, 1.0 if fours_only else _FOURS_FIRST)
    if fours_only or proof.status is Status.WIN:
        return proof
    return _prove(game, game.to_move, False, clock)


def solve_defence(game: Game, seconds: float = 1.0, stop: Stop | None = None) -> Proof:
    """Like `solve`, for the side that has just moved: `win` means that no reply saves the mover."""
    return _prove(game, game.to_move.opponent, False, _Clock(seconds, stop))


class _Clock:
    def __init__(self, seconds: float, stop: Stop | None) -> None:
        if not (hasattr(seconds, "__float__") and 0 <= seconds < math.inf):
            raise SettingError(f"cannot search for {seconds!r} seconds; give a number from 0 up")
        self._started, self._seconds, self._stop = perf_counter(), seconds, stop or Stop()

    def elapsed(self) -> float:
        return perf_counter() - self._started

    def is_past(self, share: float) -> bool:
        return self._stop.requested or self.elapsed() >= share * self._seconds


def _prove(
    game: Game, attacker: Colour, fours_only: bool, clock: _Clock, share: float = 1.0
) -> Proof:
    """Search in short runs, between which Python reads the clock, finds memory and hears Ctrl-C."""
    if game.result is not None:
        raise IllegalMoveError("the game is over, so there is nothing to solve; take a move back")
    board, graph, attacking = game.board(), new_graph(), attacker is game.to_move
    attack = Attack.new(colour=list(Colour).index(attacker), fours_only=fours_only)
    expand(board, graph, attack)
    while True:
        attack.steps_left, root = _STEPS, graph.nodes[ROOT]
        search(board, graph, attack, root, INFINITE, INFINITE)
        settled = root.to_succeed == 0 or root.to_fail == 0
        full = not has_room(graph) and len(graph.nodes) >= MAX_NODES
        if settled or full or clock.is_past(share):
            break
        if not has_room(graph):
            graph = grown(graph)
    nodes = int(graph.used.nodes) - ROOT
    if not settled:
        return Proof(Status.UNKNOWN, [], nodes, clock.elapsed(), full)
    if (root.to_succeed == 0) != attacking:
        return Proof(Status.NONE, [], nodes, clock.elapsed())
    return Proof(Status.WIN, main_line(game, graph, attacker), nodes, clock.elapsed())
