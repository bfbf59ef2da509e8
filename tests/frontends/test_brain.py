import io
import re
import subprocess
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gomoku_zero import Game, make_player
from gomoku_zero.frontends.brain.clock import Clock
from gomoku_zero.frontends.brain.inbox import Inbox
from gomoku_zero.frontends.brain.protocol import Brain
from gomoku_zero.frontends.brain.thinker import Thinker
from gomoku_zero.players.player import DEFAULT_MS, Analysis, Player
from gomoku_zero.search.mcts.pruning import BYTES_PER_NODE
from tests.game.test_draws import LAST_POINT_IS_A_FOUL, played


class Spy(Player):
    """Plays the first empty point, and remembers what it was asked."""

    ms = DEFAULT_MS

    def __init__(self, value=0.0):
        self.value, self.requests = value, []

    def choose(self, request):
        self.requests.append(request)
        return Analysis(request.game.empty_points()[0], self.value)


class Tireless(Player):
    """Searches until it is stopped."""

    def choose(self, request):
        self.nodes = 0
        while not request.stop.requested:
            self.nodes += 1
            time.sleep(0.001)
            if request.on_progress:
                request.on_progress(Analysis((0, 0), nodes=self.nodes))
        return Analysis((0, 0))


def talk(script, player=None, spec="spy"):
    brain = Brain(Thinker(player or Spy(), spec))
    return [answer for line in script.split("; ") for answer in brain.answer(line)]


def test_a_game_with_takebacks_and_a_restart():
    script = "start 20; Begin; turn 1, 0; TAKEBACK 2,0; TAKEBACK 1,0; TURN 19,19; RESTART; BEGIN"
    assert talk(script) == ["OK", "0,0", "2,0", "OK", "OK", "1,0", "OK", "0,0"]


@pytest.mark.parametrize(
    "bad",
    [
        *["START 4", "START 23", "START", "RECTSTART 15,20", "BEGIN", "TAKEBACK 5,5"],
        *["TURN 0,0", "TURN 15,0", "TURN -1,0", "TURN a,b", "TURN 1", "SWAP2BOARD; 1,1; DONE"],
        *["BOARD; 1,1,1; 1,1,2; DONE", "BOARD; 1,1,3; DONE", "BOARD; junk; DONE", "BOARD; 1,1,1"],
        *["START 15 20", "YXBOARD; 1,1,1; 1,1,2; DONE", "YXNBEST 0", "YXNBEST"],
        "INFO rule 8; TURN 3,3; INFO rule 0",
    ],
)
def test_a_bad_command_gets_one_error_and_changes_nothing(bad):
    answers = talk(f"START 15; BEGIN; {bad}; TURN 1,0")
    assert [answer.split()[0] for answer in answers] == ["OK", "0,0", "ERROR", "2,0"]


@pytest.mark.parametrize(
    ("stones", "colour"), [("5,5,2; 7,7,1", "black"), ("7,7,1; 5,5,2; 8,8,2", "white")]
)
def test_the_colour_comes_from_the_counts_and_not_from_the_order(stones, colour):
    talk(f"START 15; INFO rule 4; BOARD; {stones}; DONE", spy := Spy())
    game = spy.requests[0].game
    assert (game.rule, game.to_move, game.stone_at((7, 7))) == ("renju", colour, colour)


def test_a_black_stone_that_only_looks_like_a_foul_out_of_order_is_accepted():
    black = ["5,7,1", "6,7,1", "7,5,1", "7,6,1", "7,7,1"]
    white = [f"{x},14,2" for x in range(0, 10, 2)]
    assert talk("; ".join(["START 15", "INFO rule 4", "BOARD", *black, *white, "DONE"]))[1] == "0,0"


def test_swap2_proposes_three_stones_and_takes_the_better_colour():
    assert len(set(talk("START 15; SWAP2BOARD; DONE")[1].split())) == 3
    for stones in ("7,7; 8,8; 9,9", "7,7; 8,8; 9,9; 3,3; 4,4"):
        for value, answer, colour in ((0.5, "0,0", "white"), (-0.5, "SWAP", "black")):
            spy = Spy(value)
            assert talk(f"START 15; SWAP2BOARD; {stones}; DONE; TURN 1,1", spy)[1] == answer
            game = spy.requests[-1].game
            assert (game.to_move, game.stone_at((7, 7))) == (colour, "black")


@pytest.mark.parametrize(
    ("info", "spec", "low", "high"),
    [
        ("unknown 1", "spy", 0.5, 1),
        ("timeout_turn 5000", "spy", 4, 4.9),
        ("timeout_turn 5000", "spy:ms=1000", 0.5, 1),
        ("timeout_turn 0", "spy", 0, 0),
        ("timeout_match 60000", "spy", 3, 4),
        ("timeout_match 60000; INFO time_increment 2000", "spy", 5, 6),
        ("timeout_match 1000; INFO time_increment 2000", "spy", 0.1, 0.5),
        ("timeout_match 60000; INFO time_left -5", "spy", 0, 0),
        ("timeout_turn 5000; INFO timeout_match 0; INFO time_left 0", "spy", 4, 4.9),
    ],
)
def test_the_managers_clock_replaces_only_the_default_time(info, spec, low, high):
    spy = Spy()
    talk(f"START 15; INFO {info}; BEGIN", spy, spec)
    assert low <= spy.requests[0].seconds <= high


