"""Many games at once, so that each call of the evaluator gets a full batch."""

from typing import NamedTuple

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluation
from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.game.board import MAX_POINTS, new_board
from gomoku_zero.native.compiled import Array, FloatRows, Floats, Rows, compiled
from gomoku_zero.search.mcts.batch import Batch, collect, deliver_one, new_batch
from gomoku_zero.search.mcts.expansion import LIKELY_MOVES
from gomoku_zero.search.mcts.settings import Exploration, new_settings
from gomoku_zero.search.mcts.tree import Node, Search, Seen, Tree
from selfplay.episode import Episode, GameLog, GameSlot, SharedState, cut_short, play_on
from selfplay.samples import Sample, Samples
from selfplay.settings import Job
from selfplay.workers.worker import Logs

_LEAVES_PER_GAME = 8  # at most, in one batch
_PUCT_LEAVES_PER_GAME = 2  # fewer, as PUCT needs each answer to choose the next leaf well
_MEAN_LEAVES, _PUCT_MEAN_LEAVES = 3, 1.5  # that a game can be counted on for
_SPARE_EXPANSIONS = 4
_SEARCH_SETTINGS = {
    "tactics",
    "transpositions",
    "gumbel_scale",
    "temperature",
    "c_puct",
    "first_play_from_parent",
    "first_play_reduction",
    "backup_sharpness",
    "certainty_power",
    "dirichlet_share",
    "dirichlet_concentration",
}
_SEEN_POSITIONS = 512
_MOVES_OF_NODES = 6  # room in a tree, which starts afresh when half is taken


class Episodes(NamedTuple):
    games: Array[GameSlot]
    nodes: Rows[Node]  # [game]: its tree
    seen: Rows[Seen]
    samples: Rows[Sample]  # [game]: its moves so far
    shared: SharedState
    finished: Array[Sample]
    logs: Array[GameLog]


@compiled
def _collect_from(episode: Episode, batch: Batch, first: int, end: int) -> int:
    """Play until the game needs an evaluation, or ends. Returns the next free slot."""
    count, games = first, episode.shared.games
    while count == first and episode.shared.games == games:
        play_on(episode)
        count = collect(episode.tree, batch, first, end)
    return count


@compiled
def _collect_all(episodes: Episodes, batch: Batch, index: int, per_game: int) -> tuple[int, int]:
    """Go round the games until the batch is full. Returns its size, and where to start next."""
    count = 0
    for _ in range(len(episodes.games)):
        game, first = episodes.games[index], count
        tree = Tree(episodes.nodes[index], episodes.seen[index], game.search, game.board)
        episode = Episode(
            game, tree, episodes.samples[index], episodes.shared, episodes.finished, episodes.logs
        )
        count = _collect_from(episode, batch, first, min(first + per_game, len(batch.leaves)))
        for slot in range(first, count):
            batch.leaves[slot].tree_index = index
        index = (index + 1) % len(episodes.games)
        if count == len(batch.leaves):
            break
    return count, index


@compiled
def _deliver_all(
    episodes: Episodes,
    batch: Batch,
    logits: FloatRows,
    values: Floats,
    uncertainties: Floats,
    draws: Floats,
) -> None:
    for slot in range(len(values)):
        leaf = batch.leaves[slot]
        game, index = episodes.games[leaf.tree_index], leaf.tree_index
        tree = Tree(episodes.nodes[index], episodes.seen[index], game.search, game.board)
        deliver_one(tree, leaf, logits[slot], values[slot], uncertainties[slot], draws[slot])


@compiled
def _cut_all_short(episodes: Episodes) -> None:
    for index in range(len(episodes.games)):
        game = episodes.games[index]
        tree = Tree(episodes.nodes[index], episodes.seen[index], game.search, game.board)
        cut_short(
            Episode(
                game,
                tree,
                episodes.samples[index],
                episodes.shared,
                episodes.finished,
                episodes.logs,
            )
        )


class Lockstep:
    """Call `collect` and `deliver` in turn, until `wind_up`."""

    def __init__(self, job: Job, batch_size: int, playouts: int) -> None:
        settings, gumbel = job.settings, job.settings.root == "gumbel"
        self._per_game = _LEAVES_PER_GAME if gumbel else _PUCT_LEAVES_PER_GAME
        count = max(1, int(batch_size / (_MEAN_LEAVES if gumbel else _PUCT_MEAN_LEAVES)))
        search = new_settings(
            exploration=Exploration.GUMBEL if gumbel else Exploration.DIRICHLET,
            gumbel_moves=min(settings.gumbel_moves, playouts),
            **settings.model_dump(include=_SEARCH_SETTINGS),
        )
        games = GameSlot.array(count)
        for index in range(count):
            games[index] = GameSlot.new(
                board=new_board(job.size, job.rule, job.connect), search=Search.new(settings=search)
            )
        shared = SharedState.new(
            playouts=playouts,
            dealt_openings=settings.dealt_openings,
            plain_opening_share=settings.plain_opening_share,
            outcome_weight=settings.outcome_weight,
            restart_share=settings.restart_share,
            surprise=settings.surprise,
            real_draws=settings.real_draws,
            sampled_moves=settings.sampled_moves,
        )
        in_flight = (self._per_game + _SPARE_EXPANSIONS) * MAX_POINTS
        points = job.size**2
        children = LIKELY_MOVES if settings.tactics else points
        nodes = _MOVES_OF_NODES * playouts * children + 2 * in_flight
        self._episodes = Episodes(
            games,
            Node.rows(count, nodes),
            Seen.rows(count, _SEEN_POSITIONS),
            Sample.rows(count, points),
            shared,
            Sample.array(2 * count * points),  # a surprise is stored twice
            GameLog.array(count),
        )
        self._batch = new_batch(batch_size, job.size)
        self._next_game = 0
        self.unsound_batches = 0  # with answers that were not finite
        self._finished: list[Samples] = []
        self._logs: list[Logs] = []

    def collect(self) -> PlaneBatch:
        """The next positions to evaluate: at least one. They are valid until `deliver`."""
        episodes, count = self._episodes, 0
        while count == 0:
            count, self._next_game = _collect_all(
                episodes, self._batch, self._next_game, self._per_game
            )
            self._keep_finished()
        return self._batch.planes[:count]

    def deliver(self, evaluation: Evaluation) -> None:
        # A network that has gone wrong must not send compiled code astray.
        answers = list(evaluation)
        if not np.isfinite(sum(each.sum() for each in answers)):
            self.unsound_batches += 1
            answers = [np.zeros_like(each) for each in answers]
        _deliver_all(self._episodes, self._batch, *answers)

    def wind_up(self) -> None:
        """End every game where it stands, so that its searches are not lost."""
        _cut_all_short(self._episodes)
        self._keep_finished()

    def _keep_finished(self) -> None:
        episodes, shared = self._episodes, self._episodes.shared
        if shared.games:
            self._finished.append(np.asarray(episodes.finished)[: shared.samples].copy())
            self._logs.append(np.asarray(episodes.logs)[: shared.games].copy())
            shared.samples = shared.games = 0

    def take_finished(self) -> tuple[list[Samples], list[Logs]]:
        """Of the games that have ended since the last call, in the order of their ends."""
        taken, self._finished, self._logs = (self._finished, self._logs), [], []
        return taken
