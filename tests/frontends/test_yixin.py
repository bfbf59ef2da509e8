"""The brain under Yixin-Board."""

import io
import random
import re
import subprocess
import sys
from itertools import count

import pytest

from gomoku_zero import Game, make_player
from gomoku_zero.frontends.brain.inbox import Inbox
from gomoku_zero.frontends.brain.protocol import Brain
from gomoku_zero.frontends.brain.thinker import Thinker
from tests.frontends.test_brain import Spy, Tireless, talk

# Black's two twos cross at 9,12, where a stone would make a double three.
BLACK, WHITE = ["7,12", "8,12", "9,10", "9,11"], ["0,0", "0,2", "0,4", "0,6"]


def yxboard(black, white, moves=8):
    stones = [f"{b},{black}; {w},{white}" for b, w in zip(BLACK, WHITE, strict=True)]
    return "; ".join(["yxboard", *"; ".join(stones).split("; ")[:moves], "done"])


@pytest.mark.parametrize(
    ("script", "answers"),
    [
        (f"info rule 2; {yxboard(1, 2)}", ["FORBID 0912."]),
        (f"info rule 2; {yxboard(2, 1)}", ["FORBID 0912."]),
        (f"info rule 4; {yxboard(2, 1, moves=7)}", ["FORBID 0912."]),
        (f"info rule 2; {yxboard(2, 1, moves=6)}; turn 9,11", ["1,0", "FORBID 0912."]),
        (f"info rule 0; {yxboard(1, 2)}", ["FORBID ."]),
    ],
)
def test_the_forbidden_points_are_blacks_whichever_side_the_brain_has(script, answers):
    assert talk(f"yxshowinfo; start 15 15; {script}; yxstop; yxshowforbid") == ["OK", *answers]


def test_the_start_before_each_move_does_not_wind_the_clock_back():
    talk("info timeout_match 600000; info time_left 10000; start 15 15; board; done", spy := Spy())
    assert spy.requests[0].seconds < 10 / 15


@pytest.mark.parametrize(
    ("greeting", "name"), [("yxshowinfo", "e15"), ("info show_detail 1", "a11")]
)
def test_a_line_is_named_as_the_manager_shows_it(greeting, name):
    said, spec = [], "alphabeta:depth=2"
    brain = Brain(Thinker(make_player(spec), spec), said.append)
    four = [f"{x},0,1\n{2 * x},9,2" for x in range(4)]
    for line in "\n".join([greeting, "start 15 15", "yxboard", *four, "done"]).split("\n"):
        brain.answer(line)
    assert brain.answer("yxnbest 1") == ["4,0"]
    assert re.fullmatch(rf"MESSAGE \(1\) depth \d+ value \+1.00 nodes \d+ line {name}", said[-1])
    assert ("MESSAGE REALTIME BEST 4,0" in said) == (greeting != "yxshowinfo")


def test_a_stop_ends_a_search_that_would_go_on():
    thinker = Thinker(player := Tireless(), "tireless")
    thinker.max_nodes, thinker.told_to_stop = 900, lambda: True
    thinker.clock.turn = 60_000
    thinker.best_move(Game())
    assert player.nodes < 900


def test_an_analysis_is_not_held_to_a_tournaments_memory():
    thinker = Thinker(player := Tireless(), "tireless")
    thinker.memory_used = count(340 << 20).__next__
    brain = Brain(thinker)
    for line in ("yxshowinfo", "start 15 15", "info timeout_turn 60000", "info max_node 150"):
        brain.answer(line)
    assert (brain.answer("yxnbest 1"), player.nodes) == (["0,0"], 150)


def test_a_stop_counts_only_for_what_was_asked_before_it():
    inbox = Inbox(io.BytesIO(b"yxnbest 2\nyxstop\nyxnbest 2\n"))
    inbox.closed.wait()
    assert [inbox.stop_is_waiting() for _ in inbox] == [True, False, False]


