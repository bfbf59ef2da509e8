"""Many games at once, so that each call of the evaluator gets a full batch."""

from typing import NamedTuple

import numpy as np

from gomoku_zero.compiled import Array, FloatRows, Floats, Rows, compiled
from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.game.board import MAX_POINTS, new_board
from gomoku_zero.search.mcts.batch import Batch, collect, deliver_one, new_batch
from gomoku_zero.search.mcts.expansion import LIKELY_MOVES
from gomoku_zero.search.mcts.tree import Exploration, Node, Search, Seen, Tree, new_settings
from selfplay.episode import Episode, Plan, Seat, play_on
from selfplay.samples import Sample, Samples
from selfplay.settings import Job

_LEAVES_PER_GAME = 8  # at most, in one batch
_PUCT_LEAVES_PER_GAME = 2  # fewer, as PUCT needs each answer to choose the next leaf well
_SEEN_POSITIONS = 512
_MOVES_OF_NODES = 6  # room in a tree, which starts afresh when half is taken


class Table(NamedTuple):
    seats: Array[Seat]
    nodes: Rows[Node]  # [seat]: its tree
    seen: Rows[Seen]
    samples: Rows[Sample]  # [seat]: its game so far
    plan: Plan
    finished: Array[Sample]


@compiled
def _collect_from(episode: Episode, batch: Batch, first: int, end: int) -> int:
    """Play until the game needs an evaluation, or ends. Returns the next free slot."""
    count, games = first, episode.plan.games
    while count == first and episode.plan.games == games:
        play_on(episode)
        count = collect(episode.tree, batch, first, end)
    return count


@compiled
def _collect_all(table: Table, batch: Batch, index: int, per_game: int) -> tuple[int, int]:
    """Go round the table until the batch is full. Returns its size, and where to start next."""
    count = 0
    for _ in range(len(table.seats)):
        seat, first = table.seats[index], count
        tree = Tree(table.nodes[index], table.seen[index], seat.search, seat.board)
        episode = Episode(seat, tree, table.samples[index], table.plan, table.finished)
        count = _collect_from(episode, batch, first, min(first + per_game, len(batch.leaves)))
        for slot in range(first, count):
            batch.leaves[slot].tree_index = index
        index = (index + 1) % len(table.seats)
        if count == len(batch.leaves):
            break
    return count, index


@compiled
def _deliver_all(table: Table, batch: Batch, logits: FloatRows, values: Floats) -> None:
    for slot in range(len(values)):
        leaf = batch.leaves[slot]
        seat, index = table.seats[leaf.tree_index], leaf.tree_index
        tree = Tree(table.nodes[index], table.seen[index], seat.search, seat.board)
        deliver_one(tree, leaf, logits[slot], values[slot])


class Lockstep:
    """Call `collect` and `deliver` in turn, for ever."""

    def __init__(self, job: Job, batch_size: int, playouts: int) -> None:
        settings, gumbel = job.settings, job.settings.root == "gumbel"
        self._per_game = _LEAVES_PER_GAME if gumbel else _PUCT_LEAVES_PER_GAME
        games = max(1, batch_size // 3 if gumbel else 2 * batch_size // 3)
        search = new_settings(
            exploration=Exploration.GUMBEL if gumbel else Exploration.DIRICHLET,
            gumbel_moves=min(settings.gumbel_moves, playouts),
            gumbel_scale=settings.gumbel_scale,
            temperature=settings.temperature,
        )
        seats = Seat.array(games)
        for index in range(games):
            seats[index] = Seat.new(
                board=new_board(job.size, job.rule), search=Search.new(settings=search)
            )
        plan = Plan.new(
            playouts=playouts,
            plain_opening_share=settings.plain_opening_share,
            outcome_weight=settings.outcome_weight,
        )
        nodes = _MOVES_OF_NODES * playouts * LIKELY_MOVES + 2 * (self._per_game + 4) * MAX_POINTS
        points = job.size**2
        self._table = Table(
            seats,
            Node.rows(games, nodes),
            Seen.rows(games, _SEEN_POSITIONS),
            Sample.rows(games, points),
            plan,
            Sample.array(games * points),
        )
        self._batch = new_batch(batch_size, job.size)
        self._next_seat = 0
        self._finished: list[Samples] = []

    def collect(self) -> PlaneBatch:
        """The next positions to evaluate: at least one. They are valid until `deliver`."""
        table, count = self._table, 0
        while count == 0:
            count, self._next_seat = _collect_all(
                table, self._batch, self._next_seat, self._per_game
            )
            if table.plan.samples:
                self._finished.append(np.asarray(table.finished)[: table.plan.samples].copy())
                table.plan.samples = 0
        return self._batch.planes[:count]

    def deliver(self, evaluation: Evaluation) -> None:
        # A network that has gone wrong must not send compiled code astray.
        logits, values = evaluation
        if not np.isfinite(logits.sum() + values.sum()):
            logits, values = np.zeros_like(logits), np.zeros_like(values)
        _deliver_all(self._table, self._batch, logits, values)

    def take_finished(self) -> tuple[list[Samples], int]:
        """The samples of the games that have ended since the last call, and how many games."""
        taken = self._finished, int(self._table.plan.games)
        self._finished, self._table.plan.games = [], 0
        return taken
