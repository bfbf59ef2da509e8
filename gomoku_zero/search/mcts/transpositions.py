"""Positions that the search reaches by more than one order of moves: a third of its leaves.

The later node takes over the children of the earlier, its *twin*. It needs no evaluation, and from
then on whatever is learned below one holds for both. Each keeps its own count of visits, because
that says how much its own parent believes in the move.
"""

from gomoku_zero.native.compiled import compiled
from gomoku_zero.search.mcts.tree import NodeId, State, Tree, is_proven


@compiled
def join_twin(tree: Tree, index: NodeId, board_key: int) -> bool:
    """Join a fresh node to its twin. If it has none, remember it as one for later nodes."""
    if not tree.search.settings.transpositions:
        return False
    key = board_key ^ tree.search.clearings  # so that entries of an earlier tree miss
    entry, node = tree.seen[board_key & (len(tree.seen) - 1)], tree.nodes[index]
    twin = tree.nodes[entry.node]
    if entry.key != key or twin.state < State.EXPANDED or twin.visits == 0:
        entry.key, entry.node = key, index
        return False
    node.first_child, node.child_count = twin.first_child, twin.child_count
    node.state, node.plies, node.complete = twin.state, twin.plies, twin.complete
    node.value, node.own_value = twin.value, twin.own_value
    node.weight, node.own_weight = twin.weight, twin.own_weight
    node.draw, node.own_draw = twin.draw, twin.own_draw
    node.visits = int(is_proven(twin))
    return True