def test_start_up_counts_against_the_first_move_only():
    clock = Clock(turn=2000)
    clock.charge(1.5)
    first, _ = clock.times_for(225, None)
    clock.settle()
    assert clock.times_for(225, None) == (first + 1500, None)


@pytest.mark.parametrize("increment", [0, 1, 100, 4000])
def test_the_match_clock_lasts_until_the_board_is_full(increment):
    clock = Clock(turn=5000, match=3000, increment=increment, left=3000)
    for empty_points in range(400, 0, -2):
        usual, most = clock.times_for(empty_points, None)
        clock.charge(((most or usual) + 2) / 1000)
        assert clock.owed < clock.left
        clock.settle()


def test_a_node_limit_ends_the_search():
    talk("START 15; INFO max_node 5; BEGIN", player := Tireless())
    assert player.nodes == 5


def test_a_search_stops_as_memory_nears_the_limit():
    thinker = Thinker(Tireless(), "tireless")
    readings = iter([100 << 20, 100 << 20, 200 << 20, 340 << 20, 360 << 20])
    thinker.memory_used, thinker.max_memory = lambda: next(readings), 350 << 20
    thinker.best_move(Game())
    assert list(readings) == [360 << 20]


@pytest.mark.parametrize(
    ("limit", "own", "tree"), [(350, None, 118), (350, 50, 50), (100, None, 2), (0, 900, 900)]
)
def test_a_tree_gets_the_memory_that_is_left(limit, own, tree):
    player = make_player("mcts:playouts=5" + (f",memory={own}" if own else ""))
    thinker = Thinker(player, "mcts")
    thinker.memory_used, thinker.max_memory = lambda: 200 << 20, limit << 20
    thinker.best_move(Game())
    assert len(player._searcher.tree.nodes) == (tree << 20) // BYTES_PER_NODE


def test_lines_are_read_however_they_are_written_and_not_past_end():
    data = b"\xef\xbb\xbfSTART 15\r\n\r\n" + b"x" * 9000 + b"\n\xff\nend\nBEGIN\n"
    assert list(Inbox(io.BytesIO(data))) == ["START 15", "x" * 4096, "\ufffd"]


numbers = st.lists(st.integers(-1, 5).map(str), min_size=1, max_size=3).map(",".join)
words = st.sampled_from(
    [
        *("START", "RECTSTART", "RESTART", "BEGIN", "TURN", "TAKEBACK", "BOARD", "SWAP2BOARD"),
        *("DONE", "ABOUT", "INFO rule", "INFO timeout_turn", "INFO time_left", "INFO max_memory"),
        *("YXBOARD", "YXNBEST", "YXSHOWFORBID", "YXSTOP"),
        *("YXSWAP2STEP1", "YXSWAP2STEP2", "YXSWAP2STEP3", "YXSOOSORVSTEP4", "YXSOOSORVSTEP6"),
    ]
)
arguments = numbers | st.text(max_size=8) | st.integers().map(str)


@given(st.lists(arguments | st.tuples(words, arguments).map(" ".join), min_size=20, max_size=60))
def test_no_line_breaks_the_brain(lines):
    answers = talk("; ".join(["START 5", *lines, "START 5"]), make_player("random"))
    form = r"OK|SWAP|FORBID (\d{4})*\.|\d+,\d+( \d+,\d+){0,2}|(ERROR|UNKNOWN|MESSAGE|name=)[ -~]*"
    assert all(re.fullmatch(form, answer) for answer in answers)
    assert answers[-1] == "OK"


def test_the_program_answers_a_script_and_exits_at_its_end():
    code = "from gomoku_zero.frontends.brain import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", code, "--player", "random"],
        input="ABOUT\nSTART 15\nBEGIN\nYXHELLO\n",
        capture_output=True,
        text=True,
        check=True,
    )
    assert re.fullmatch(r'name="gomoku-zero", version=".+"\nOK\n\d+,\d+\nUNKNOWN .+\n', done.stdout)


def test_a_manager_gets_a_move_even_where_black_would_pass():
    moves = played(LAST_POINT_IS_A_FOUL).moves
    stones = "; ".join(f"{x},{y},{1 + turn % 2}" for turn, (x, y) in enumerate(moves))
    assert talk(f"START 7; INFO rule 4; BOARD; {stones}; DONE") == ["OK", "3,0"]


def test_the_many_searches_of_an_opening_do_not_add_up_their_delays(monkeypatch):
    class Late(Spy):
        now = 0.0

        def choose(self, request):
            self.now += request.seconds + 0.01
            return super().choose(request)

    late = Late()
    monkeypatch.setattr("gomoku_zero.frontends.brain.thinker.perf_counter", lambda: late.now)
    talk("START 15; INFO timeout_turn 1000; SWAP2BOARD; DONE", late)
    assert len(late.requests) > 10 and 0.5 < late.now < 1
