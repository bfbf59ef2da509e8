"""`easy` with a network: it plays plausible moves, and has no plan."""

from dataclasses import replace

from gomoku_zero.evaluation.model import Model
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
        self.settings = new_settings(fours_budget=0)

    def choose(self, request: Request) -> Analysis:
        analysis, game = super().choose(request), request.game
        if analysis.proven or not game.board().stone_count:
            return analysis
        priors = analysis.priors
        move = self.random.choice(sorted(priors, key=priors.__getitem__)[-_CHOICES:])
        others = [each for each in analysis.top if each.move != move]
        top = [Candidate(move, analysis.value, [move]), *others]
        return replace(analysis, move=move, line=[move], top=top)
