from collections import Counter, defaultdict

import numpy as np
import pytest

from gomoku_zero import Game
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.game.board import cell_at, point_at
from gomoku_zero.search.mcts.pruning import BYTES_PER_NODE, prune
from gomoku_zero.search.mcts.root import halving_round
from gomoku_zero.search.mcts.searcher import Searcher
from gomoku_zero.search.mcts.selection import puct_child
from gomoku_zero.search.mcts.settings import new_settings
from gomoku_zero.search.mcts.tree import State, find_child, is_untried
from tests.reference import RULES, crowded_game, point, position


def indifferent(planes):
    logits = np.zeros((len(planes), planes[0, 0].size), np.float32)
    return Evaluation.of(logits, np.zeros(len(planes), np.float32))


def searched(game, playouts, evaluator=None, **options):
    searcher = Searcher(evaluator or PatternEvaluator(game.size, game.rule), game, **options)
    list(searcher.search(game, playouts))
    return searcher


def exact_value(game):
    """Plain minimax to the end of the game, for the side to move."""
    best, mover = -1, game.to_move
    for move in game.empty_points():
        game.play(move)
        result = game.result
        value = (
            -exact_value(game)
            if result is None
            else 0
            if result == "draw"
            else 1
            if result == mover
            else -1
        )
        game.undo()
        if (best := max(best, value)) == 1:
            break
    return best


@pytest.mark.parametrize("sharpness", [0, 2.5])
@pytest.mark.parametrize("rule", RULES)
def test_endgames_are_proven_with_the_value_that_minimax_gives(rule, sharpness):
    values = []
    for seed in range(25):
        game = crowded_game(seed, 6, rule, 30)
        if len(game.empty_points()) <= 6:
            root = searched(
                game, 10_000, indifferent, settings=new_settings(backup_sharpness=sharpness)
            ).root
            assert root.state >= State.WON
            assert root.value == exact_value(game), game
            values.append(float(root.value))
    assert set(values) == {-1, 0, 1}


def test_a_double_three_is_proven_whatever_the_evaluator_thinks():
    searcher = searched(Game.from_stones("f8 g8 h9 h10", "a1 c1 a15 o1"), 3000, indifferent)
    assert searcher.root.state == State.WON


def test_a_defence_that_the_priors_rule_out_is_found_before_a_loss_is_claimed():
    def loves_the_top_rows(planes):
        logits, values, *_ = indifferent(planes)
        logits[:, :30] = 20
        logits[:, 7 * 15 + 6] = 40  # g8, after which Black threatens a four-three on h8
        return Evaluation.of(logits, values)

    searcher = searched(Game.from_stones("e8 f8 h9 h10", "d8 h12 a1 c1"), 60, loves_the_top_rows)
    threat = searcher.tree.nodes[find_child(searcher.tree, searcher.root, cell_at(*point("g8")))]
    assert threat.state == State.EXPANDED
    assert threat.complete


def expanded_nodes(searcher):
    """Each with the moves that lead to it, and its children."""
    nodes, waiting = searcher.tree.nodes, [(searcher.root, [])]
    while waiting:
        node, moves = waiting.pop()
        if node.state == State.EXPANDED:
            children = list(nodes[node.first_child : node.first_child + node.child_count])
            yield node, moves, children
            waiting += [(child, [*moves, int(child.move)]) for child in children]


def values_below(searcher):
    """Each node with the values that it averages, but for twins, which catch up when visited."""
    found = list(expanded_nodes(searcher))
    sharers = Counter(int(node.first_child) for node, _, _ in found)
    for node, _, children in found:
        if sharers[int(node.first_child)] == 1:
            open_moves = [child for child in children if child.state != State.WON]
            values = [-child.value for child in open_moves for _ in range(child.visits)]
            yield node, values + ([] if has_one_move(node) else [node.own_value])


def has_one_move(node):
    return node.complete and node.child_count == 1


@pytest.mark.parametrize("batch_size", [1, 16])
def test_a_value_is_the_mean_of_what_lies_below_it(batch_size):
    game = position("h8 i9 g10 k7")
    searcher = searched(game, 400, batch_size=batch_size)
    assert searcher.tree.search.playouts == 400
    assert searcher.tree.board.key == game.board().key
    for node, _, _ in expanded_nodes(searcher):
        assert node.pending == 0
    for node, values in values_below(searcher):
        assert node.visits == len(values)
        assert node.value == pytest.approx(np.mean(values), abs=1e-4)


