"""Making a stock of even openings: `python -m gomoku_zero.arena.tuning.stock FILE [MODEL]`.

They are for the rule and size of the model that judges them, by default the shipped freestyle one.
The shipped stock came from here. Ratings depend on it, so it is not made again for a new model.
"""

import random
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from gomoku_zero.arena.openings import distinct_openings
from gomoku_zero.evaluation.model import Model, load_model
from gomoku_zero.files import write_whole
from gomoku_zero.game.game import Game
from gomoku_zero.game.notation import format_moves
from gomoku_zero.players.network import NetPlayer

_COUNT = 500
_LARGEST_VALUES = {1: 0.2, 64: 0.12, 600: 0.08}  # by playouts; the cheap searches sift first


def even_openings(model: Model) -> Iterator[Game]:
    """Random openings in which a search on `model` sees neither side ahead."""
    judges = {
        NetPlayer(model, ms=None, playouts=playouts, seed=0): limit
        for playouts, limit in _LARGEST_VALUES.items()
    }

    def is_even(game: Game) -> bool:
        return all(abs(judge.analyse(game).value) <= limit for judge, limit in judges.items())

    return distinct_openings(Game(model.info.size, model.info.rule), is_even, random.Random(0))


if __name__ == "__main__":
    games = islice(even_openings(load_model(*sys.argv[2:3])), _COUNT)
    lines = [format_moves(game.moves, game.size, "") + "\n" for game in games]
    write_whole(Path(sys.argv[1]), "".join(lines))