def test_the_program_analyses_until_it_is_stopped():
    code = "from gomoku_zero.frontends.brain import main; main()"
    command, pipe = [sys.executable, "-c", code, "--player", "alphabeta"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as brain:
        script = "yxshowinfo; START 15 15; INFO rule 2; INFO timeout_turn 100000; INFO max_node -1"
        script += f"; {yxboard(1, 2)}; yxshowforbid; START 15 15; yxboard; 7,7,2; done; yxnbest 3"
        print(script.replace("; ", "\n"), file=brain.stdin)
        assert [next(brain.stdout) for _ in range(3)] == ["OK\n", "FORBID 0912.\n", "OK\n"]
        form = r"MESSAGE \((\d)\) depth \d+ value [+-]\d\.\d\d nodes \d+ line( [a-o]\d+)+\n"
        assert [re.fullmatch(form, next(brain.stdout))[1] for _ in range(3)] == ["1", "2", "3"]
        print("yxstop", file=brain.stdin)
        messages = []
        while (move := next(brain.stdout)).startswith("MESSAGE"):
            messages.append(move)
    x, y = map(int, move.split(","))
    assert f" line {'abcdefghijklmno'[x]}{15 - y}" in messages[-3]


@pytest.mark.parametrize("greeting", ["yxshowinfo; start 15", "start 15 15"])
def test_rule_2_is_renju_under_yixin_board(greeting):
    talk(f"info rule 2; {greeting}; begin", spy := Spy())
    assert spy.requests[0].game.rule == "renju"


@pytest.mark.parametrize("code", [2, 3, 6])
def test_rule_2_is_a_continuous_game_under_any_other_manager(code):
    _, refusal = talk(f"START 15; INFO rule {code}; BEGIN")
    assert refusal.startswith(f"ERROR rule {code}, a continuous game, is not supported; use 0")


THREE, FIVE = "7,7,2; 8,8,1; 6,9,2", "7,7,2; 8,8,1; 6,9,2; 3,3,1; 4,2,2"
FOUR = "7,7; 6,7; 8,7; 9,7"


@pytest.mark.parametrize(
    ("stones", "step", "for_white", "answer"),
    [
        (THREE, 2, -0.5, "SWAP1 YES"),
        (THREE, 2, 0.5, "SWAP1 NO"),
        (FIVE, 3, -0.5, "SWAP2 YES"),
        (FIVE, 3, 0.5, "SWAP2 NO"),
    ],
)
def test_in_swap2_yes_means_black(stones, step, for_white, answer):
    script = f"start 15 15; yxboard; {stones}; done; yxswap2step{step}"
    assert talk(script, Spy(for_white)) == ["OK", f"MESSAGE SWAP2 {answer}"]


def test_having_taken_black_in_swap2_the_brain_is_sent_only_whites_move():
    talk(f"start 15 15; yxboard; {FIVE}; done; yxswap2step3; turn 1,1", spy := Spy(-0.5))
    game = spy.requests[-1].game
    assert (game.to_move, game.moves[0], game.moves[-1]) == ("black", (7, 7), (1, 1))


def test_with_nothing_between_the_colours_it_may_add_two_stones(monkeypatch):
    monkeypatch.setattr(random.Random, "choice", lambda _, options: options[-1])
    _, *said = talk(f"start 15 15; yxboard; {THREE}; done; yxswap2step2")
    assert re.fullmatch(r"MESSAGE SWAP2 MOVE4 \d+ \d+;MESSAGE SWAP2 MOVE5 \d+ \d+", ";".join(said))


@pytest.mark.parametrize(
    ("script", "for_white", "form"),
    [
        ("yxswap2step1", 0, r"SWAP2 MOVE1 \d+ \d+;SWAP2 MOVE2 \d+ \d+;SWAP2 MOVE3 \d+ \d+"),
        ("yxsoosorvstep1", 0, r"SOOSORV MOVE1 7 7;SOOSORV MOVE2 [678] [678];SOOSORV MOVE3 \d \d"),
        ("yxsoosorvstep2; 7,7; 6,7; 8,7; done", 0.5, "SOOSORV SWAP1 YES"),
        ("yxsoosorvstep3; 7,7; 6,7; 8,7; done", 0, r"SOOSORV MOVE4 \d+ \d+ [1-8]"),
        (f"yxsoosorvstep4 3; {FOUR}; done", 0.5, "SOOSORV SWAP2 YES"),
        (f"yxsoosorvstep4 3; {FOUR}; done", -0.5, "SOOSORV SWAP2 NO"),
        (
            f"yxsoosorvstep5 3; {FOUR}; done",
            0,
            r"SOOSORV MOVE5 REFRESH;(SOOSORV MOVE5 \d+ \d+;){3}SOOSORV MOVE5 DONE",
        ),
        (f"yxsoosorvstep6; {FOUR}; 7,6; 5,4; done", 0, "SOOSORV MOVE5C (7 6|5 4)"),
        (f"yxsoosorvstep6; {FOUR}; 7,6; 8,8; done", 0, "ERROR i7 is the same as an offered .*"),
        (f"yxsoosorvstep5 9; {FOUR}; done", 0, "ERROR '9' is not a choice .*"),
        (f"yxsoosorvstep6; {FOUR}; done", 0, "ERROR '0' is not a choice .*"),
        ("yxswap2step2", 0, "ERROR YXSWAP2STEP2 takes 3 stones, not 0"),
    ],
)
def test_each_step_of_an_opening_is_answered_as_the_board_reads_it(script, for_white, form):
    _, *said = talk(f"start 15 15; info rule 2; {script}", Spy(for_white))
    assert all(line.startswith(("MESSAGE ", "ERROR ")) for line in said)
    assert re.fullmatch(form, ";".join(line.removeprefix("MESSAGE ") for line in said))
