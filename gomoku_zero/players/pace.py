"""When a tree search ends, and how many playouts still fit before that."""

import math
from collections import deque
from time import perf_counter

from gomoku_zero.players.player import Request
from gomoku_zero.search.mcts.searcher import NO_LIMIT, Searcher, Standing

_PRUNING_SHARE = 0.1  # pruning a tree takes well under this share of the time that filled it
ROUND_SHARE = 0.5  # of the time left, since a round may be slower than those before it
FEWEST_PLAYOUTS = 2  # for another round
FORCED_PLAYOUTS = 2000  # with one viable move: a head start on the next, too short to notice
# Under a game clock, as multiples of the usual time:
_LEAST = 0.1  # before then, the playouts so far say too little of the search's speed
_IN_DOUBT = 8.0  # with no favourite. Most moves have one, so the mean stays below the usual
_AFTER_A_CHANGE, _AFTER_A_FALL = 1.5, 2.5  # factors
_FALL = 0.03  # in the best move's value


class Pace:
    """A fixed time is all used. Under a game clock, what one move saves is there for the others."""

    def __init__(self, request: Request, searcher: Searcher) -> None:
        self._started, self._searcher, self._request = perf_counter(), searcher, request
        self.most_playouts = NO_LIMIT  # for the next round
        self._recent = deque[tuple[int, Standing]]()  # by playouts, over the search's second half
        self._inherited = 0  # visits that the last search left in the tree
        if request.most_seconds is not None:
            request.stop.postpone(request.most_seconds)

    def goes_on(self, playouts: int) -> bool:
        """Call it after each round."""
        usual, most = self._request.seconds, self._request.most_seconds
        if self._searcher.is_forced and (most is not None or playouts >= FORCED_PLAYOUTS):
            return False
        if usual is None:
            return True
        elapsed = perf_counter() - self._started
        rate, deadline, lead = max(1, playouts) / elapsed, usual, 0
        if most is not None:
            deadline, lead = self._under_a_clock(playouts, elapsed, rate, usual, most)
        left = deadline - elapsed
        if self._searcher.is_full:
            left -= _PRUNING_SHARE * elapsed
        self.most_playouts = int(ROUND_SHARE * left * rate)
        return self.most_playouts >= FEWEST_PLAYOUTS and lead <= left * rate

    def _under_a_clock(
        self, playouts: int, elapsed: float, rate: float, usual: float, most: float
    ) -> tuple[float, int]:
        """The seconds that this move deserves, and the visits needed to overtake the best one."""
        now, earlier = self._standings(playouts)
        if elapsed < _LEAST * usual:
            return most, 0
        head_start = self._inherited / rate
        return min(most, usual * _difficulty(now, earlier) - head_start), now.lead

    def _standings(self, playouts: int) -> tuple[Standing, Standing]:
        """Now, and after half as many playouts."""
        now = self._searcher.standing()
        if not self._recent:
            self._inherited = max(0, now.all_visits - playouts)
        self._recent.append((playouts, now))
        while len(self._recent) > 1 and 2 * self._recent[1][0] <= playouts:
            self._recent.popleft()
        return now, self._recent[0][1]


def _difficulty(now: Standing, earlier: Standing) -> float:
    """How many times the usual time the move deserves."""
    plain = _IN_DOUBT * math.sqrt(1 - now.visits / max(1, now.all_visits))
    if now.value < earlier.value - _FALL:
        return plain * _AFTER_A_FALL
    return plain if now.move == earlier.move else plain * _AFTER_A_CHANGE
