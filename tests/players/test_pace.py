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

    def run(standing, most_seconds):
        done = 0
        monkeypatch.setattr("gomoku_zero.players.pace.perf_counter", lambda: done / 1000)
        stop = SimpleNamespace(postpone=lambda _: None)
        request = Request(Game(), stop, 1.0, 1, None, most_seconds=most_seconds)
        searcher = SimpleNamespace(is_forced=False, is_full=False, standing=lambda: standing(done))
        pace = Pace(request, searcher)
        while pace.goes_on(done := done + min(20, pace.most_playouts)):
            pass
        return done

    return run


def clear_best(playouts):
    return Standing(1, 0.1, int(0.9 * playouts))


def close_race(playouts):
    return Standing(1, 0.1, 0)


def late_change(playouts):
    return Standing(1 + (playouts > 2200), 0.1, 0)


def late_fall(playouts):
    return Standing(1, 0.1 if playouts <= 2200 else -0.2, 0)


def never_calm(playouts):
    return Standing(playouts, 0.1, 0)


@pytest.mark.parametrize(
    ("standing", "playouts"),
    [
        (clear_best, 1850),
        (close_race, 3500),
        (late_change, 4440),
        (late_fall, 4440),
        (never_calm, 5000),
    ],
)
def test_a_game_clock_is_spent_where_the_choice_is_hard(playouts_made, standing, playouts):
    assert playouts_made(standing, 5.0) == pytest.approx(playouts, abs=25)
    assert playouts_made(standing, None) == pytest.approx(1000, abs=5)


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
