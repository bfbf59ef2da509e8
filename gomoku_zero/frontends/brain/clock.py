"""How long the brain may think. All times are in milliseconds unless named otherwise."""

from dataclasses import dataclass

from gomoku_zero.players.player import DEFAULT_MS

_USUAL_TURN = 30_000  # the limit when a manager gives only a match clock
_SHARE = 1 / 20  # of the match's remaining time, for one move
_RESERVE_PER_POINT = 2  # enough to fill the board with instant moves
_LATE_MOVE = 10  # when start-up has already used the whole turn


@dataclass
class Clock:
    turn: int | None = None  # 0: as fast as possible
    match: int | None = None  # 0: no limit
    increment: int = 0  # added to the match's time for each move
    left: float | None = None  # of the match, as the manager last said, less our use since
    owed: float = 0.0  # used since the last move, on start-up and loading

    def new_game(self) -> None:
        self.left = self.match

    def charge(self, seconds: float) -> None:
        self.owed += 1000 * seconds

    def settle(self) -> None:
        """A move has been sent, so the next turn starts afresh."""
        if self.left is not None:
            self.left += self.increment - self.owed
        self.owed = 0.0

    def allowance(self, empty_points: int) -> float:
        """The time for this move's search."""
        left = None if self.match == 0 else self.left
        if self.turn is None and left is None:
            return DEFAULT_MS
        turn = _USUAL_TURN if self.turn is None else self.turn
        margin = min(20 + turn / 20, turn / 2, 500)  # for the pipe, and for a busy machine
        allowed = max(turn - margin - self.owed, min(_LATE_MOVE, turn / 4))
        if left is not None:
            spare = left - self.owed - _RESERVE_PER_POINT * empty_points
            allowed = min(allowed, self.increment + _SHARE * (spare - self.increment), spare / 2)
        return max(0.0, allowed)
