"""Points as people write them: `h8` is the column from the left and the row from the bottom."""

import operator
import re
from collections.abc import Iterable
from string import ascii_lowercase

from gomoku_zero.errors import IllegalMoveError

Point = tuple[int, int]  # (x, y), zero-based from the top left

_NAME = re.compile(r"([a-z])([0-9]{1,3})")
_TOKEN = re.compile(r"[a-z][0-9]+|[^\s,;]+")


def parse_point(move: str | Point, size: int) -> Point:
    """The point on the board that a name or an (x, y) pair stands for."""
    shown = f"{move!r:.40}"
    if isinstance(move, str):
        name = _NAME.fullmatch(move.strip().lower())
        if name is None:
            raise IllegalMoveError(f"{shown} is not a point; write a column and a row, as in c3")
        x, y = ascii_lowercase.index(name[1]), size - int(name[2])
        extent = f"a1 to {point_name((size - 1, 0), size)}"
    else:
        try:
            x, y = map(operator.index, move)
        except (TypeError, ValueError):
            raise IllegalMoveError(f"{shown} is not a point; give a name or (x, y)") from None
        extent = f"(0, 0) to ({size - 1}, {size - 1})"
    if not (0 <= x < size and 0 <= y < size):
        raise IllegalMoveError(f"{shown} is off the board, which runs from {extent}")
    return x, y


def parse_moves(text: str, size: int) -> list[Point]:
    """The points in `h8i9g7`, `H8 I9 G7` or `h8,i9,g7`."""
    return [parse_point(token[0], size) for token in _TOKEN.finditer(text.lower())]


def point_name(point: Point, size: int) -> str:
    x, y = point
    return f"{ascii_lowercase[x]}{size - y}"


def format_moves(points: Iterable[Point], size: int, separator: str = " ") -> str:
    return separator.join(point_name(point, size) for point in points)
