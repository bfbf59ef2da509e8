"""One side's time for a whole game, and its division among the moves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from gomoku_zero.errors import SettingError
from gomoku_zero.game.game import Game

_LONGEST_SECONDS = 86_400
_SHARE = 1 / 15  # of the time saved up, for one move: games are decided after about so many
_MOST_SHARE = 1 / 4  # for a hard one
_RESERVE_MS = 100  # for a busy machine
_MS_PER_POINT = 2  # enough to fill the board with instant moves


class Allowance(NamedTuple):
    """The milliseconds that a move can take without endangering the later ones."""

    usual: float
    most: float

    @classmethod
    def of(cls, left_ms: float, increment_ms: float, empty_points: int) -> Self:
        unpaid = max(0.0, _MS_PER_POINT - increment_ms) * empty_points
        saved = left_ms - increment_ms - _RESERVE_MS - unpaid
        usual, most = (
            max(0.0, min(increment_ms + share * saved, left_ms / 2))
            for share in (_SHARE, _MOST_SHARE)
        )
        return cls(usual, max(usual, most))

    def within(self, limit_ms: float | None) -> tuple[float, float | None]:
        """For `Player.ms` and `most_ms`. If another limit comes first, saving time is no use."""
        if limit_ms is None:
            return self
        if limit_ms <= self.usual:
            return limit_ms, None
        return self.usual, min(limit_ms, self.most)


@dataclass
class Clock:
    """The increment is added before each move, as c-gomoku-cli does."""

    start_ms: float
    increment_ms: float = 0.0
    left_ms: float = field(init=False)

    def __post_init__(self) -> None:
        self.left_ms = self.start_ms

    @classmethod
    def parse(cls, control: str | float | Sequence[float]) -> Self:
        """From seconds: "10+0.1" or (10, 0.1), and "10" or 10 for no increment."""
        parts = control if isinstance(control, tuple | list) else str(control).split("+")
        try:
            start, increment = map(float, [*parts, 0] if len(parts) == 1 else parts)
        except (TypeError, ValueError):
            start = increment = math.nan
        if not (0.001 <= start <= _LONGEST_SECONDS and 0 <= increment <= _LONGEST_SECONDS):
            raise SettingError(
                "--clock takes the seconds for a game, above 0 and up to a day, and those added "
                f"for each move, as in 10+0.1; not {control!r:.40}"
            )
        return cls(1000 * start, 1000 * increment)

    def allowance(self, game: Game) -> Allowance:
        return Allowance.of(self.left_ms, self.increment_ms, len(game.empty_points()))

    def __str__(self) -> str:
        return f"{self.start_ms / 1000:g}+{self.increment_ms / 1000:g}"
