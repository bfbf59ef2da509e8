import random

import pytest

from gomoku_zero import Game, GomokuError, make_player
from gomoku_zero.arena.referee import Referee
from gomoku_zero.arena.seat import Seat
from gomoku_zero.players.clock import Clock
from gomoku_zero.players.player import Analysis, Player


class Scripted(Player):
    """Plays the first empty point, in `takes` ms of a time that passes in no other way."""

    now = 0.0

    def __init__(self, name, takes=0, value=0.0, stones=None):
        self.name, self.takes, self.value, self.stones = name, takes, value, stones
        self.given = []

    def choose(self, request):
        self.given.append(self.ms)
        Scripted.now += (self.ms if self.takes == "all" else self.takes) / 1000
        value = self.value(request.game) if callable(self.value) else self.value
        return Analysis(request.game.legal_moves()[0], value)

    def swap2(self, game):
        return None if self.stones is None else self.stones.pop(0).split()


@pytest.fixture(autouse=True)
def scripted_time(monkeypatch):
    monkeypatch.setattr("gomoku_zero.arena.seat.perf_counter", lambda: Scripted.now)


def play(first, second, clock=None, swap2=None, size=9, draw_after=None):
    seats = (Seat(player, clock and Clock.parse(clock)) for player in (first, second))
    return Referee(*seats, Game(size)).play(swap2, draw_after)


def test_each_move_is_noted_with_its_value_its_time_and_the_time_left():
    record = play(Scripted("a", 30, 0.25), Scripted("b", 200, -0.5), "10+0.1")
    assert (record.comments[1], record.comments[2]) == ("value +0.25, 30 ms", "value -0.50, 200 ms")
    assert (record.properties[3], record.properties[4]) == ({"BL": ["10.140"]}, {"WL": ["9.800"]})


def test_a_move_after_the_clock_has_run_out_loses_and_is_not_played():
    record = play(Scripted("quick", 10), Scripted("slow", 400), "1+0.1")
    assert (record.result, record.reason, len(record.game.moves)) == ("black", "time", 7)
    assert record.comment == "slow took 400 ms with 200 ms left"


def test_a_limit_of_stones_draws_only_a_game_that_is_still_open():
    whole = play(Scripted("a"), Scripted("b"))
    length = len(whole.game.moves)
    won, cut = (play(Scripted("a"), Scripted("b"), draw_after=n) for n in (length, length - 1))
    assert (whole.result, won.result, won.comment) == ("black", "black", "")
    assert (cut.result, cut.game.moves) == ("draw", whole.game.moves[:-1])


@pytest.mark.parametrize("control", ["1", "0.2+0.01", "5+0.05", "0.001+1"])
def test_the_allowance_lasts_until_the_board_is_full_even_if_each_move_is_late(control):
    clock, game = Clock.parse(control), Game()
    for _ in range(113):
        clock.left_ms += clock.increment_ms
        clock.left_ms -= clock.allowance(game).most + 2
        assert clock.left_ms > 0


def test_a_player_is_given_its_increment_and_a_share_of_the_rest():
    player = Scripted("a", "all")
    play(player, Scripted("b"), "9.1+0.1")
    assert player.given[:2] == pytest.approx([700, 660])
    assert (player.ms, player.clock) == (None, None)


@pytest.mark.parametrize(("spec", "ms"), [("", 5000), (":ms=1000", 1000), (":ms=9000", 5000)])
def test_a_clock_replaces_the_default_time_but_not_a_chosen_one(spec, ms):
    player = make_player(f"mcts{spec}")
    player.clock = Clock(75_550)
    assert player.times_for(Game())[0] == pytest.approx(ms)


@pytest.mark.parametrize("control", ["", "0", "+1", "1+", "1+2+3", "-1+0", "1+-1", "nan", "1:30"])
def test_a_bad_clock_is_refused(control):
    with pytest.raises(GomokuError, match=r"as in 10\+0.1"):
        Clock.parse(control)


@pytest.mark.parametrize(
    ("opener", "other", "black", "first_moves", "choice"),
    [
        ([], [""], "other", "e5 e6 g7 a9", (3, "other takes Black")),
        ([], ["c3"], "opener", "e5 e6 g7 c3 a9", (4, "other takes White")),
        ([""], ["c3 d2"], "opener", "e5 e6 g7 c3 d2 a9", (5, "opener takes Black")),
        (["h1"], ["c3 d2"], "other", "e5 e6 g7 c3 d2 h1 a9", (6, "opener takes White")),
    ],
)
def test_the_four_courses_of_swap2(opener, other, black, first_moves, choice):
    players = Scripted("opener", stones=["e5 e6 g7", *opener]), Scripted("other", stones=other)
    record, expected = play(*players, swap2=random.Random(0)), Game.from_moves(first_moves, 9).moves
    assert (record.black, {record.black, record.white}) == (black, {"opener", "other"})
    assert record.game.moves[: len(expected)] == expected
    assert choice[1] in record.comments[choice[0]]
    assert len(record.times_ms) == len(record.game.moves)


@pytest.mark.parametrize(
    ("opener", "other", "loser"),
    [
        (["e5 e6"], [], "opener"),
        (["e5 e6 e5"], [], "opener"),
        (["e5 e6 g7"], ["e5"], "other"),
        (["e5 e6 g7"], ["a1 z9"], "other"),
        (["e5 e6 g7", "a3 a4"], ["a1 a2"], "opener"),
        (["e5 e6 g7", "a1"], ["a1 a2"], "opener"),
    ],
)
def test_a_wrong_answer_in_swap2_loses(opener, other, loser):
    players = Scripted("opener", stones=opener), Scripted("other", stones=other)
    record = play(*players, swap2=random.Random(0))
    assert record.reason == "forfeit"
    assert (record.white if record.result == "black" else record.black) == loser


@pytest.mark.parametrize(("value_for_white", "black"), [(-0.1, "other"), (0.1, "opener")])
def test_a_player_without_swap2_offers_its_most_even_opening_in_one_moves_time(
    value_for_white, black
):
    values = {}

    def opinion(game):
        return values.setdefault(tuple(game.moves), random.Random(len(values)).uniform(-1, 1))

    players = Scripted("opener", "all", opinion), Scripted("other", value=value_for_white)
    record = play(*players, "7.6+0.1", random.Random(0))
    offers = {moves: abs(value) for moves, value in list(values.items())[:12]}
    assert tuple(record.game.moves[:3]) == min(offers, key=offers.get)
    assert record.comments[3].startswith("opener places 3 stones, 600 ms")
    assert record.black == black
