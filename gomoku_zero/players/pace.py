"""When a tree search ends, and how many playouts still fit before that."""

from time import perf_counter

from gomoku_zero.game.board import NO_CELL
from gomoku_zero.players.player import Request
from gomoku_zero.search.mcts.searcher import NO_LIMIT, Searcher, Standing

_PRUNING_SHARE = 0.1  # pruning a tree takes well under this share of the time that filled it
ROUND_SHARE = 0.5  # of the time left, since a round may be slower than those before it
FEWEST_PLAYOUTS = 2  # for another round
FORCED_PLAYOUTS = 2000  # with one viable move: a head start on the next, too short to notice
# Under a game clock:
_CALM = 3.5  # times the usual time. Most moves are decided early, so the mean is about the usual
_SURPRISE = 0.06  # a fall in the best move's value


class Pace:
    """A fixed time is all used. Under a game clock, what one move saves is there for the others."""

    def __init__(self, request: Request, searcher: Searcher) -> None:
        self._started, self._searcher, self._request = perf_counter(), searcher, request
        self.most_playouts = NO_LIMIT  # for the next round
        self._leader = Standing(NO_CELL, 0.0, 0)
        self._changed_at = 0.0  # when the best move, or its value, last surprised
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
        left = self._deadline(request.seconds, elapsed) - elapsed
        if self._searcher.is_full:
            left -= _PRUNING_SHARE * elapsed
        to_come = left * max(1, playouts) / elapsed
        self.most_playouts = int(ROUND_SHARE * to_come)
        is_decided = is_saving and self._leader.lead > to_come
        return self.most_playouts >= FEWEST_PLAYOUTS and not is_decided

    def _deadline(self, usual: float, elapsed: float) -> float:
        """After a surprise, the search gets as long again as it had taken until then."""
        if self._request.most_seconds is None:
            return usual
        before, now = self._leader, self._searcher.standing()
        if now.move != before.move or now.value < before.value - _SURPRISE:
            self._changed_at, self._leader = elapsed, now
        else:
            self._leader = now._replace(value=max(now.value, before.value))
        return min(self._request.most_seconds, max(_CALM * usual, 2 * self._changed_at))
