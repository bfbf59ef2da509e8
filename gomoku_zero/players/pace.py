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
        request, elapsed = self._request, perf_counter() - self._started
        is_saving = request.most_seconds is not None
        if self._searcher.is_forced and (is_saving or playouts >= FORCED_PLAYOUTS):
            return False
        if request.seconds is None:
            return True
        rate, deadline, lead = max(1, playouts) / elapsed, request.seconds, 0
        if request.most_seconds is not None:
            now, earlier = self._standings(playouts)
            deadline = request.most_seconds
            if elapsed >= _LEAST * request.seconds:
                deserved = request.seconds * _difficulty(now, earlier)
                deadline, lead = min(deadline, deserved - self._inherited / rate), now.lead
        left = deadline - elapsed
        if self._searcher.is_full:
            left -= _PRUNING_SHARE * elapsed
        self.most_playouts = int(ROUND_SHARE * left * rate)
        return self.most_playouts >= FEWEST_PLAYOUTS and lead <= left * rate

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
    doubt = 1 - now.visits / max(1, now.all_visits)
    if now.value < earlier.value - _FALL:
        return _IN_DOUBT * math.sqrt(doubt) * _AFTER_A_FALL
    return _IN_DOUBT * math.sqrt(doubt) * (1.0 if now.move == earlier.move else _AFTER_A_CHANGE)
