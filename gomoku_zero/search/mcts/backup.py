"""Carrying values and proofs from a leaf up to the root."""

import math

from gomoku_zero.native.compiled import compiled, unsigned
from gomoku_zero.search.mcts.tree import (
    Node,
    Path,
    State,
    Tree,
    evidence,
    is_in_order,
    is_refuted,
    is_untried,
    prove,
)


@compiled
def is_forced(node: Node) -> bool:
    """A node with one viable move. It is never evaluated, and takes its child's value."""
    return node.complete and node.child_count == 1


@compiled
def _weighted_mean(tree: Tree, node: Node, end: int, mean: float) -> float:
    """The mean again, with moves above it counted up to twice, and those below hardly at all.

    The plain mean includes every bad move that was tried, so it is slow to notice the one good
    move. The maximum would notice every error of the evaluator. This lies between them, and leans
    further the more visits a move's value rests on.
    """
    total, weights = node.own_value * node.own_weight, node.own_weight
    for index in range(node.first_child, end):
        child = tree.nodes[unsigned(index)]
        if child.visits and not is_refuted(child):
            sharpness = tree.search.settings.backup_sharpness * math.sqrt(math.sqrt(child.visits))
            lead = sharpness * (-child.value - mean)
            weight = evidence(child) * (1 + lead / math.sqrt(1 + lead * lead))
            total, weights = total - weight * child.value, weights + weight
    return total / weights


@compiled
def refresh(tree: Tree, node: Node, is_root: bool) -> None:
    """Work out an expanded node afresh from its children.

    Refuted moves are left out of the mean: nobody has to play a move that is known to lose.
    """
    visits = 0 if is_forced(node) else 1
    weights = node.own_weight * visits
    total, drawn = node.own_value * weights, node.own_draw * visits
    open_moves = draws = longest_loss = 0
    proves = tree.search.settings.tactics
    in_order, end = is_in_order(tree, is_root), node.first_child + node.child_count
    for index in range(node.first_child, end):
        child = tree.nodes[unsigned(index)]
        if in_order and is_untried(child):
            open_moves, end = open_moves + 1, index
            break
        if proves and child.state == State.LOST:
            prove(node, State.WON, child.plies + 1)
            return
        if is_refuted(child):
            longest_loss = max(longest_loss, child.plies)
        else:
            open_moves += 1
            draws += child.state == State.DRAWN
            visits += child.visits
            weights += evidence(child)
            drawn += child.draw * child.visits
            total -= child.value * evidence(child)

    if open_moves == 0 and node.complete:
        prove(node, State.LOST, longest_loss + 1)
    elif proves and open_moves == draws and node.complete:
        prove(node, State.DRAWN, 0)
    elif open_moves == 0:
        node.state = State.NEW  # all the likely moves lose: expand it again, with the rest
    else:
        node.value, node.weight = (total / weights, weights / visits) if visits else (0.0, 1.0)
        node.draw = drawn / max(1, visits)
        if tree.search.settings.backup_sharpness and not is_forced(node):
            node.value = _weighted_mean(tree, node, end, node.value)
        node.visits = visits if is_root else min(visits, node.visits + 1)  # others were its twin's


@compiled
def back_up(tree: Tree, path: Path) -> None:
    for depth in range(path.length - 1, -1, -1):
        node = tree.nodes[path.nodes[depth]]
        if node.state == State.EXPANDED:
            refresh(tree, node, depth == 0)


@compiled
def add_pending(tree: Tree, path: Path, change: int) -> None:
    for depth in range(path.length):
        tree.nodes[path.nodes[depth]].pending += change
