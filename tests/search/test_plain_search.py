"""Without tactics, the search is the published one."""

import math
import zlib
from dataclasses import dataclass, field

import numpy as np
import pytest

from gomoku_zero import encode
from gomoku_zero.evaluation.evaluator import Evaluation, softmax
from gomoku_zero.game.board import point_at
from gomoku_zero.search.mcts.searcher import Searcher
from gomoku_zero.search.mcts.settings import plain_settings
from tests.reference import RULES, crowded_game

C_PUCT = 2.5


def arbitrary(planes):
    """Random answers, but always the same for one position."""
    dice = [np.random.default_rng(zlib.crc32(each.tobytes())) for each in planes]
    logits = np.float32([each.normal(size=planes[0, 0].size) for each in dice])
    return Evaluation.of(logits, np.float32([each.uniform(-1, 1) for each in dice]))


@dataclass
class Node:
    prior: float
    visits: int = 0
    total: float = 0.0  # for the side that moved here
    children: dict = field(default_factory=dict)


def playout(node, game):
    """As in the AlphaGo Zero paper. Returns the value for the side to move."""
    if game.result is not None:
        value = 0.0 if game.result == "draw" else -1.0
    elif not node.children:
        logits, (value,), *_ = arbitrary(encode(game).astype(np.int8)[None])
        moves = game.legal_moves()
        priors = softmax(logits[:, [y * game.size + x for x, y in moves]])[0]
        node.children = {move: Node(prior) for move, prior in zip(moves, priors, strict=True)}
    else:

        def score(move):
            child = node.children[move]
            q = child.total / max(1, child.visits)
            return q + C_PUCT * child.prior * math.sqrt(node.visits) / (1 + child.visits)

        move = max(node.children, key=score)
        value = -playout(node.children[move], game.after(move))
    node.visits, node.total = node.visits + 1, node.total - value
    return value


@pytest.mark.parametrize("stones", [4, 20, 34])
@pytest.mark.parametrize("rule", RULES)
def test_every_move_gets_the_visits_and_the_value_of_the_textbook_search(rule, stones):
    for seed in range(3):
        game, root = crowded_game(seed, 7, rule, stones), Node(1.0)
        for _ in range(1 + 200):  # the first one expands the root
            playout(root, game)
        searcher = Searcher(arbitrary, game, batch_size=1, settings=plain_settings(C_PUCT))
        list(searcher.search(game, 200))
        ours = {point_at(child["move"]): child for child in searcher.children()}
        assert ours.keys() == root.children.keys()
        for move, child in root.children.items():
            assert ours[move]["visits"] == child.visits
            assert -ours[move]["value"] * child.visits == pytest.approx(child.total, abs=1e-3)
