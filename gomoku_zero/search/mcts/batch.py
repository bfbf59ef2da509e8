"""The search's two steps: `collect` leaves for an evaluator, then `deliver` its answers.

Several threads may do so on one tree. They hold its lock to walk down and to back up, and not
for what takes the time: playing the moves on a board, the tactics and the evaluator.
"""

import math
from typing import NamedTuple

from gomoku_zero.evaluation.planes import PlaneBatch, new_planes, write_planes
from gomoku_zero.game.board import MAX_POINTS, Board, key_after, place
from gomoku_zero.native.compiled import Array, FloatRows, Floats, compiled, overwrite
from gomoku_zero.native.lock import acquire, release
from gomoku_zero.search.mcts.backup import add_pending, back_up, is_forced, refresh
from gomoku_zero.search.mcts.expansion import (
    Finding,
    Leaf,
    Scratch,
    examine,
    expand,
    settle,
    weigh_moves,
)
from gomoku_zero.search.mcts.root import add_noise, root_child
from gomoku_zero.search.mcts.selection import puct_child
from gomoku_zero.search.mcts.settings import Exploration
from gomoku_zero.search.mcts.transpositions import join_twin
from gomoku_zero.search.mcts.tree import NO_NODE, Node, NodeId, Path, State, Tree, clear, is_proven

_LIGHTEST, _HEAVIEST = 0.25, 5.0  # the weight of one evaluation
_MAX_DESCENTS = 96  # for one call of `collect`, so that its caller can watch the clock
_MOST_PENDING = 255  # that a node can count


class Batch(NamedTuple):
    leaves: Array[Leaf]
    planes: PlaneBatch  # one position for each leaf
    at_root: Array[Board]  # scratch, of one: copying it back is faster than undoing a descent
    scratch: Array[Scratch]  # of one


def new_batch(capacity: int, size: int) -> Batch:
    return Batch(Leaf.array(capacity), new_planes(capacity, size), Board.array(1), Scratch.array(1))


@compiled
def begin(tree: Tree, playout_limit: int) -> None:
    """Start a search from the root, which keeps its subtree but is expanded again in full.

    If half of the nodes are taken, the tree starts afresh.
    """
    search, root = tree.search, tree.nodes[tree.search.root]
    search.playouts, search.playout_limit, search.depth = 0, playout_limit, 0
    if root.state == State.EXPANDED:
        refresh(tree, root, True)  # its twin may know more
    if 2 * search.used > len(tree.nodes) or (is_proven(root) and root.child_count == 0):
        clear(tree)
    elif root.state == State.EXPANDED and not is_forced(root):
        root.state = State.NEW


@compiled
def has_room(tree: Tree) -> bool:
    """Whether every leaf that is out, and one more descent, can get all the nodes they may need."""
    pending = tree.nodes[tree.search.root].pending
    return tree.search.used + (pending + 2) * MAX_POINTS <= len(tree.nodes)


@compiled
def is_finished(tree: Tree) -> bool:
    root = tree.nodes[tree.search.root]
    if root.state == State.NEW:
        return False
    return (
        is_proven(root) or tree.search.playouts >= tree.search.playout_limit or not has_room(tree)
    )


@compiled
def _is_too_narrow(tree: Tree, node: Node) -> bool:
    enough = tree.search.settings.widening_visits
    return node.state == State.EXPANDED and not node.complete and 0 < enough <= node.visits


@compiled
def _walk_down(tree: Tree, start: NodeId, path: Path) -> bool:
    """Lengthen the path by `start`, and on by PUCT. The board is where the path ended so far.

    The walk ends at a node that is not expanded, or that has learned something from its twin.
    Returns whether that node is to be expanded now.
    """
    index, key, colour = start, tree.board.key, tree.board.to_move
    while index != NO_NODE:
        node = tree.nodes[index]
        key, colour = key_after(key, colour, node.move), 1 - colour
        path.nodes[path.length] = index
        path.length += 1
        if node.state == State.NEW and node.child_count == 0 and join_twin(tree, index, key):
            return False
        if node.state == State.NEW or _is_too_narrow(tree, node):
            return True
        if node.state != State.EXPANDED:
            return False
        index = puct_child(tree, node, True)
    return False


@compiled
def _count_playout(tree: Tree, path: Path, change: int) -> None:
    if path.length > 1:
        tree.search.playouts += change
        if tree.search.settings.exploration == Exploration.GUMBEL:
            tree.search.rounds[path.nodes[1] - tree.nodes[tree.search.root].first_child] += change


