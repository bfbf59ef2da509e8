"""How many steps the solver needs for the wins in real games. Steps repeat on any machine.

    python benchmarks/solver_steps.py FOLDER...

It takes the winner's position 10, 14, 18 and 22 plies before the last move of each decided game.
"""

import math
import sys
from collections.abc import Iterator

from gomoku_zero import Game, load_games
from gomoku_zero.search.solver import Budget, Status
from gomoku_zero.search.solver.prove import Prover

PLIES_BEFORE_THE_END = 10, 14, 18, 22
LIMITS = 1_000, 5_000, 15_000, 50_000
FEWEST_STONES = 6
STEPS_AT_ONCE = 250


def positions(folder: str) -> Iterator[Game]:
    for record in load_games(folder):
        game = record.game
        if record.result in ("black", "white"):
            last = len(game.moves) - (game.to_move != record.result)
            for stones in (last - plies for plies in PLIES_BEFORE_THE_END):
                if stones >= FEWEST_STONES:
                    yield Game.from_moves(game.moves[:stones], game.size, game.rule)


def steps_to_prove(game: Game) -> float:
    budget = Budget(max(LIMITS))
    prover, status = Prover(game, game.to_move, False, budget), Status.UNKNOWN
    while status is Status.UNKNOWN and not budget.is_spent():
        status = prover.run(STEPS_AT_ONCE)
    return budget.spent if status is Status.WIN else math.inf


if __name__ == "__main__":
    needed = [steps_to_prove(game) for folder in sys.argv[1:] for game in positions(folder)]
    for limit in LIMITS:
        print(f"Within {limit:,} steps: {sum(n <= limit for n in needed)} of {len(needed)}")
