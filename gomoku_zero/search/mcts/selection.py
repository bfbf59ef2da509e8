"""Choosing a child: the one to search next, and the one to play."""

import math
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.compiled import compiled
from gomoku_zero.search.mcts.tree import NO_NODE, Node, NodeId, State, Tree, is_refuted

Merits = Annotated[NDArray[np.float64], np.float64, 1]

_WELL_SEARCHED = 0.15  # of the most visits that any move has


@compiled
def puct_child(tree: Tree, parent: Node) -> NodeId:
    """The child with the highest  Q + c * prior * sqrt(N) / (1 + n).

    A leaf that is still with the evaluator counts as a lost visit, which steers the rest of its
    batch elsewhere. `NO_NODE` if all are refuted, which the search found out through a twin.
    """
    settings, visits, tried = tree.search.settings, 1, 0.0
    for index in range(parent.first_child, parent.first_child + parent.child_count):
        child = tree.nodes[index]
        visits += 0 if is_refuted(child) else child.visits + child.pending
        tried += child.prior if child.visits else 0.0
    reach = settings.c_puct * math.sqrt(visits)
    # The more of the prior has been tried, the worse the guess for the rest.
    untried = parent.value - settings.first_play_reduction * math.sqrt(tried)
    best, best_score = NO_NODE, -math.inf
    for index in range(parent.first_child, parent.first_child + parent.child_count):
        child = tree.nodes[index]
        if is_refuted(child):
            continue
        q = -child.value if child.visits else untried
        if child.pending:
            weight = max(1, child.visits)
            q = (q * weight - child.pending) / (weight + child.pending)
        score = q + reach * child.prior / (1 + child.visits + child.pending)
        if best == NO_NODE or score > best_score:
            best, best_score = index, score
    return best


@compiled
def merit(child: Node) -> float:
    """Orders moves for playing: quick wins, then the most searched, then slow losses."""
    if child.state == State.LOST:
        return 1e12 - child.plies
    if child.state == State.WON:
        return -1e3 + child.plies + child.prior
    return child.visits + 0.25 * (1.0 - child.value) if child.visits else 0.5 * child.prior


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
    """As `merit`, except that among the well-searched moves the surest value comes first.

    A move that turns out best late in a search has not had the time to collect the most visits.
    """
    doubt, most = tree.search.settings.doubt, 0
    for slot in range(parent.child_count):
        child = tree.nodes[parent.first_child + slot]
        most = max(most, 0 if is_refuted(child) else child.visits)
    for slot in range(parent.child_count):
        child = tree.nodes[parent.first_child + slot]
        merits[slot] = merit(child)
        is_open = child.state != State.LOST and not is_refuted(child)
        if doubt and is_open and child.visits > _WELL_SEARCHED * most:
            merits[slot] = most + 2 + doubt - child.value - doubt / math.sqrt(child.visits)
