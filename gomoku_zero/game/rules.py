"""The rules and board sizes on offer."""

import operator
from enum import StrEnum

from gomoku_zero.errors import SettingError

MIN_SIZE = 5
MAX_SIZE = 22
DEFAULT_SIZE = 15


class Rule(StrEnum):
    FREESTYLE = "freestyle"  # five or more in a row win
    STANDARD = "standard"  # exactly five win
    RENJU = "renju"  # Black needs exactly five, and loses by a foul


class Colour(StrEnum):
    BLACK = "black"
    WHITE = "white"

    @property
    def opponent(self) -> "Colour":
        return Colour.WHITE if self is Colour.BLACK else Colour.BLACK


class Result(StrEnum):
    BLACK = "black"
    WHITE = "white"
    DRAW = "draw"


def parse_rule(rule: str) -> Rule:
    try:
        return Rule(str(rule).lower())
    except ValueError:
        raise SettingError(f"unknown rule {rule!r}; choose from {', '.join(Rule)}") from None


def parse_colour(colour: str) -> Colour:
    try:
        return Colour(str(colour).lower())
    except ValueError:
        raise SettingError(f"unknown colour {colour!r}; choose black or white") from None


def check_size(size: int) -> int:
    if not hasattr(size, "__index__") or not MIN_SIZE <= size <= MAX_SIZE:
        raise SettingError(f"no board of size {size!r}; choose from {MIN_SIZE} to {MAX_SIZE}")
    return operator.index(size)
