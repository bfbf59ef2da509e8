"""Model files in bare ONNX Runtime, beside our compiled evaluator. See docs/benchmarks.md.

python benchmarks/onnx_speed.py MODEL.onnx [OTHER.onnx ...]
"""

import sys
import time
from itertools import islice, product

import numpy as np
import onnxruntime

from gomoku_zero import encode, load_model, make_player
from gomoku_zero.arena.openings import built_in_openings
from gomoku_zero.game.rules import Rule

POSITIONS, ROUNDS = 64, 7
BATCH_SIZES = (1, 2, 4, 8, 16, 32, 64)
STONES = (16, 24, 32, 40)


def middle_games():
    player = make_player("alphabeta:depth=3", seed=0)
    for game in built_in_openings(15, Rule.FREESTYLE):
        while game.result is None and len(game.moves) <= STONES[-1]:
            if len(game.moves) in STONES:
                yield encode(game)
            game.play(player.analyse(game).move)


def bare(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return lambda planes: session.run(["policy", "value"], {"planes": planes})


def rate(evaluate, planes, batch_size):
    started = time.perf_counter()
    for first in range(0, len(planes), batch_size):
        evaluate(planes[first : first + batch_size])
    return len(planes) / (time.perf_counter() - started)


def main(paths):
    planes = np.stack(list(islice(middle_games(), POSITIONS)))
    ours = load_model(paths[0]).fastest_evaluator(15)
    forms = {path: bare(path) for path in paths}
    forms["the first in our own player"] = lambda planes: ours(planes.astype(np.int8))[:2]
    rates = {key: [] for key in product(BATCH_SIZES, forms)}
    for _ in range(ROUNDS):  # in turn, so that a change in the machine's speed touches all alike
        for batch_size, name in rates:
            rates[batch_size, name].append(rate(forms[name], planes, batch_size))
    expected, baseline = forms[paths[0]](planes), None
    for name, evaluate in forms.items():
        best, batch_size = max((np.median(rates[size, name]), size) for size in BATCH_SIZES)
        error = max(np.abs(a - b).max() for a, b in zip(evaluate(planes), expected, strict=True))
        baseline = baseline or best
        print(
            f"{name}: {best:,.0f} positions a second in batches of {batch_size}, "
            f"{best / baseline:.2f} times the first, and within {error:.0e} of its answers"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or [str(load_model().path)])
