"""Several threads on one tree, the solver's check of the best move, and several lines."""

import re

import numpy as np
import pytest

from gomoku_zero import make_player
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.game.board import point_at
from gomoku_zero.game.rules import Rule
from gomoku_zero.players.network import shipped_model
from gomoku_zero.processes import usable_cores
from gomoku_zero.search.mcts.pruning import BYTES_PER_NODE
from gomoku_zero.search.mcts.searcher import Round, Searcher
from gomoku_zero.search.mcts.settings import PLAYING, new_settings
from gomoku_zero.search.mcts.tree import State, is_untried
from gomoku_zero.search.solver import Budget, Status, solve_within
from tests.reference import RULES, crowded_game, position
from tests.search.test_mcts import exact_value, indifferent, outline

CROWD = 2 * usable_cores() + 3
TRAPS = [  # the shipped standard model, searching without the solver, walks into these
    "c4f6a7c3f5g4e7h5e6f3i6e3g3e4d4e2d1d5g2i4h4g7g8j3k2j5k5j7",
    "d9f10i11f11e11g10f12d10e10f8e9e12h9g9g8e7h10f7f9h7g7j8j11h11j12c5d6",
]


def searcher_for(game, evaluator=None, **changes):
    evaluator = evaluator or shipped_model(game.rule).fastest_evaluator(game.size)
    return Searcher(evaluator, game, settings=new_settings(**PLAYING | changes))


def search(searcher, game, playouts, threads=1, **options):
    rounds = searcher.search(game, playouts, next_round=lambda: Round(threads=threads), **options)
    return max(rounds, default=0)


def reachable(searcher):
    """Each node once, with its children and a series of moves that leads to it."""
    nodes, met = np.asarray(searcher.tree.nodes), set()
    waiting = [(int(searcher.tree.search.root), [])]
    while waiting:
        index, moves = waiting.pop()
        first, count = int(nodes[index]["first_child"]), int(nodes[index]["child_count"])
        children = nodes[first : first + count]
        yield nodes[index], children, moves
        if count and first not in met:
            met.add(first)
            tried = np.flatnonzero((children["state"] != State.NEW) | (children["visits"] > 0))
            waiting += [(first + n, [*moves, point_at(children[n]["move"])]) for n in tried]


def after(game, moves):
    game = game.copy()
    for move in moves:
        game.play(move)
    return game


def wins_in_a_consistent_tree(game, playouts, nodes):
    searcher = searcher_for(game, widening_visits=8)
    done = search(searcher, game, playouts, CROWD, memory=nodes * BYTES_PER_NODE)
    assert done == playouts or searcher.root.state >= State.WON
    assert not np.asarray(searcher.tree.nodes)["pending"].any()
    assert not searcher.tree.search.lock.held
    wins = []
    for node, children, moves in reachable(searcher):
        assert node.state != State.WAITING and abs(node.value) <= 1
        assert len(set(children["move"].tolist())) == len(children)
        if node.state == State.EXPANDED:
            untried = list(map(is_untried, children[:40]))
            assert untried == sorted(untried)
            assert children["prior"].sum() == pytest.approx(1, abs=1e-3)
        if node.state == State.WON:
            wins.append(moves)
    root, children, _ = next(reachable(searcher))
    if root.state == State.EXPANDED:
        own = int(len(children) > 1)
        assert root.visits == own + children["visits"][children["state"] != State.WON].sum()
    return wins


@pytest.mark.parametrize("seed", range(6))
def test_more_threads_than_cores_leave_consistent_counts_and_true_proofs(seed):
    game = position(
        " ".join(re.findall(r"\D\d+", TRAPS[seed % 2])[: 12 + 2 * seed]), 15, RULES[seed % 3]
    )
    nodes = 20_000 if seed % 2 else 1 << 20  # the smaller tree is pruned, at times of every proof
    searches = (wins_in_a_consistent_tree(game, each, nodes) for each in range(5000, 15000, 500))
    wins = next(filter(None, searches), [])
    assert wins
    for moves in wins[:: 1 + len(wins) // 15]:
        assert solve_within(after(game, moves), Budget(20_000)).status is not Status.NONE


class Indifferent:
    __call__ = staticmethod(indifferent)

    def for_another_thread(self):
        return self


@pytest.mark.parametrize("rule", RULES)
def test_threads_prove_endgames_with_the_value_that_minimax_gives(rule):
    values = set()
    for seed in range(25):
        game = crowded_game(seed, 6, rule, 30)
        if len(game.empty_points()) <= 6:
            searcher = searcher_for(game, Indifferent())
            search(searcher, game, 10_000, CROWD)
            assert searcher.root.state >= State.WON
            assert searcher.root.value == exact_value(game), game
            values.add(float(searcher.root.value))
    assert values == {-1, 0, 1}


def test_compiled_playouts_are_those_that_python_makes_one_at_a_time():
    game, outlines = position("h8 i9 g10 k7"), []
    star = shipped_model(Rule.FREESTYLE).fastest_evaluator(15)
    for evaluator in (star, lambda planes: star(planes)):
        searcher = Searcher(evaluator, game, 1, new_settings(**PLAYING | {"solver_steps": 0}))
        search(searcher, game, 400)
        outlines.append(outline(searcher))
    assert outlines[0] == outlines[1]


def test_a_limit_of_playouts_repeats_exactly_even_where_free_cores_are_allowed():
    answers = []
    for _ in range(2):
        player = make_player("net:playouts=1200")
        player.use_free_cores()
        analysis = player.analyse(position(TRAPS[0], rule="standard"))
        answers.append((analysis.visits, analysis.value))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("moves", TRAPS)
def test_a_move_that_the_solver_refutes_at_once_is_not_played(moves):
    game = position(moves, rule="standard")

    def is_refuted(spec):
        move = make_player(spec).analyse(game).move
        return solve_within(game.after(move), Budget(20_000)).status is Status.WIN

    counts = (250, 325, 400, 500)
    assert any(is_refuted(f"net:playouts={count},solver_steps=0") for count in counts)
    assert not any(is_refuted(f"net:playouts={count}") for count in counts[2:])


@pytest.mark.parametrize("widening_visits", [0, 64])
def test_a_much_visited_node_gets_the_moves_that_the_priors_ruled_out(widening_visits):
    def loves_the_top_row(planes):
        logits, values, *_ = indifferent(planes)
        logits[:, 0:15:3] = 6
        return Evaluation.of(logits, values)

    game = position("h8 i9")
    searcher = searcher_for(game, loves_the_top_row, widening_visits=widening_visits)
    search(searcher, game, 600)
    busy = [len(below) for node, below, moves in reachable(searcher) if moves and node.visits > 80]
    assert busy and all((count > 200) == bool(widening_visits) for count in busy)


def test_each_move_that_is_asked_for_is_really_searched():
    game = position("h8 i9 j10 i8 i7")
    alone, shared = (make_player("net:playouts=2000").analyse(game, top=n) for n in (1, 5))
    assert sorted(alone.visits.values())[-5] < 5
    assert min(shared.visits[each.move] for each in shared.top[:5]) > 60
    values = [each.value for each in shared.top[:5]]
    assert values == sorted(values, reverse=True)