@pytest.mark.parametrize(("lead", "chosen"), [(0.05, 1), (0.3, 0)])
def test_a_waiting_leaf_turns_the_search_only_to_a_move_that_is_nearly_as_good(lead, chosen):
    searcher = searched(position("h8"), 1, indifferent, settings=new_settings(c_puct=0))
    children = searcher.children()
    children["visits"], children["value"] = 1, 1
    children["value"][:2], children["pending"][0] = (-lead, 0), 1
    assert puct_child(searcher.tree, searcher.root, False) == searcher.root.first_child + chosen


@pytest.mark.parametrize(("penalty", "at_root", "chosen"), [(0, 0, 0), (0.3, 0, 1), (0.3, 0.8, 0)])
def test_a_likely_draw_is_searched_less_unless_all_is_drawn(penalty, at_root, chosen):
    settings = new_settings(c_puct=0, draw_penalty=penalty)
    searcher = searched(position("h8"), 1, indifferent, settings=settings)
    children, searcher.root.draw = searcher.children(), at_root
    children["visits"], children["value"] = 1, 1
    children["value"][:2], children["draw"][:2] = (-0.1, 0), (0.9, 0.4)
    assert puct_child(searcher.tree, searcher.root, False) == searcher.root.first_child + chosen


def test_the_roots_chance_of_a_draw_is_the_mean_of_the_evaluations():
    given = []

    def guessing(planes):
        given.extend(np.linspace(0, 1, 7)[planes[:, 0].argmax(axis=2).sum(axis=1) % 7])
        return indifferent(planes)._replace(draws=np.float32(given[-len(planes) :]))

    settings = new_settings(transpositions=False)
    searcher = searched(position("h8"), 300, guessing, settings=settings)
    assert np.std(given) > 0.1
    assert searcher.root.draw == pytest.approx(np.mean(given), abs=1e-4)


@pytest.mark.parametrize(("power", "weights"), [(0, (1, 1)), (1, (2, 0.5)), (9, (5, 0.25))])
def test_an_evaluation_counts_by_how_sure_it_was(power, weights):
    patterns = PatternEvaluator(15, Game().rule)

    def sure_when_behind(planes):
        logits, values, *_ = patterns(planes)
        return Evaluation.of(logits, values, np.log(np.where(values < 0, 0.5, 2), dtype="f"))

    settings = new_settings(certainty_power=power)
    searcher = searched(position("h8 i9 g10 k7"), 300, sure_when_behind, settings=settings)
    nodes = [node for node, _, _ in expanded_nodes(searcher) if not has_one_move(node)]
    assert {node.own_value < 0 for node in nodes} == {True, False}
    for node in nodes:
        assert node.own_weight == pytest.approx(weights[int(node.own_value >= 0)])
    sharers, checked = Counter(int(node.first_child) for node in nodes), 0
    for node, _, children in expanded_nodes(searcher):
        if sharers[int(node.first_child)] == 1:
            below = [(-c.value, c.visits * c.weight) for c in children if c.state != State.WON]
            values, counts = zip((node.own_value, node.own_weight), *below, strict=True)
            assert node.value == pytest.approx(np.average(values, weights=counts), abs=1e-4)
            assert node.visits * node.weight == pytest.approx(sum(counts), rel=1e-4)
            checked += node.visits > 1
    assert checked > 20


def test_with_a_weighted_backup_a_value_lies_between_the_mean_and_the_best_below_it():
    searcher = searched(position("h8 i9 g10 k7"), 400, settings=new_settings(backup_sharpness=2.5))
    gains = []
    for node, values in values_below(searcher):
        assert node.visits == len(values)
        assert np.mean(values) - 1e-4 <= node.value <= max(values) + 1e-4
        if has_one_move(node):
            assert node.value == pytest.approx(values[0])
        elif len(values) > 1:
            gains.append(node.value - np.mean(values))
    assert np.mean(gains) > 0.01


