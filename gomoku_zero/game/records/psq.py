"""PSQ, the format of Piskvork and Gomocup: a header, a line for each move, and a trailer.

Piskvorky 15x15, 11:11, 0
8,8,120                     x,y,milliseconds; one-based, from the top left
...
ONE.zip                     the players, in either order
OTHER.zip
-1
2,Renju                     which of the two won, or 0 for a draw; the tournament
"""

import re
from itertools import zip_longest

from gomoku_zero.errors import IllegalMoveError
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.records.record import (
    FORFEIT,
    GameRecord,
    Line,
    RecordError,
    Source,
    moves_from_empty_board,
    replay,
)
from gomoku_zero.game.rules import Result

_HEADER = re.compile(r"piskvorky\s+([0-9]{1,4})\s*x\s*([0-9]{1,4})\b", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,4})\s*,\s*(-?[0-9]{1,4})(?:\s*,\s*(-?[0-9]{1,12}))?")
_LIKE_A_MOVE = re.compile(r"-?[0-9]*\s*,|[0-9]{1,2}$")
_VERDICT = re.compile(r"(-1|[012])\s*(?:,(.*))?")
_END_OF_NAMES = "-1"
_NO_NAME = "?"
_DRAW, _FIRST_WON, _SECOND_WON, _UNDECIDED = 0, 1, 2, -1


def read_psq(text: str, source: Source) -> GameRecord:
    lines = source.lines(text)
    with source.at(lines[0][0]):
        header = _HEADER.match(lines[0][1])
        if header is None:
            raise RecordError("a PSQ file starts with a line such as 'Piskvorky 15x15, 11:11, 0'")
        size = source.choose_size(int(header[1]), int(header[2]))
    moves = []
    for number, line in lines[1:]:
        if not (move := _MOVE.fullmatch(line)):
            break
        moves.append((number, move))
    names, verdict, tournament = _read_trailer(lines[1 + len(moves) :], source)

    record = GameRecord(Game(size, source.choose_rule(tournament)))
    game, forfeited = record.game, False
    for number, move in moves:
        with source.at(number):
            point = _point(move, size)
            forfeited = number == moves[-1][0] and game.stone_at(point) is not None
            if not forfeited:
                replay(game, point)
                record.times_ms.append(int(move[3] or 0))
    if not any(record.times_ms):
        record.times_ms = []

    record.result = game.result
    if game.result is None and (forfeited or verdict in (_FIRST_WON, _SECOND_WON)):
        record.result, record.reason = Result(game.to_move.opponent), FORFEIT
    elif game.result is None and verdict == _DRAW:
        record.result = Result.DRAW
    # The names are not in order of colour, but the winner's name goes with the winner's colour.
    swapped = (verdict, record.result) in ((_FIRST_WON, Result.WHITE), (_SECOND_WON, Result.BLACK))
    swapped |= verdict == _DRAW and _white_is_named_first(record.times_ms)
    record.black, record.white = reversed(names) if swapped else names
    return record


def _white_is_named_first(times_ms: list[int]) -> bool:
    """The first name is whoever moved first after the opening, whose moves take no time."""
    return next((index for index, ms in enumerate(times_ms) if ms), 0) % 2 == 1


def _point(move: re.Match[str], size: int) -> Point:
    x, y = int(move[1]), int(move[2])
    if not (1 <= x <= size and 1 <= y <= size):
        raise IllegalMoveError(f"{x},{y} is off the board, which runs from 1,1 to {size},{size}")
    return x - 1, y - 1


def _read_trailer(lines: list[Line], source: Source) -> tuple[list[str], int, str]:
    """The two names, which of them won, and the tournament. Any of it may be absent."""
    texts = [text for _, text in lines]
    end = texts.index(_END_OF_NAMES) if _END_OF_NAMES in texts else len(texts)
    names, rest = texts[:end], texts[end + 1 :]
    if len(names) > 2 or any(map(_LIKE_A_MOVE.match, names)):
        number, text = lines[0]
        raise source.error(number, f"{text[:40]!r} is not a move; write x,y,milliseconds")
    for number, text in lines[end + 1 :]:
        if _HEADER.match(text):
            raise source.error(number, "a second game starts; keep one game in each PSQ file")
        if (move := _MOVE.fullmatch(text)) and move[3]:
            raise source.error(number, "a move after the -1 that ends the game; remove one of them")
    names = ["" if name == _NO_NAME else name for name in [*names, "", ""][:2]]
    verdict = _VERDICT.fullmatch(rest[0]) if rest else None
    return (names, int(verdict[1]), verdict[2] or "") if verdict else (names, _UNDECIDED, "")


def write_psq(record: GameRecord) -> str:
    game = record.game
    moves = moves_from_empty_board(game)
    times = [0] * len(game.setup) + record.times_ms[: len(game.moves)]
    lines = [f"Piskvorky {game.size}x{game.size}, 11:11, 0"]
    lines += [f"{x + 1},{y + 1},{ms or 0}" for (x, y), ms in zip_longest(moves, times)]
    names = [_name_line(record.black), _name_line(record.white)]
    if record.result == Result.DRAW and _white_is_named_first(times):
        names.reverse()
    lines += [*names, _END_OF_NAMES]
    lines.append(f"{_verdict(record)},{game.rule.capitalize()}")
    return "\n".join(lines) + "\n"


def _name_line(name: str) -> str:
    """The name on one line that cannot be taken for a move or for the end of the names."""
    name = " ".join(name.split())
    if _LIKE_A_MOVE.match(name) or name == _END_OF_NAMES:
        return f'"{name}"'
    return name or _NO_NAME


def _verdict(record: GameRecord) -> int:
    """A reader takes the result from the board, or else gives the win to the last mover."""
    game = record.game
    if record.result == Result.DRAW:
        return _DRAW
    if record.result != (game.result or game.to_move.opponent):
        return _UNDECIDED
    return _FIRST_WON if record.result == Result.BLACK else _SECOND_WON
