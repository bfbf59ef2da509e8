"""`GameRecord`: a game, and what a file says about it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from gomoku_zero.errors import FileError, GomokuError, IllegalMoveError, SettingError
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point, point_name
from gomoku_zero.game.rules import DEFAULT_SIZE, Colour, Result, Rule, check_size

MAX_GAMES = 10_000  # in one file, as are these:
MAX_NODES = 1_000_000  # of SGF
MAX_LINES = 100_000  # of PSQ or a move list
RESIGNATION, TIME, FORFEIT = "resignation", "time", "forfeit"

Line = tuple[int, str]


class RecordError(FileError):
    """A damaged record, or a game that a format cannot hold."""


@dataclass
class GameRecord:
    game: Game
    black: str = ""  # the players' names
    white: str = ""
    result: Result | None = None  # as recorded; if it is not, what the board shows
    reason: str = ""  # why a game ended away from the board: RESIGNATION, TIME, FORFEIT or any text
    comment: str = ""  # on the whole game
    comments: dict[int, str] = field(default_factory=dict)  # by move number, from 1
    times_ms: list[int] = field(default_factory=list)  # for each move; empty if unknown
    details: dict[str, str] = field(default_factory=dict)  # date, event, ... by SGF property
    unread: list[str] = field(default_factory=list)  # what else the file held, such as variations

    def __post_init__(self) -> None:
        self.result = self.game.result if self.result is None else Result(self.result)


@dataclass(frozen=True)
class Source:
    """What is being read, and what the caller knows about it."""

    name: str
    rule: Rule | None
    size: int | None

    def error(self, line: int, cause: object) -> RecordError:
        return RecordError(f"{self.name}, line {line}: {cause}")

    @contextmanager
    def at(self, line: int) -> Iterator[None]:
        """Add the file and the line to any complaint from the block."""
        try:
            yield
        except GomokuError as error:
            raise self.error(line, error) from None

    def choose_rule(self, label: str) -> Rule:
        """The caller's rule, else the one that a label such as `Renju15` names, else freestyle."""
        label = label.lower().replace("rif", Rule.RENJU)
        return self.rule or next((rule for rule in Rule if rule in label), Rule.FREESTYLE)

    def choose_size(self, width: int | None, height: int | None = None) -> int:
        if width is None:
            return self.size or DEFAULT_SIZE
        if height not in (None, width):
            raise SettingError(f"the board is {width}x{height}; only square ones can be played")
        if self.size not in (None, width):
            raise SettingError(f"the board's size is {width}, not {self.size}; leave --size out")
        return check_size(width)

    def lines(self, text: str) -> list[Line]:
        """The lines that are not blank, each with its number."""
        if text.count("\n") > MAX_LINES:
            raise RecordError(f"{self.name} is over the limit of {MAX_LINES:,} lines; split it")
        return [(n, line.strip()) for n, line in enumerate(text.split("\n"), 1) if line.strip()]

    def check_count(self, games: int) -> None:
        if games > MAX_GAMES:
            raise RecordError(f"{self.name} is over the limit of {MAX_GAMES:,} games; split it")


def replay(game: Game, point: Point) -> None:
    """Play a recorded move. One after the end usually means that the rule is another."""
    if game.result is not None:
        raise IllegalMoveError(
            f"{point_name(point, game.size)} comes after the end of the game under the "
            f"{game.rule} rule; remove it, or give the right --rule"
        )
    game.play(point)


def moves_from_empty_board(game: Game) -> list[Point]:
    """All the stones as alternating moves, for the formats that have no set-up stones."""
    black, white = ([p for p, stone in game.setup.items() if stone is side] for side in Colour)
    moves = [point for point in chain(*zip_longest(black, white)) if point] + game.moves
    try:
        twin = Game.from_moves(moves, game.size, game.rule)
        if twin.to_move is game.to_move and twin.stones("black") == game.stones("black"):
            return moves
    except IllegalMoveError:
        pass
    raise RecordError("the set-up stones cannot be written as alternating moves; save as .sgf")