@compiled
def _take_leaf(tree: Tree, batch: Batch, slot: int) -> bool:
    """Take the node where the path ends, and try tactics on it. Returns whether it needs the
    evaluator, and then the lock has been given up.
    """
    leaf, board, search = batch.leaves[slot], tree.board, tree.search
    path = leaf.path
    leaf.node = path.nodes[path.length - 1]
    node = tree.nodes[leaf.node]
    node.state = State.WAITING
    leaf.wants_all = path.length == 1 or node.child_count > 0 or not search.settings.tactics
    add_pending(tree, path, 1)
    _count_playout(tree, path, 1)
    release(search.lock)
    for depth in range(1 + board.move_count - batch.at_root[0].move_count, path.length):
        place(board, tree.nodes[path.nodes[depth]].move)  # a node's move never changes
    finding = examine(tree, leaf, batch.scratch[0])
    if finding == Finding.OPEN:
        write_planes(board, batch.planes[slot])
        return True
    acquire(search.lock)
    add_pending(tree, path, -1)
    _count_playout(tree, path, -1)
    if node.state == State.WAITING:  # or else the solver has refuted it meanwhile
        settle(tree, leaf, finding)
    return False


@compiled
def _descend(tree: Tree, start: NodeId, batch: Batch, slot: int) -> int:
    """One playout through `start`: the root or a child of it. It gives up the lock.

    Returns `NEW` if the slot has a leaf, and `WAITING` if the walk met one that is already out.
    """
    search, path = tree.search, batch.leaves[slot].path
    path.nodes[0], path.length = search.root, 1
    is_root = start == search.root
    is_new = tree.nodes[start].state == State.NEW if is_root else _walk_down(tree, start, path)
    while is_new:
        search.depth = max(search.depth, path.length - 1)
        if _take_leaf(tree, batch, slot):
            return State.NEW.value
        node = tree.nodes[path.nodes[path.length - 1]]
        goes_on = node.state == State.EXPANDED and not is_root  # through its one viable move
        is_new = goes_on and _walk_down(tree, node.first_child, path)
    node = tree.nodes[path.nodes[path.length - 1]]
    state = node.state
    # A twin costs no playout. Nor does a win or a loss, if its proof ends the visits to it.
    if state == State.DRAWN or (state == State.LOST and not search.settings.tactics):
        node.visits += 1
        _count_playout(tree, path, 1)
    if state != State.WAITING:
        back_up(tree, path)
    release(search.lock)
    return int(state)


@compiled
def _next_start(tree: Tree) -> NodeId:
    root = tree.search.root
    if is_finished(tree) or tree.nodes[root].pending == _MOST_PENDING:
        return NO_NODE
    return root_child(tree) if tree.nodes[root].state == State.EXPANDED else root


@compiled
def collect_more(tree: Tree, batch: Batch, first: int, end: int) -> int:
    """As `collect`, for a batch whose last leaves came from this same root."""
    slot, at_root = first, batch.at_root[0]
    for _ in range(_MAX_DESCENTS):
        if slot == end:
            break
        acquire(tree.search.lock)
        start = _next_start(tree)
        if start == NO_NODE:
            release(tree.search.lock)
            break
        state = _descend(tree, start, batch, slot)
        if tree.board.move_count != at_root.move_count:
            overwrite(tree.board, at_root)
        if state == State.WAITING:  # its answer must come first
            break
        slot += state == State.NEW
    return slot


@compiled
def collect(tree: Tree, batch: Batch, first: int, end: int) -> int:
    """Put leaves into the slots from `first` up to at most `end`, and return the next free slot."""
    overwrite(batch.at_root[0], tree.board)
    return collect_more(tree, batch, first, end)


@compiled
def deliver_one(
    tree: Tree, leaf: Leaf, logits: Floats, value: float, uncertainty: float, draw: float
) -> None:
    search, node = tree.search, tree.nodes[leaf.node]
    weight = math.exp(-search.settings.certainty_power * uncertainty)
    weigh_moves(tree.board, leaf, logits, search.settings.temperature)
    acquire(search.lock)
    add_pending(tree, leaf.path, -1)
    if node.state == State.WAITING:  # or else the solver has refuted it meanwhile
        node.own_weight = min(_HEAVIEST, max(_LIGHTEST, weight))
        node.own_draw = draw
        expand(tree, leaf, value)
    if leaf.node == search.root:
        add_noise(tree)
    back_up(tree, leaf.path)
    release(search.lock)


@compiled
def deliver(
    tree: Tree,
    batch: Batch,
    logits: FloatRows,
    values: Floats,
    uncertainties: Floats,
    draws: Floats,
) -> None:
    for slot in range(len(values)):
        deliver_one(
            tree, batch.leaves[slot], logits[slot], values[slot], uncertainties[slot], draws[slot]
        )
