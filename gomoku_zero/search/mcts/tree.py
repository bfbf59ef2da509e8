"""The tree: one flat array of nodes, in which a node's children lie side by side.

Those that have been tried come first, and then the rest by falling prior. So a loop over children
can stop at the first untried one, except at a root that explores, which tries them in any order.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.game.board import MAX_POINTS, Board, Cell, place
from gomoku_zero.native.compiled import Array, Record, compiled, field
from gomoku_zero.native.lock import Lock
from gomoku_zero.search.mcts.settings import Exploration, Settings

NodeId = int
NO_NODE = -1
_MOST_PLIES = np.iinfo(np.uint8).max


class State(IntEnum):
    NEW = 0  # not looked at yet
    WAITING = 1  # a descent has taken it, to try tactics or to ask the evaluator
    EXPANDED = 2
    WON = 3  # proven, for the side to move at the node
    LOST = 4
    DRAWN = 5


class Node(Record):
    """Values are from -1 to 1 for the side to move at the node, so a parent sees them negated."""

    prior: float = field(np.float32)
    value: float = field(np.float32)  # a mean over the subtree, or the proven value
    own_value: float = field(np.float32)  # what the evaluator said of this very position
    own_weight: float = field(np.float32)  # how much that counts: more, the surer it was
    weight: float = field(np.float32)  # the mean of that over the visits
    draw: float = field(np.float32)  # the chance of one: the mean over the visits
    own_draw: float = field(np.float32)
    visits: int = field(np.int32)  # playouts through here, less those into refuted moves
    first_child: NodeId = field(np.int32)
    child_count: int = field(np.int16)
    move: Cell = field(np.int16)  # the move that leads here
    pending: int = field(np.uint8)  # leaves below that are with the evaluator
    plies: int = field(np.uint8)  # once proven: how many moves the game still lasts
    state: int = field(np.uint8)
    complete: bool  # every viable move has a child


class Seen(Record):
    """An entry of the table that finds a node by its position."""

    key: int
    node: NodeId


class Path(Record):
    """The nodes of one descent, from the root. A node has no one parent to go back to."""

    length: int
    nodes: NDArray[np.int32] = field(np.int32, MAX_POINTS + 1)


class Search(Record):
    settings: Settings
    lines: int  # how many of the best moves are each to be really searched
    lock: Lock  # threads hold it whenever they read or change the nodes, or the fields below
    root: NodeId
    used: int  # nodes taken from the array
    clearings: int
    playouts: int  # so far in this search
    playout_limit: int
    depth: int  # of the deepest leaf
    ranking: NDArray[np.float32] = field(np.float32, MAX_POINTS)  # scratch, to sort children by
    # For the root's exploration. A slot is a child's place among the root's children.
    noise: NDArray[np.float32] = field(np.float32, MAX_POINTS)  # [slot]
    rounds: NDArray[np.int32] = field(np.int32, MAX_POINTS)  # [slot]: playouts given to it
    slots: NDArray[np.int16] = field(np.int16, MAX_POINTS)  # all of them, the sampled ones first
    sampled: int


class Tree(NamedTuple):
    nodes: Array[Node]
    seen: Array[Seen]  # its length is a power of two
    search: Search
    board: Board  # at the root, except during a descent. Each thread has its own


@compiled
def is_proven(node: Node) -> bool:
    return node.state >= State.WON


@compiled
def is_refuted(node: Node) -> bool:
    """Whether the move that leads here is proven to lose."""
    return node.state == State.WON


@compiled
def is_untried(node: Node) -> bool:
    return node.visits == 0 and node.state == State.NEW and node.child_count == 0


@compiled
def evidence(node: Node) -> float:
    """Its visits, each counted by how sure the evaluator was."""
    return node.visits * node.weight


@compiled
def is_in_order(tree: Tree, is_root: bool) -> bool:
    return not is_root or tree.search.settings.exploration == Exploration.NONE


@compiled
def prove(node: Node, state: int, plies: int) -> None:
    node.state = state
    node.plies = min(plies, _MOST_PLIES)
    node.value = 1.0 if state == State.WON else -1.0 if state == State.LOST else 0.0
    node.draw = 1.0 if state == State.DRAWN else 0.0
    node.visits = max(node.visits, 1)


@compiled
def add_node(tree: Tree, move: Cell, prior: float) -> NodeId:
    node = tree.nodes[tree.search.used]
    node.move, node.prior = move, prior
    node.value = node.own_value = node.draw = node.own_draw = 0.0
    node.weight = node.own_weight = 1.0
    node.visits = node.first_child = node.child_count = node.pending = node.plies = 0
    node.state, node.complete = State.NEW, False
    tree.search.used += 1
    return tree.search.used - 1


@compiled
def clear(tree: Tree) -> None:
    tree.search.used = 0
    tree.search.clearings += 1
    tree.search.root = add_node(tree, 0, 1.0)


@compiled
def find_child(tree: Tree, parent: Node, move: Cell) -> NodeId:
    for child in range(parent.first_child, parent.first_child + parent.child_count):
        if tree.nodes[child].move == move:
            return child
    return NO_NODE


@compiled
def advance(tree: Tree, move: Cell) -> None:
    """Play a move and keep what is known below it."""
    child = find_child(tree, tree.nodes[tree.search.root], move)
    place(tree.board, move)
    if child == NO_NODE:
        clear(tree)
    else:
        tree.search.root = child