def test_nodes_share_children_only_within_one_position_which_is_evaluated_once():
    game, evaluated = position("h8 i9 g10 k7"), Counter()
    patterns = PatternEvaluator(game.size, game.rule)

    def counting(planes):
        evaluated.update(each[:2].tobytes() for each in planes)
        return patterns(planes)

    stones, orders = defaultdict(set), Counter()
    for node, moves, _ in expanded_nodes(searched(game, 1500, counting, batch_size=1)):
        stones[int(node.first_child)].add((frozenset(moves[::2]), frozenset(moves[1::2])))
        orders[int(node.first_child)] += 1
    assert max(orders.values()) > 1
    assert all(len(positions) == 1 for positions in stones.values())
    assert len(evaluated) > 0.99 * evaluated.total()  # but for those that are expanded again


@pytest.mark.parametrize("seed", range(6))
def test_proofs_hold_through_a_whole_game_on_one_tree(seed):
    """Twins go stale as the root moves on. What is proven must stay true, and searches end."""
    game = crowded_game(seed, 7, "freestyle", 8)
    searcher, winner = Searcher(PatternEvaluator(7, game.rule), game), None
    while game.result is None:
        list(searcher.search(game, 300))
        if searcher.root.state == State.WON:
            winner = winner or game.to_move
        game.play(point_at(searcher.best_children(1)[0].move))
    assert game.result == (winner or "draw")


def test_the_subtree_is_kept_when_the_game_goes_on_and_dropped_when_it_does_not():
    game = position("h8 i9 g10 k7")
    searcher = searched(game, 500)
    best = searcher.best_children(1)[0]
    visits = int(best.visits)
    game.play(point_at(best.move))
    list(searcher.search(game, 10))
    assert searcher.root.visits > visits > 50
    list(searcher.search(position("c3 d4"), 10))
    assert searcher.root.visits == 11


def test_tried_children_come_first_and_the_rest_by_falling_prior():
    game = position("h8 i9 g10 k7")
    searcher = searched(game, 600)
    game.play(point_at(searcher.best_children(1)[0].move))
    list(searcher.search(game, 300))
    for _, _, children in expanded_nodes(searcher):
        untried = [is_untried(child) for child in children]
        priors = [child.prior for child in children if is_untried(child)]
        assert untried == sorted(untried) and priors == sorted(priors, reverse=True)


def outline(searcher):
    return {
        tuple(moves): (int(node.visits), float(node.value), [int(c.move) for c in children])
        for node, moves, children in expanded_nodes(searcher)
    }


def test_dropping_what_the_root_has_left_behind_changes_nothing_in_the_search():
    outlines = []
    for tidy in (False, True):
        game = position("h8 i9 g10 k7")
        searcher = searched(game, 600)
        game.play(point_at(searcher.best_children(1)[0].move))
        list(searcher.search(game, 1))
        if tidy:
            used = int(searcher.tree.search.used)
            prune(searcher.tree, used)
            assert searcher.tree.search.used < used
        outlines.append(outline(searcher))
    assert outlines[0] == outlines[1]


def test_pruning_takes_the_children_of_the_least_visited_nodes():
    searcher = searched(position("h8 i9 g10 k7"), 1500)
    before, used = outline(searcher), int(searcher.tree.search.used)
    prune(searcher.tree, used // 4)
    after = outline(searcher)
    assert used // 16 < searcher.tree.search.used <= used // 4
    assert after.items() < before.items()
    assert {moves for moves in before if before[moves][0] >= 50} <= after.keys()


def test_a_search_goes_on_in_a_full_tree_and_still_finds_the_proof():
    game = position("h8 i9 g10 k7")
    searcher = Searcher(PatternEvaluator(15, game.rule), game)
    assert max(searcher.search(game, 8000, memory=16_000 * BYTES_PER_NODE)) == 8000
    assert len(searcher.tree.nodes) == 16_000 and searcher.root.visits > 4000

    game = Game.from_stones("f8 g8 h9 h10", "a1 c1 a15 o1")
    searcher = Searcher(indifferent, game)
    list(searcher.search(game, 3000, memory=4000 * BYTES_PER_NODE))
    assert searcher.root.state == State.WON


def test_sequential_halving_spends_the_playouts_on_ever_fewer_moves():
    rounds = [halving_round(8, 32, playout) for playout in range(32)]
    assert np.bincount(rounds).tolist() == [8, 4, 4] + [2] * 8
