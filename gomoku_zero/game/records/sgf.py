"""SGF: what its properties mean for Gomoku. `aa` is the top left."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from string import ascii_lowercase

from sgfmill import sgf_grammar

from gomoku_zero import __version__
from gomoku_zero.errors import IllegalMoveError
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point, point_name
from gomoku_zero.game.records.record import (
    FORFEIT,
    RESIGNATION,
    TIME,
    GameRecord,
    RecordError,
    Source,
    replay,
)
from gomoku_zero.game.records.sgf_syntax import MainLine, Node, main_lines
from gomoku_zero.game.rules import Colour, Result, Rule

MAX_SETUP = 2000  # stones added and removed; a few bytes can stand for a boardful

_COLOURS = {"B": Colour.BLACK, "W": Colour.WHITE}
_SETUP = {"AE": None, "AB": Colour.BLACK, "AW": Colour.WHITE}
_REASONS = {RESIGNATION: "Resign", TIME: "Time", FORFEIT: "Forfeit"}
_DETAILS = "AN BR BT CP DT EV GC GN ON OT PC RO SO TM US WR WT".split()  # noqa: SIM905
_MOST_NAMED = 20  # of the properties that are not read
_ABOUT_THE_FILE = ("AP", "CA", "FF", "GM", "ST")
_KNOWN = {*_COLOURS, *_SETUP, *_DETAILS, *_ABOUT_THE_FILE, "C", "PB", "PL", "PW", "RE", "RU", "SZ"}


def read_sgf(data: bytes, source: Source) -> list[GameRecord]:
    return [_read_game(main_line, source) for main_line in main_lines(data, source)]


@dataclass
class _Play:
    """A main line so far. A `Game` alternates, so after a pass, a second move by one side or more
    set-up, the moves before it become set-up stones.
    """

    size: int
    stones: dict[Point, Colour] = field(default_factory=dict)  # the moves' too
    moves: list[tuple[int, Point]] = field(default_factory=list)  # each with its line
    to_move: Colour | None = None
    comments: dict[int, str] = field(default_factory=dict)  # by move number; 0 is the start
    lost_order: bool = False
    changes: int = 0  # by set-up

    def add(self, node: Node) -> None:
        for name, colour in _SETUP.items():
            for point in _points(node.properties.get(name, []), self.size):
                self._set_up(point, colour)
        if colour := _COLOURS.get(node.text("PL").strip()[:1].upper()):
            self._give_turn(colour)
        for name, values in node.properties.items():
            for value in values if name in _COLOURS else []:
                self._move(_COLOURS[name], value.strip().lower(), node.line)
        if comment := node.text("C"):
            earlier = self.comments.get(len(self.moves))
            self.comments[len(self.moves)] = f"{earlier}\n{comment}" if earlier else comment

    def game(self, rule: Rule, line: int, source: Source) -> Game:
        played = {point for _, point in self.moves}
        setup = [(point, colour) for point, colour in self.stones.items() if point not in played]
        black, white = ([point for point, colour in setup if colour is side] for side in Colour)
        by_count = Colour.WHITE if len(black) > len(white) else Colour.BLACK
        first = self.stones[self.moves[0][1]] if self.moves else self.to_move or by_count
        with source.at(line):
            game = Game.from_stones(black, white, first, rule, self.size)
        for line, point in self.moves:
            with source.at(line):
                replay(game, point)
        return game

    def _set_up(self, point: Point, colour: Colour | None) -> None:
        self.changes += 1
        if self.changes > MAX_SETUP:
            raise RecordError(f"over the limit of {MAX_SETUP:,} set-up stones in one game")
        self._start_here()
        self.stones.pop(point, None)
        if colour:
            self.stones[point] = colour

    def _move(self, colour: Colour, value: str, line: int) -> None:
        if not value or (value == "tt" and self.size < 20):  # a pass
            if not self.moves:
                self.to_move = colour.opponent
            return
        point = _point(value, self.size)
        if point in self.stones:
            name = point_name(point, self.size)
            raise IllegalMoveError(f"[{value}], which is {name}, is taken; correct that move")
        self._give_turn(colour)
        self.stones[point] = colour
        self.moves.append((line, point))
        self.to_move = colour.opponent

    def _give_turn(self, colour: Colour) -> None:
        if colour is not self.to_move:
            self._start_here()
        self.to_move = colour

    def _start_here(self) -> None:
        if self.moves:
            self.moves, self.lost_order = [], True
            self.comments = {0: "\n".join(self.comments.values())}


def _read_game(main_line: MainLine, source: Source) -> GameRecord:
    nodes = main_line.nodes
    about = Node(nodes[0].line, {k: v for n in reversed(nodes) for k, v in n.properties.items()})
    with source.at(about.line):
        play = _Play(source.choose_size(*_sides(about.text("SZ").strip())))
    for node in nodes:
        with source.at(node.line):
            play.add(node)
    game = play.game(source.choose_rule(about.text("RU")), about.line, source)
    result, reason = _outcome(about.text("RE").strip())
    others = sorted(set(about.properties) - _KNOWN)
    unread = {
        "variations": main_line.has_variations,
        "the order of moves before a pass or a set-up": play.lost_order,
        **{f"the SGF property {name}": True for name in others[:_MOST_NAMED]},
    }
    return GameRecord(
        game,
        black=about.text("PB").strip(),
        white=about.text("PW").strip(),
        result=result,
        reason=reason,
        comment=play.comments.pop(0, ""),
        comments=play.comments,
        details={name: about.text(name) for name in _DETAILS if about.text(name).strip()},
        unread=[what for what, present in unread.items() if present],
    )


def _sides(text: str) -> tuple[int | None, int | None]:
    if not text:
        return None, None
    if not (sides := re.fullmatch(r"([0-9]{1,4})(?::([0-9]{1,4}))?", text)):
        raise RecordError(f"{text[:20]!r} is not a board size; write it as in SZ[15]")
    return int(sides[1]), int(sides[2] or sides[1])


def _point(value: str, size: int) -> Point:
    letters = ascii_lowercase[:size]
    if len(value) != 2 or not set(value) <= set(letters):
        raise IllegalMoveError(
            f"{value[:20]!r} is not on the board, which runs from aa to {letters[-1] * 2}"
        )
    return letters.index(value[0]), letters.index(value[1])


def _points(values: list[str], size: int) -> Iterator[Point]:
    """The points of a list, in which `aa:cc` stands for a rectangle."""
    for value in filter(None, dict.fromkeys(value.strip().lower() for value in values)):
        first, _, last = value.partition(":")
        xs, ys = zip(_point(first, size), _point(last or first, size), strict=True)
        yield from product(range(min(xs), max(xs) + 1), range(min(ys), max(ys) + 1))


def _outcome(text: str) -> tuple[Result | None, str]:
    """The result and the reason in `B+`, `W+R`, `B+Time`, `0` or `Draw`."""
    winner, _, how = text.partition("+")
    if winner.upper() not in _COLOURS:
        return Result.DRAW if text.lower() in ("0", "draw", "jigo") else None, ""
    known = (why for why, word in _REASONS.items() if how.capitalize() in (word, word[0]))
    is_score = re.fullmatch(r"[0-9.]*", how)
    return Result(_COLOURS[winner.upper()]), next(known, "" if is_score else how)


def write_sgf(record: GameRecord) -> str:
    game = record.game
    mover = game.to_move.opponent if len(game.moves) % 2 else game.to_move
    root = {
        "FF": "4",
        "GM": "4",
        "CA": "UTF-8",
        "AP": f"gomoku-zero:{__version__}",
        "SZ": str(game.size),
        "RU": game.rule.capitalize(),
        "PB": record.black,
        "PW": record.white,
        "RE": _outcome_text(record),
        **{name: record.details.get(name, "") for name in _DETAILS},
        "C": record.comment,
    }
    text = "(;" + "".join(_property(name, value) for name, value in root.items())
    for name, colour in _SETUP.items():
        text += _property(name, *(_letters(p) for p in game.setup if game.setup[p] is colour))
    if game.setup or mover is Colour.WHITE:
        text += _property("PL", mover[0].upper())
    for number, point in enumerate(game.moves, 1):
        text += "\n;" if number % 10 == 1 else ";"
        text += _property(mover[0].upper(), _letters(point))
        text += _property("C", record.comments.get(number, ""))
        mover = mover.opponent
    return text + ")\n"


def _property(name: str, *values: str) -> str:
    escaped = (sgf_grammar.escape_text(value.encode(errors="replace")).decode() for value in values)
    return name + "".join(f"[{value}]" for value in escaped) if any(values) else ""


def _letters(point: Point) -> str:
    return "".join(ascii_lowercase[coordinate] for coordinate in point)


def _outcome_text(record: GameRecord) -> str:
    if record.result is None or record.result == Result.DRAW:
        return "0" if record.result else ""
    return f"{record.result[0].upper()}+{_REASONS.get(record.reason, record.reason)}"
