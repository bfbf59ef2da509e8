"""Waiting for a search while staying responsive, which compiled code by itself is not."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait

from gomoku_zero.players.player import Analysis
from gomoku_zero.search.stop import Stop

_POLL_SECONDS = 0.05


def supervise(
    search: Callable[[Stop], Analysis], enough: Callable[[], bool] = lambda: False
) -> Analysis:
    """Run `search` in a thread, and stop it on Ctrl-C or as soon as `enough()`."""
    stop = Stop()
    with ThreadPoolExecutor(1) as thread:
        try:
            answer = thread.submit(search, stop)
            while wait([answer], _POLL_SECONDS).not_done and not enough():
                pass
        finally:
            stop.request()
        return answer.result()
