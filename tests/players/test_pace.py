"""How a search spends a game clock, in a time that passes only with its playouts."""

from types import SimpleNamespace

import pytest

from gomoku_zero import Game, make_player
from gomoku_zero.arena.seat import Seat
from gomoku_zero.players.clock import Allowance, Clock
from gomoku_zero.players.cores import Cores
from gomoku_zero.players.pace import Pace
from gomoku_zero.players.player import FREE_CORES, Request
from gomoku_zero.search.mcts.searcher import Standing
from gomoku_zero.search.stop import Stop
from tests.frontends.test_brain import Spy, talk


@pytest.fixture
def playouts_made(monkeypatch):
    """By a search that makes a thousand a second, and whose best move is `standing(playouts)`."""

    def run(standing, most_seconds, start_up=0):
        done = 0
        monkeypatch.setattr(
            "gomoku_zero.players.pace.perf_counter", lambda: done and start_up + done / 1000
        )
        stop = SimpleNamespace(postpone=lambda _: None)
        request = Request(Game(), stop, 1.0, 1, None, most_seconds=most_seconds)
        searcher = SimpleNamespace(is_forced=False, is_full=False, standing=lambda: standing(done))
        pace = Pace(request, searcher)
        while pace.goes_on(done := done + min(20, pace.most_playouts)):
            pass
        return done

    return run


def favourite(visits, move=1, value=0.1, lead=0):
    """With all but a sixteenth of the visits, which deserves twice the usual time."""
    return Standing(move, value, visits * 15 / 16, lead, visits)


@pytest.mark.parametrize(
    ("standing", "playouts"),
    [
        pytest.param(favourite, 2000, id="steady"),
        pytest.param(lambda n: favourite(n, lead=0.9 * n), 1060, id="out of reach"),
        pytest.param(lambda n: favourite(n + 1600), 400, id="searched on the last move"),
        pytest.param(lambda n: favourite(n, move=1 + (n > 1800)), 3000, id="late change"),
        pytest.param(lambda n: favourite(n, move=1 + (n > 800)), 2000, id="early change"),
        pytest.param(lambda n: favourite(n, value=-0.1 * (n > 1800)), 3620, id="late fall"),
        pytest.param(lambda n: favourite(n, value=0.1 * (n > 1800)), 2000, id="late rise"),
        pytest.param(lambda n: Standing(1, 0.1, n // 2, 0, n), 5000, id="close race"),
        pytest.param(lambda n: Standing(1, 0.1, n, n, n), 100, id="no rival"),
    ],
)
def test_a_game_clock_is_spent_where_the_choice_is_hard(playouts_made, standing, playouts):
    assert playouts_made(standing, 5.0) == pytest.approx(playouts, abs=25)
    assert playouts_made(standing, None) == pytest.approx(1000, abs=5)


def test_a_slow_first_round_is_not_taken_for_the_speed_of_the_search(playouts_made):
    """At that round's 300 a second, the inherited visits would seem worth over two seconds."""
    assert playouts_made(lambda n: favourite(n + 800), 5.0, start_up=0.05) > 1000


def test_a_stop_can_be_postponed():
    stop = Stop()
    with stop.after(1000):
        stop.postpone(0)
        stop._timer.join()
    assert stop.requested


@pytest.mark.parametrize(
    ("limit", "times"), [(None, (100, 400)), (250, (100, 250)), (900, (100, 400)), (50, (50, None))]
)
def test_time_is_saved_only_where_the_game_clock_is_the_limit(limit, times):
    assert Allowance(100, 400).within(limit) == times


def test_a_match_and_the_brain_divide_a_clock_alike():
    seat = Seat(Spy(), Clock(60_000, 500))
    seat.player.ms_is_default = True
    seat.analyse(Game())
    talk("START 15; INFO timeout_match 60000; INFO time_increment 500; BEGIN", spy := Spy())
    (ours,), (brains,) = seat.player.requests, spy.requests
    assert ours.most_seconds > 3 * ours.seconds > 9
    assert brains.seconds == pytest.approx(ours.seconds, rel=0.05)
    assert brains.most_seconds == pytest.approx(ours.most_seconds, rel=0.05)


def test_searches_that_run_at_once_share_the_cores():
    cores = Cores(8)
    with cores.searching():
        assert cores.share() == 8
        with cores.searching(), cores.searching():
            assert cores.share() == 2
        assert cores.share() == 8


@pytest.mark.parametrize(
    ("spec", "threads"), [("hard", FREE_CORES), ("net", None), ("hard:threads=3", 3)]
)
def test_only_hard_takes_the_free_cores_unasked(spec, threads):
    assert make_player(spec).threads == threads


@pytest.mark.parametrize(("own", "given"), [(FREE_CORES, None), (3, 3)])
def test_a_match_or_a_manager_gives_no_free_cores(own, given):
    for ask in (lambda spy: Seat(spy).analyse(Game()), lambda spy: talk("START 15; BEGIN", spy)):
        spy = Spy()
        spy.threads = own
        ask(spy)
        assert spy.requests[0].threads == given


@pytest.mark.parametrize(("asked", "threads"), [(4, 4), (0, 1), (10**9, 64)])
def test_the_brain_obeys_thread_num(asked, threads):
    talk(f"START 15; INFO thread_num {asked}; BEGIN", spy := Spy())
    assert spy.requests[0].threads == threads
