"""One tree driven from Python, kept from move to move."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from gomoku_zero.evaluation.evaluator import Evaluator
from gomoku_zero.files import MIB
from gomoku_zero.game.board import MAX_POINTS, NO_CELL, Cell, cell_at, point_at
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.search.mcts.backup import is_forced
from gomoku_zero.search.mcts.batch import begin, has_room, is_finished
from gomoku_zero.search.mcts.crew import Crew
from gomoku_zero.search.mcts.pruning import BYTES_PER_NODE, prune
from gomoku_zero.search.mcts.reading import Reading, choose, rank_children, shortlist, write_line
from gomoku_zero.search.mcts.refutation import begin_checks, check, new_refuter
from gomoku_zero.search.mcts.settings import Settings, new_settings
from gomoku_zero.search.mcts.tree import (
    Node,
    Search,
    Seen,
    State,
    Tree,
    advance,
    clear,
)
from gomoku_zero.search.stop import Stop

DEFAULT_MEMORY = 128 * MIB  # for the nodes; the system hands it out only as they are used
MOST_MEMORY = min(psutil.virtual_memory().total // 2, BYTES_PER_NODE << 30)  # indices are int32
TIDY_NODES = 1 << 18  # with more, a search starts by dropping what the last moves left behind
SEEN_POSITIONS = 1 << 18
FIRST_ROUND = 16  # playouts; the rounds then grow with the search
NO_LIMIT = 1 << 30


class Round(NamedTuple):
    """A stretch of the search, after which every thread has stopped and the tree can be read."""

    most_playouts: int = NO_LIMIT
    threads: int = 1


class Standing(NamedTuple):
    move: Cell  # the best so far
    value: float  # for the side that makes it
    visits: int
    lead: int  # in visits, over the most visited of the others
    all_visits: int  # of the moves that are not refuted


class Searcher:
    def __init__(
        self,
        evaluator: Evaluator,
        game: Game,
        batch_size: int = 8,
        settings: Settings | None = None,
    ) -> None:
        """A searcher for games of the same rule and size as `game`."""
        self._crew, self._refuter = Crew(evaluator, game.size, batch_size), new_refuter()
        self._game, self._reading = game.copy(), Reading.new()
        search = Search.new(settings=new_settings() if settings is None else settings)
        self.tree = Tree(Node.array(1), Seen.array(SEEN_POSITIONS), search, game.board())
        clear(self.tree)
        self.is_full = False  # if so, the search prunes before its next round, which takes a while

    @property
    def root(self) -> Node:
        return self.tree.nodes[self.tree.search.root]

    @property
    def is_forced(self) -> bool:
        return is_forced(self.root)

    def standing(self) -> Standing:
        children, best = self.children(), self.best_children(1)
        if not best:
            return Standing(NO_CELL, 0.0, 0, 0, 0)
        move, visits = int(best[0].move), int(best[0].visits)
        rivals = children["visits"][(children["move"] != move) & (children["state"] != State.WON)]
        lead = visits - int(rivals.max(initial=0))
        return Standing(move, -float(best[0].value), visits, lead, visits + int(rivals.sum()))

    def search(
        self,
        game: Game,
        playouts: int = NO_LIMIT,
        memory: int = DEFAULT_MEMORY,
        lines: int = 1,
        stop: Stop | None = None,
        next_round: Callable[[], Round] = Round,
    ) -> Iterator[int]:
        """Search `game`, yielding the playouts so far after each round. Stop whenever you like."""
        self._follow(game)
        self._make_room(min(memory, MOST_MEMORY) // BYTES_PER_NODE)
        tree, stop = self.tree, stop or Stop()
        tree.search.lines = lines
        begin(tree, playouts)
        begin_checks(tree, self._refuter)
        done, finished, is_checked = 0, is_finished(tree), True
        while not finished or not is_checked:
            most, threads = next_round()
            count = max(1, min(most, FIRST_ROUND + done, self._crew.round * threads))
            with self._crew.playing_out(tree, done + count, threads if done else 1, stop):
                check(tree, self._refuter, count // threads)
            done, finished = int(tree.search.playouts), is_finished(tree)
            self.is_full = finished and not has_room(tree)
            if finished and not self.is_full:  # the last round may have changed the best move
                is_checked = check(tree, self._refuter, count)
            yield done
            if stop.requested:
                return
            if self.is_full:
                prune(tree, len(tree.nodes) // 2)
                finished = is_finished(tree)

    def children(self) -> NDArray[np.void]:
        """The root's children as one structured array, which is quick to read in bulk."""
        first = int(self.root.first_child)
        return np.asarray(self.tree.nodes)[first : first + int(self.root.child_count)]

    def best_children(self, count: int) -> list[Node]:
        """The root's `count` best children, the one to play first."""
        rank_children(self.tree, self._reading, count)
        return self._listed()

    def shown_children(self, top: int, dice: Random | None) -> list[Node]:
        """At least the `top` best, the one to play first. With `dice`, the first moves vary."""
        equals = shortlist(self.tree, self._reading, top)
        choose(self.tree, self._reading, dice.randrange(equals) if dice and equals else 0, top)
        return self._listed()

    def line(self, node: Node) -> list[Point]:
        """The expected play, starting with the move that leads to the root's child `node`."""
        cells = np.empty(MAX_POINTS, np.int64)
        length = write_line(self.tree, self._reading, node, cells)
        return [point_at(cell) for cell in cells[:length].tolist()]

    def _listed(self) -> list[Node]:
        indices = self._reading.children[: self._reading.listed].tolist()
        return [self.tree.nodes[index] for index in indices]

    def _make_room(self, capacity: int) -> None:
        old = self.tree
        if old.search.used > min(TIDY_NODES, capacity // 2):
            prune(old, capacity // 2)
        if capacity != len(old.nodes):
            self.tree, used = old._replace(nodes=Node.array(capacity)), int(old.search.used)
            np.asarray(self.tree.nodes)[:used] = np.asarray(old.nodes)[:used]

    def _follow(self, game: Game) -> None:
        """Move the root to `game`, keeping the subtree if it continues the last one."""
        known, moves = self._game.moves, game.moves
        same_start = game.setup == self._game.setup and moves[: len(known)] == known
        for move in moves[len(known) :] if same_start else []:
            advance(self.tree, cell_at(*move))
        board = game.board()
        interrupted = self.root.pending > 0
        if not same_start or interrupted or board.key != self.tree.board.key:
            self.tree = self.tree._replace(board=board)
            clear(self.tree)
        self._game = game.copy()
