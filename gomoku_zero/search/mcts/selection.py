"""Choosing a child: the one to search next, and the one to play."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.native.compiled import compiled, unsigned
from gomoku_zero.search.mcts.tree import (
    NO_NODE,
    Node,
    NodeId,
    State,
    Tree,
    evidence,
    is_refuted,
    is_untried,
)

Merits = Annotated[NDArray[np.float64], np.float64, 1]

_WELL_SEARCHED = 0.15  # of the most visits that any move has
_WIN_MERIT, _LOSS_MERIT = 1e12, -1e3  # beyond any count of visits, whatever the plies
_TIE_BREAK_VISITS = 0.5
_VALUE_RANGE = 2.0
_VIRTUAL_LOSS = 0.25  # a whole lost game would spend much of a batch on moves known to be bad


@compiled
def puct_child(tree: Tree, parent: Node, in_order: bool) -> NodeId:
    """The child with the highest  Q + c * prior * sqrt(N) / (1 + n).

    N and n count each visit by its weight, so uncertain lines get more of them. Q is lower for a
    likely draw, where more playouts would change little.
    A leaf that is still with the evaluator counts as a visit that went a little worse than the
    others, which steers the rest of its batch elsewhere.
    `NO_NODE` if all are refuted, which the search found out through a twin.
    """
    settings, visits, tried = tree.search.settings, float(parent.own_weight), 0.0
    end = parent.first_child + parent.child_count
    for index in range(parent.first_child, end):
        child = tree.nodes[unsigned(index)]
        if in_order and is_untried(child):
            end = index + 1
            break
        visits += 0 if is_refuted(child) else evidence(child) + child.pending
        tried += child.prior if child.visits else 0.0
    reach = settings.c_puct * math.sqrt(visits)
    # The more of the prior has been tried, the worse the guess for the rest.
    guess = parent.value - settings.first_play_reduction * math.sqrt(tried)
    untried = guess if settings.first_play_from_parent else 0.0
    dullness = settings.draw_penalty * (1 - parent.draw)
    best, best_score = NO_NODE, -math.inf
    for index in range(parent.first_child, end):
        child = tree.nodes[unsigned(index)]
        if is_refuted(child):
            continue
        q = -child.value - dullness * (child.draw - parent.draw) if child.visits else untried
        if child.pending:
            q -= _VIRTUAL_LOSS * child.pending / (max(1, child.visits) + child.pending)
        score = q + reach * child.prior / (1 + evidence(child) + child.pending)
        if best == NO_NODE or score > best_score:
            best, best_score = index, score
    return best


@compiled
def _visits_at_rank(tree: Tree, parent: Node, rank: int) -> int:
    """Those of the open move that has `rank` others above it. Equal counts share a rank."""
    above = 1 << 40
    for _ in range(rank + 1):
        most = 0
        for index in range(parent.first_child, parent.first_child + parent.child_count):
            child = tree.nodes[unsigned(index)]
            if is_untried(child):
                break
            if not is_refuted(child) and most < child.visits < above:
                most = child.visits
        above = most
    return above


@compiled
def runner_up(tree: Tree, root: Node) -> NodeId:
    """With several lines asked for, every other playout goes to the second, third, ... in turn.

    It is the move that PUCT would choose if the better ones were not allowed. `NO_NODE` if it is
    the first line's turn.
    """
    search, settings = tree.search, tree.search.settings
    if search.lines < 2 or search.playouts % 2 == 0:
        return NO_NODE
    ceiling = _visits_at_rank(tree, root, search.playouts // 2 % (search.lines - 1))
    visits, mass, total = 0, 0.0, 0.0
    for index in range(root.first_child, root.first_child + root.child_count):
        child = tree.nodes[unsigned(index)]
        if child.visits < ceiling and not is_refuted(child):
            visits, mass = visits + child.visits, mass + child.prior
            total -= child.visits * child.value
    untried = total / visits - settings.first_play_reduction if visits else root.value
    best, best_score, reach = NO_NODE, -math.inf, settings.c_puct * math.sqrt(1 + visits) / mass
    for index in range(root.first_child, root.first_child + root.child_count):
        child = tree.nodes[unsigned(index)]
        if child.visits < ceiling and not is_refuted(child) and child.state != State.WAITING:
            q = -child.value if child.visits else untried
            score = q + reach * child.prior / (1 + child.visits + child.pending)
            if score > best_score:
                best, best_score = index, score
        if is_untried(child):
            break
    return best


@compiled
def merit(child: Node) -> float:
    """Orders moves for playing: quick wins, then the most searched, then slow losses."""
    if child.state == State.LOST:
        return _WIN_MERIT - child.plies
    if child.state == State.WON:
        return _LOSS_MERIT + child.plies + child.prior
    tie_break = (1.0 - child.value) / _VALUE_RANGE if child.visits else child.prior  # 0 to 1
    return child.visits + _TIE_BREAK_VISITS * tie_break


@compiled
def best_child(tree: Tree, parent: Node) -> NodeId:
    """The move to play, or `NO_NODE` where there are no children."""
    best = NO_NODE
    for index in range(parent.first_child, parent.first_child + parent.child_count):
        if best == NO_NODE or merit(tree.nodes[index]) > merit(tree.nodes[best]):
            best = index
    return best


@compiled
def rate_children(tree: Tree, parent: Node, merits: Merits) -> None:
    """As `merit`, except that among the well-searched moves the lower confidence bound decides.

    A move that turns out best late in a search has not had the time to collect the most visits.
    """
    margin, most = tree.search.settings.lcb_margin, 0
    for slot in range(parent.child_count):
        child = tree.nodes[parent.first_child + slot]
        most = max(most, 0 if is_refuted(child) else child.visits)
    for slot in range(parent.child_count):
        child = tree.nodes[parent.first_child + slot]
        merits[slot] = merit(child)
        is_open = child.state != State.LOST and not is_refuted(child)
        if margin and is_open and child.visits > _WELL_SEARCHED * most:
            lower_bound = -child.value - margin / math.sqrt(child.visits)
            merits[slot] = most + _VALUE_RANGE + margin + lower_bound  # above any count of visits
