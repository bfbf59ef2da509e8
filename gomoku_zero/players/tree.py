"""`mcts` and `net`: one tree search, on patterns or on a network."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Self

import numpy as np

from gomoku_zero.evaluation.evaluator import Evaluator
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.evaluation.planes import encode
from gomoku_zero.files import MIB
from gomoku_zero.game.board import point_at
from gomoku_zero.game.draws import is_dead
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.rules import GameKind
from gomoku_zero.native.compiled import Floats
from gomoku_zero.players.cores import CORES
from gomoku_zero.players.options import Options
from gomoku_zero.players.pace import Pace
from gomoku_zero.players.player import FREE_CORES, Analysis, Candidate, Player, Request
from gomoku_zero.players.sight import valued_at_sight
from gomoku_zero.search.mcts.searcher import DEFAULT_MEMORY, MOST_MEMORY, NO_LIMIT, Round, Searcher
from gomoku_zero.search.mcts.settings import new_settings
from gomoku_zero.search.mcts.tree import Node, State

_PROGRESS_SECONDS = 0.1
_CONSTANTS = {  # the fields of the search's `Settings` that a spec may give, with their ranges
    "c_puct": (0, 100),
    "temperature": (0.01, 100),
    "first_play_reduction": (-2, 2),
    "lcb_margin": (0, 10),
    "backup_sharpness": (0, 100),
    "certainty_power": (0, 10),
    "draw_penalty": (0, 10),
    "solver_steps": (0, 1000),
}
_MOST_FOURS = 10_000


class TreePlayer(Player):
    def __init__(
        self,
        make_evaluator: Callable[[Game], Evaluator],
        ms: float | None,
        playouts: int | None,
        seed: int | None = None,
        batch_size: int = 8,
    ) -> None:
        self.ms = ms
        self._make_evaluator = make_evaluator
        self._playouts = playouts or NO_LIMIT
        self._batch_size = batch_size
        self.random = random.Random(seed)
        self.settings = new_settings()
        self._searcher: Searcher | None = None
        self._prepared_for: GameKind | None = None

    def with_constants(self, options: Options) -> Self:
        """Take the search's constants from a spec, where it gives them."""
        given = {name: options.number(name, *limits) for name, limits in _CONSTANTS.items()}
        given["fours_budget"] = options.integer("fours_budget", 0, _MOST_FOURS)
        given["widening_visits"] = options.integer("widening_visits", 0, NO_LIMIT)
        for name, value in given.items():
            if value is not None:
                setattr(self.settings, name, value)
        if mebibytes := options.integer("memory", 1, MOST_MEMORY // MIB):
            self.memory = mebibytes * MIB
        return self

    def prepare(self, game: Game) -> None:
        if self._prepared_for != game.kind:
            self._evaluator = self._make_evaluator(game)
            self._searcher = Searcher(
                self._evaluator, game, self._batch_size, settings=self.settings
            )
            self._prepared_for = game.kind

    def choose(self, request: Request) -> Analysis:
        searcher, game = self._searcher, request.game
        assert searcher is not None, "analyse() prepares the player"
        pace, reported = Pace(request, searcher), perf_counter()
        is_dead_draw = is_dead(game.board())

        def next_round() -> Round:
            return Round(pace.most_playouts, self._threads(request))

        memory = request.memory or DEFAULT_MEMORY
        rounds = searcher.search(
            game, self._playouts, memory, request.top, request.stop, next_round
        )
        with CORES.searching():
            for playouts in rounds:
                if is_dead_draw or not pace.goes_on(playouts):
                    break
                if request.on_progress and perf_counter() - reported >= _PROGRESS_SECONDS:
                    request.on_progress(self._analysis(searcher, request, vary=False))
                    reported = perf_counter()
        return self._analysis(searcher, request, vary=True)

    def _threads(self, request: Request) -> int:
        """A limit of playouts takes no free cores, so that its search repeats exactly."""
        if request.threads == FREE_CORES:
            return CORES.share() if self._playouts == NO_LIMIT else 1
        return request.threads or 1

    def _analysis(self, searcher: Searcher, request: Request, vary: bool) -> Analysis:
        root, game, search = searcher.root, request.game, searcher.tree.search
        best = searcher.shown_children(request.top, self.random if vary else None)
        if not best:  # in renju, every block is a foul
            return Analysis(game.legal_moves()[0], value=-1.0, score=-1.0, proven=True)
        top = self._candidates(searcher, request, best)
        children = searcher.children()
        points: list[Point] = [point_at(cell) for cell in children["move"].tolist()]
        return Analysis(
            move=top[0].move,
            value=top[0].value,
            score=top[0].value,
            top=top,
            line=top[0].line,
            nodes=int(search.playouts),
            depth=int(search.depth),
            proven=int(root.state) in (State.WON, State.LOST),
            priors=dict(zip(points, children["prior"].tolist(), strict=True)),
            visits=dict(zip(points, children["visits"].tolist(), strict=True)),
        )

    def _candidates(
        self, searcher: Searcher, request: Request, children: list[Node]
    ) -> list[Candidate]:
        """The tree has no value for a move without visits, so one that is asked for gets a look."""
        asked = children[: max(1, request.top)]
        unvisited = [point_at(child.move) for child in asked if not child.visits]
        at_sight = iter(valued_at_sight(request.game, unvisited, self._estimate))
        top = [
            Candidate(point_at(child.move), 0.0 - float(child.value), searcher.line(child))
            if child.visits
            else next(at_sight)
            for rank, child in enumerate(children)
            if child.visits or rank < len(asked)
        ]
        return [replace(each, value=0.0) for each in top] if is_dead(searcher.tree.board) else top

    def _estimate(self, games: Sequence[Game]) -> Floats:
        return self._evaluator(np.stack([encode(game) for game in games]).astype(np.int8))[1]


def mcts_player(options: Options) -> Player:
    playouts = options.integer("playouts", 1, NO_LIMIT)
    return TreePlayer(
        lambda game: PatternEvaluator(*game.kind),
        options.ms(playouts),
        playouts,
        options.seed,
        batch_size=16,
    ).with_constants(options)
