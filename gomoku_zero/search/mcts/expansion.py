"""Giving a leaf its children: by exact tactics where they settle it, else from the evaluator."""

import math

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.compiled import Floats, Record, compiled, field
from gomoku_zero.game.board import MAX_POINTS, Cell, is_full, point_at
from gomoku_zero.search.forced import list_viable_moves
from gomoku_zero.search.fours import NO_WIN, win_by_fours
from gomoku_zero.search.mcts.tree import NO_NODE, NodeId, State, Tree, add_node, find_child, prove

# Below the root, a first expansion keeps only the likely moves. The others are added if all of
# those are refuted, so no proof ever rests on a move that was left out.
LIKELY_MOVES = 32
_LIKELY_LOGITS = 6.0  # how far below the best
_ROOT_FOURS_FACTOR = 25
_LOWEST_LOGIT = -30.0  # below the best; keeps every prior above zero in float32


class Leaf(Record):
    """A node whose position is with the evaluator, and the moves that it needs priors for."""

    tree_index: int  # which tree, when several share the batch
    node: NodeId
    move_count: int
    moves: NDArray[np.int16] = field(np.int16, MAX_POINTS)


@compiled
def _add_only_child(tree: Tree, index: NodeId, move: Cell) -> NodeId:
    node = tree.nodes[index]
    node.first_child, node.child_count = add_node(tree, index, move, 1.0), 1
    return node.first_child


@compiled
def examine(tree: Tree, index: NodeId, leaf: Leaf) -> None:
    """Try tactics on a new node. If it is still `NEW` afterwards, `leaf` describes it."""
    node, search = tree.nodes[index], tree.search
    if is_full(tree.board):
        prove(node, State.DRAWN, 0)
        return
    budget = search.settings.fours_budget * (_ROOT_FOURS_FACTOR if index == search.root else 1)
    plies = win_by_fours(tree.board, search.fours, budget)
    if plies != NO_WIN:
        prove(node, State.WON, plies)
        prove(tree.nodes[_add_only_child(tree, index, search.fours.line[0])], State.LOST, plies - 1)
        return

    count = list_viable_moves(tree.board, search.cells[:])
    if count == 0:
        prove(node, State.LOST, 2)
    elif count == 1:
        _add_only_child(tree, index, search.cells[0])
        node.state, node.complete = State.EXPANDED, True
    else:
        leaf.node, leaf.move_count = index, count
        for slot in range(count):
            leaf.moves[slot] = search.cells[slot]


@compiled
def _logit(tree: Tree, logits: Floats, cell: Cell) -> float:
    x, y = point_at(cell)
    logit: float = logits[y * tree.board.width + x]
    return logit


@compiled
def _rank_moves(tree: Tree, leaf: Leaf, logits: Floats, keep_all: bool) -> int:
    """Put the moves to keep into `search.cells`, best first, and return their number."""
    cutoff, most = -math.inf, MAX_POINTS
    if not keep_all:
        for slot in range(leaf.move_count):
            cutoff = max(cutoff, _logit(tree, logits, leaf.moves[slot]) - _LIKELY_LOGITS)
        most = LIKELY_MOVES
    ranked, count = tree.search.cells, 0
    for slot in range(leaf.move_count):
        logit, rank = _logit(tree, logits, leaf.moves[slot]), count
        if logit < cutoff:
            continue
        while rank > 0 and _logit(tree, logits, ranked[rank - 1]) < logit:
            ranked[rank] = ranked[rank - 1]
            rank -= 1
        ranked[rank] = leaf.moves[slot]
        count = min(count + 1, most)
    return count


@compiled
def _adopt(tree: Tree, old: NodeId, new: NodeId) -> None:
    """Move a child of an earlier expansion, with its subtree, into its new place."""
    prior = tree.nodes[new].prior
    tree.nodes[new] = tree.nodes[old]
    node = tree.nodes[new]
    node.prior = prior
    for child in range(node.first_child, node.first_child + node.child_count):
        tree.nodes[child].parent = new


@compiled
def expand(tree: Tree, leaf: Leaf, logits: Floats, value: float) -> None:
    """Give a waiting node its value, and children whose priors are the softmax of `logits`."""
    node, ranked = tree.nodes[leaf.node], tree.search.cells
    count = _rank_moves(tree, leaf, logits, leaf.node == tree.search.root or node.child_count > 0)
    first, best_logit, total = tree.search.used, _logit(tree, logits, ranked[0]), 0.0
    for rank in range(count):
        weight = math.exp(max(_LOWEST_LOGIT, _logit(tree, logits, ranked[rank]) - best_logit))
        total += weight
        child = add_node(tree, leaf.node, ranked[rank], weight)
        earlier = find_child(tree, node, ranked[rank])
        if earlier != NO_NODE:
            _adopt(tree, earlier, child)
    for child in range(first, first + count):
        tree.nodes[child].prior /= total
    node.first_child, node.child_count, node.complete = first, count, count == leaf.move_count
    node.state, node.own_value = State.EXPANDED, value
