"""Which constants choose better moves, at times too long to tune by matches? See docs/methods.md.

python benchmarks/search_constants.py MS MINUTES KEY=ONE,OTHER...
python benchmarks/search_constants.py 1000 30 ms=700,1400 c_puct=0.45,1.1 temperature=1,1.5

Two `net` players search each position. Each key is drawn for one, and the other gets the opposite.
If they choose different moves, the default player plays on from each, with half of MS a move.
"""

import random
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from time import monotonic

import numpy as np

from gomoku_zero import Game, make_player
from gomoku_zero.arena.openings import built_in_openings
from gomoku_zero.game.notation import Point
from gomoku_zero.processes import usable_cores

Factors = dict[str, list[str]]
QUICK_PLAYOUTS, MOST_STONES, UNDECIDED, SAMPLED = 200, 60, 0.8, 0.2
PLIES_ON = 4


def positions(dice: random.Random) -> Iterator[Game]:
    """Some of the undecided positions of quick games, where there is a choice of moves."""
    player = make_player(f"net:playouts={QUICK_PLAYOUTS}")
    for game in built_in_openings(15, "freestyle", dice.getrandbits(32)):
        while len(game.moves) < MOST_STONES:
            analysis = player.analyse(game)
            if analysis.proven or abs(analysis.value) > UNDECIDED:
                break
            if len(analysis.priors) > 1 and dice.random() < SAMPLED:
                yield game.copy()
            game.play(analysis.move)


def worth(position: Game, move: Point, ms: float) -> float:
    """The value for the side that makes `move`, some plies later."""
    game, judge, value = position.copy(), make_player(f"net:ms={ms / 2}"), 1.0
    for ply in range(PLIES_ON):
        game.play(move)
        if game.result is not None:
            break
        analysis = judge.analyse(game)
        move, value = analysis.move, analysis.value if ply % 2 else -analysis.value
    return value


def trials(factors: Factors, ms: float, seconds: float, seed: int) -> list[list[float]]:
    """For each position and key: what its second value gained over its first."""
    dice, end, rows = random.Random(seed), monotonic() + seconds, []
    for game in positions(dice):
        if monotonic() > end:
            break
        drawn, moves = {key: dice.randrange(2) for key in factors}, []
        for side in range(2):
            keys = {"ms": ms} | {key: factors[key][drawn[key] ^ side] for key in factors}
            spec = "net:" + ",".join(f"{key}={value}" for key, value in keys.items())
            moves.append(make_player(spec).analyse(game).move)
        lead = worth(game, moves[0], ms) - worth(game, moves[1], ms) if moves[0] != moves[1] else 0
        rows.append([lead if drawn[key] else -lead for key in factors])
    return rows


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    ms, minutes, *pairs = sys.argv[1:]
    factors = {key: values.split(",") for key, values in (pair.split("=") for pair in pairs)}
    cores = usable_cores()
    seeds = [random.getrandbits(32) for _ in range(cores)]
    with ProcessPoolExecutor(cores) as pool:
        shares = pool.map(partial(trials, factors, float(ms), 60 * float(minutes)), seeds)
        gains = 1000 * np.array([row for share in shares for row in share])
    print(f"{len(gains)} positions; the values differed in {np.count_nonzero(gains[:, 0])}.")
    print("Thousandths of value gained by a move, with 95% intervals:")
    for (key, (one, other)), column in zip(factors.items(), gains.T, strict=True):
        margin = 1.96 * column.std() / np.sqrt(len(column))
        print(f"{key}: {other} over {one}: {column.mean():+.1f} +/- {margin:.1f}")


if __name__ == "__main__":
    main()
