"""A rating: the network at a few playouts a move, in short matches. It needs no torch."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from gomoku_zero.arena.elo import Tally
from gomoku_zero.arena.openings import built_in_openings
from gomoku_zero.evaluation.model import Model
from gomoku_zero.game.board import point_at
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.game.rules import Colour, GameKind, Result
from gomoku_zero.players.network import NetPlayer
from gomoku_zero.players.player import Player
from gomoku_zero.players.spec import make_player
from gomoku_zero.search.mcts.searcher import Searcher
from training.rating.standing import BASELINE, PLAYOUTS, STRONGER, Opponent, Rating
from training.rating.verdict import Test

Mover = Callable[[Game], Point]

_SCALE_GAMES, _GATE_GAMES, _SIDE_GAMES = 60, 400, 20  # that may be played, though the time is up
_OUTGROWN_SCORE = 0.85  # against the baseline
_DRAWN_STONES = 100
_OPENINGS_LOCK = threading.Lock()


@cache
def _openings_made(kind: GameKind) -> tuple[list[Game], Iterator[Game]]:
    return [], built_in_openings(kind.size, kind.rule, connect=kind.connect)


def opening(index: int, kind: GameKind) -> Game:
    """Making one can cost as much as a game, so each is made when first needed, and kept."""
    with _OPENINGS_LOCK:
        made, source = _openings_made(kind)
        while len(made) <= index:
            made.append(next(source))
        return made[index]


def play_both_colours(ours: Mover, theirs: Mover, opening: Game, most: float = math.inf) -> Tally:
    """A game that reaches the `most` stones is a draw."""
    tally = Tally()
    for colour in Colour:
        game = opening.copy()
        while game.result is None and len(game.moves) < most:
            game.play((ours if game.to_move is colour else theirs)(game))
        won, lost = (game.result == Result(each) for each in (colour, colour.opponent))
        tally += Tally(int(won), int(lost), int(not won and not lost))
    return tally


def mover(player: Player) -> Mover:
    return lambda game: player.analyse(game).move


def _bare_search(model: Model, playouts: int, empty: Game) -> Mover:
    """The search of `net`. At so few playouts, its analysis would take longer than the search."""
    player = NetPlayer(model, None, playouts, seed=0)
    searcher = Searcher(model.fastest_evaluator(empty.size), empty, settings=player.settings)

    def move(game: Game) -> Point:
        for _ in searcher.search(game, playouts):
            pass
        best = searcher.best_children(1)
        return point_at(best[0].move) if best else player.analyse(game).move

    return move


@dataclass(frozen=True)
class Outcome:
    rating: Rating
    baseline: Tally
    first: Tally
    holder: Tally
    has_passed: bool
    seconds: float  # of one core


@dataclass(frozen=True)
class Trial:
    """All that rating one network takes, so that another process can do it."""

    empty: Game
    model: bytes
    snapshots: dict[int, bytes]  # of the three opponents below, by their steps
    opponent: Opponent  # on the scale
    first: Opponent  # the run's first network
    holder: Opponent | None  # the one in model.onnx
    test: Test
    games: int  # the most with one opponent
    seconds: float  # of one core, for more games than it needs
    most_seconds: float  # for those that it needs, with each opponent
    gate_seconds: float  # the same with the holder

    def play(self, is_cancelled: Callable[[], bool] = lambda: False) -> Outcome:
        table = _Table(self, is_cancelled)
        opponent, baseline = self.opponent, table.play(BASELINE, _SIDE_GAMES)
        if opponent == BASELINE and baseline.score >= _OUTGROWN_SCORE:
            opponent = STRONGER
        table.play(opponent, _SCALE_GAMES)
        first, holder = table.play(self.first, _SIDE_GAMES), Tally()
        if self.holder:
            holder = table.play(self.holder, _GATE_GAMES, self.seconds, self.test)
        tally = table.play(opponent, _SCALE_GAMES, self.seconds)
        if opponent.gives_way_to(tally.score):  # luck here would stay in every later rating
            tally = table.play(opponent, _SCALE_GAMES, table.spent + self.seconds)
        elo = opponent.elo + tally.elo
        rating = Rating(
            step=table.step,
            elo=elo,
            elo_low=elo - math.hypot(tally.elo - tally.elo_low, opponent.margin),
            elo_high=elo + math.hypot(tally.elo_high - tally.elo, opponent.margin),
            opponent=opponent,
            score=tally.score,
            games=tally.games,
        )
        baseline = tally if opponent == BASELINE else baseline
        has_passed = self.holder is None or self.test.has_passed
        return Outcome(rating, baseline, first, holder, has_passed, table.spent)


@dataclass
class _Series:
    """With one opponent."""

    theirs: Mover
    overtime: float  # when no more of the games that it needs may begin
    pairs: list[Tally] = field(default_factory=list)


class _Table:
    """A trial's games. An opponent in two roles plays each opening only once."""

    def __init__(self, trial: Trial, is_cancelled: Callable[[], bool]) -> None:
        self._trial, self._is_cancelled = trial, is_cancelled
        self._series: dict[object, _Series] = {}
        self.step, self._ours = self._network(trial.model, PLAYOUTS)
        self.spent = 0.0

    def play(
        self, rival: Opponent, games: int, until: float = 0, test: Test | None = None
    ) -> Tally:
        """So many games, and more `until` that time is spent; but none once `test` is decided."""
        trial, series, tally = self._trial, self._series_with(rival), Tally()
        theirs, pairs = series.theirs, series.pairs
        overtime = self.spent + trial.gate_seconds if test else series.overtime
        for index in range(trial.games // 2):
            if index == len(pairs):
                limit = until if tally.games >= games else overtime
                if index and (self.spent >= limit or self._is_cancelled()):
                    break
                start, started = opening(index, trial.empty.kind), time.thread_time()
                pairs.append(play_both_colours(self._ours, theirs, start, _DRAWN_STONES))
                self.spent += time.thread_time() - started
            tally += pairs[index]
            if test:
                test.sprt.add_pair(pairs[index].points)
                if test.is_decided:
                    break
        return tally

    def _series_with(self, rival: Opponent) -> _Series:
        key = rival.spec, rival.step, rival.playouts
        if key not in self._series:
            self._series[key] = _Series(self._mover(rival), self.spent + self._trial.most_seconds)
        return self._series[key]

    def _mover(self, rival: Opponent) -> Mover:
        if rival.spec:
            return mover(make_player(rival.spec, seed=0))
        return self._network(self._trial.snapshots[rival.step], rival.playouts)[1]

    def _network(self, data: bytes, playouts: int) -> tuple[int, Mover]:
        model, empty = Model(data, Path("a snapshot")), self._trial.empty
        model.info = replace(model.info, size=empty.size)  # --init may come from another board
        return model.info.step, _bare_search(model, playouts, empty)
