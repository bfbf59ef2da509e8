"""`easy` with a network: it plays plausible moves, and has no plan."""

from dataclasses import replace

from gomoku_zero.evaluation.model import Model
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import Point
from gomoku_zero.players.network import NetPlayer
from gomoku_zero.players.player import Analysis, Candidate, Request
from gomoku_zero.search.mcts.tree import new_settings

_CHOICES = 6


class EasyPlayer(NetPlayer):
    """Picks any of the network's few favourites, among the moves that do not lose at once.

    So it makes five and answers a four or an open three, but never sees a double threat coming.
    """

    def __init__(self, model: Model, seed: int | None) -> None:
        super().__init__(model, ms=None, playouts=1, seed=seed)
        self._evaluate = model.evaluate
        self.settings = new_settings(fours_budget=0)

    def choose(self, request: Request) -> Analysis:
        analysis, game = super().choose(replace(request, on_progress=None)), request.game
        if analysis.proven or not game.board().stone_count:
            return analysis
        priors = analysis.priors
        favourites = sorted(priors, key=priors.__getitem__)[-_CHOICES:]
        move = self.random.choice(favourites)
        others = [each for each in reversed(favourites) if each != move]
        top = [self._valued(game, each) for each in [move, *others][: max(1, request.top)]]
        value = top[0].value
        return replace(
            analysis, move=move, value=value, score=value, line=[move], top=top, visits={move: 1}
        )

    def _valued(self, game: Game, move: Point) -> Candidate:
        """The search valued the network's favourite, which is seldom the move that is played."""
        after = game.copy()
        after.play(move)
        is_full = after.result is not None  # a five would have been proven
        return Candidate(move, 0.0 if is_full else -float(self._evaluate([after])[1][0]), [move])
