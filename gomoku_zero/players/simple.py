"""Players that do not search."""

import random

from gomoku_zero.players.options import Options
from gomoku_zero.players.player import Analysis, Player, Request


class RandomPlayer(Player):
    def __init__(self, seed: int | None) -> None:
        self._random = random.Random(seed)

    def choose(self, request: Request) -> Analysis:
        return Analysis(self._random.choice(request.game.legal_moves()))


def random_player(options: Options) -> Player:
    return RandomPlayer(options.seed)
