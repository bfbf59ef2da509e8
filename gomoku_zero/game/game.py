"""`Game`: the board with checked moves and a result, for everything that is not a search."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from gomoku_zero.errors import IllegalMoveError
from gomoku_zero.game.board import (
    BLACK,
    EMPTY,
    STEPS,
    WHITE,
    Board,
    add_stone,
    cell_at,
    is_full,
    new_board,
    pass_turn,
    pattern_at,
    place,
    point_at,
    stone_grid,
    undo,
)
from gomoku_zero.game.fouls import is_foul
from gomoku_zero.game.notation import Point, format_moves, parse_moves, parse_point, point_name
from gomoku_zero.game.patterns import Pattern, Threat
from gomoku_zero.game.rules import (
    DEFAULT_SIZE,
    Colour,
    Result,
    Rule,
    check_size,
    parse_colour,
    parse_rule,
)

Move = str | Point
_COLOURS = (Colour.BLACK, Colour.WHITE)  # indexed by the board's colours


class Game:
    """A game in progress or finished. A move is a name such as `"h8"` or an `(x, y)` pair."""

    def __init__(self, size: int = DEFAULT_SIZE, rule: str = Rule.FREESTYLE) -> None:
        self._size = check_size(size)
        self._rule = parse_rule(rule)
        self._board = new_board(self._size, self._rule)
        self._setup: dict[Point, Colour] = {}
        self._moves: list[Point] = []
        self._result: Result | None = None

    @classmethod
    def from_moves(
        cls, moves: str | Iterable[Move], size: int = DEFAULT_SIZE, rule: str = Rule.FREESTYLE
    ) -> Self:
        """The game after `moves`, Black first: a list, or text such as `"h8 i9 g7"`."""
        game = cls(size, rule)
        for point in game._points(moves):
            game.play(point)
        return game

    @classmethod
    def from_stones(
        cls,
        black: str | Iterable[Move] = (),
        white: str | Iterable[Move] = (),
        to_move: str = Colour.BLACK,
        rule: str = Rule.FREESTYLE,
        size: int = DEFAULT_SIZE,
    ) -> Self:
        """A game that starts from any stones. They are not moves, and cannot be undone."""
        game = cls(size, rule)
        for colour, stones in ((BLACK, black), (WHITE, white)):
            for point in game._points(stones):
                add_stone(game._board, game._empty_cell(point), colour)
                game._setup[point] = _COLOURS[colour]
        if parse_colour(to_move) is Colour.WHITE:
            pass_turn(game._board)
        winners = {colour for point, colour in game._setup.items() if game._five_through(point)}
        if len(winners) > 1:
            raise IllegalMoveError("both sides have five in a row; remove a stone")
        if winners:
            game._result = Result(winners.pop())
        elif is_full(game._board):
            game._result = Result.DRAW
        return game

    @property
    def size(self) -> int:
        return self._size

    @property
    def rule(self) -> Rule:
        return self._rule

    @property
    def moves(self) -> list[Point]:
        return list(self._moves)

    @property
    def setup(self) -> dict[Point, Colour]:
        """The stones that stood before the first move."""
        return dict(self._setup)

    @property
    def to_move(self) -> Colour:
        return _COLOURS[self._board.to_move]

    @property
    def result(self) -> Result | None:
        return self._result

    def play(self, move: Move) -> None:
        """Place the mover's stone. In renju, Black on a forbidden point loses at once."""
        point = parse_point(move, self._size)
        if self._result is not None:
            raise IllegalMoveError(f"cannot play {point_name(point, self._size)}: the game is over")
        cell, mover = self._empty_cell(point), self._board.to_move
        if self._board.threats[mover, cell] == Threat.FIVE:
            self._result = Result(self.to_move)
        elif is_foul(self._board, cell, mover):
            self._result = Result.WHITE
        place(self._board, cell)
        self._moves.append(point)
        if self._result is None and is_full(self._board):
            self._result = Result.DRAW

    def undo(self) -> Point:
        """Take back the last move and return it."""
        if not self._moves:
            raise IllegalMoveError("there is no move to undo")
        undo(self._board)
        self._result = None
        return self._moves.pop()

    def stone_at(self, move: Move) -> Colour | None:
        stone = int(self._board.stones[cell_at(*parse_point(move, self._size))])
        return None if stone == EMPTY else _COLOURS[stone]

    def stones(self, colour: str) -> list[Point]:
        """Every stone of one colour, in reading order."""
        return self._holding(_COLOURS.index(parse_colour(colour)))

    def empty_points(self) -> list[Point]:
        return self._holding(EMPTY)

    def forbidden(self) -> set[Point]:
        """The points that Black may not play, whoever is to move. Empty outside renju."""
        if self._rule is not Rule.RENJU:
            return set()
        board = self.board()
        return {point for point in self.empty_points() if is_foul(board, cell_at(*point), BLACK)}

    def legal_moves(self) -> list[Point]:
        """The empty points, without the mover's fouls unless nothing else is left."""
        if self._result is not None:
            return []
        empty = self.empty_points()
        fouls = self.forbidden() if self.to_move is Colour.BLACK else set()
        return [point for point in empty if point not in fouls] or empty

    def winning_line(self) -> list[Point]:
        """The row that won the game, from end to end. Empty if no row did."""
        candidates = self._moves[-1:] or self._setup
        return next(filter(None, map(self._five_through, candidates)), [])

    def board(self) -> Board:
        """A copy of the compiled board, for a search to play on."""
        return Board.clone(self._board)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _board=self.board(), _moves=self.moves)
        return twin

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        """Pickle the board as bytes: NumPy would restore the record as a read-only scalar."""
        return {**self.__dict__, "_board": np.asarray(self._board).tobytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        board = np.frombuffer(bytearray(state["_board"]), Board.dtype)[0]
        self.__dict__.update(state, _board=board)

    def __repr__(self) -> str:
        moves = format_moves(self._moves, self._size) or "no moves"
        return f"<Game {self._rule} {self._size}x{self._size}: {moves}>"

    def _points(self, moves: str | Iterable[Move]) -> list[Point]:
        if isinstance(moves, str):
            return parse_moves(moves, self._size)
        return [parse_point(move, self._size) for move in moves]

    def _empty_cell(self, point: Point) -> int:
        cell = cell_at(*point)
        if self._board.stones[cell] != EMPTY:
            raise IllegalMoveError(f"{point_name(point, self._size)} is taken; pick an empty point")
        return cell

    def _holding(self, stone: int) -> list[Point]:
        return [(x, y) for y, x in np.argwhere(stone_grid(self._board) == stone).tolist()]

    def _five_through(self, point: Point) -> list[Point]:
        stones, cell = self._board.stones, cell_at(*point)
        colour = int(stones[cell])
        for direction, step in enumerate(STEPS):
            if pattern_at(self._board, cell, colour, direction) == Pattern.FIVE:
                first = last = cell
                while stones[first - step] == colour:
                    first -= step
                while stones[last + step] == colour:
                    last += step
                return [point_at(each) for each in range(first, last + 1, step)]
        return []
