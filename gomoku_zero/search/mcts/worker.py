"""One thread's share of a search: its own board, leaves and evaluator, on the common tree."""

from typing import NamedTuple, Self

from gomoku_zero.evaluation.evaluator import Evaluator
from gomoku_zero.evaluation.star.evaluator import Star, StarEvaluator, evaluate
from gomoku_zero.game.board import Board
from gomoku_zero.native.compiled import Array, FloatRows, Floats, boxed, compiled, overwrite
from gomoku_zero.native.lock import let_others_run
from gomoku_zero.search.mcts.batch import (
    Batch,
    collect,
    collect_more,
    deliver,
    is_finished,
    new_batch,
)
from gomoku_zero.search.mcts.tree import Node, Search, Seen, Tree
from gomoku_zero.search.stop import Stop, StopFlag

_FIRST_BATCH, _PLAYOUTS_PER_LEAF = 2, 16  # a young tree has few good leaves to offer at once
COMPILED_ROUND = 256  # playouts: some milliseconds


class Boxed(NamedTuple):
    """A tree with its records `boxed`, for the calls that come many times in a search."""

    nodes: Array[Node]
    seen: Array[Seen]
    search: Array[Search]
    board: Array[Board]

    @classmethod
    def of(cls, tree: Tree) -> Self:
        return cls(tree.nodes, tree.seen, boxed(tree.search), boxed(tree.board))


@compiled
def _copy_board(target: Array[Board], source: Array[Board]) -> None:
    overwrite(target[0], source[0])


@compiled
def _is_due(tree: Tree, until: int) -> bool:
    """Read without the lock, so it may be a playout late."""
    return tree.search.playouts < until and not is_finished(tree)


@compiled
def _collect(box: Boxed, batch: Batch, until: int) -> int:
    """The number of leaves, or -1 if the round is over."""
    tree = Tree(box.nodes, box.seen, box.search[0], box.board[0])
    if not _is_due(tree, until):
        return -1
    playouts = tree.search.playouts
    leaves = min(len(batch.leaves), _FIRST_BATCH + playouts // _PLAYOUTS_PER_LEAF)
    return collect(tree, batch, 0, max(1, min(leaves, until - playouts)))


@compiled
def _deliver(
    box: Boxed, batch: Batch, logits: FloatRows, values: Floats, errors: Floats, draws: Floats
) -> None:
    tree = Tree(box.nodes, box.seen, box.search[0], box.board[0])
    deliver(tree, batch, logits, values, errors, draws)


@compiled
def play_out_with(box: Boxed, batch: Batch, star: Star, until: int, stop: Array[StopFlag]) -> None:
    """`Worker.play_out` without Python, for an evaluator that gains nothing from batches."""
    tree = Tree(box.nodes, box.seen, box.search[0], box.board[0])
    overwrite(batch.at_root[0], tree.board)
    while _is_due(tree, until):
        if collect_more(tree, batch, 0, 1):
            evaluate(star, batch.planes, star.logits, star.values)
            deliver(tree, batch, star.logits, star.values[0], star.values[1], star.values[2])
        elif tree.search.lock.is_shared:
            let_others_run()
        if stop[0].raised:
            break


class Worker:
    def __init__(self, evaluator: Evaluator, size: int, batch_size: int) -> None:
        self._evaluator = evaluator
        self._star = evaluator.compiled if isinstance(evaluator, StarEvaluator) else None
        self._batch = new_batch(1 if self._star else batch_size, size)
        self._board = Board.array(1)
        self.round = COMPILED_ROUND if self._star else 4 * batch_size  # playouts at a stretch

    def set_up(self, root_board: Array[Board]) -> None:
        _copy_board(self._board, root_board)

    def play_out(self, tree: Boxed, until: int, stop: Stop) -> None:
        """Search until the tree has had so many playouts. `stop` is heard after the first."""
        tree, batch = tree._replace(board=self._board), self._batch
        if self._star:
            return play_out_with(tree, batch, self._star, until, boxed(stop.flag))
        while (count := _collect(tree, batch, until)) >= 0:
            if count:
                _deliver(tree, batch, *self._evaluator(batch.planes[:count]))
            if stop.requested:
                break
