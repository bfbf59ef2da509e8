"""What one learning step would cost a card: the bytes that it moves, and the operations launched.

Both can be counted on a CPU. The step is the learner's own, from the batch's arrival to the
averaged weights, in bfloat16, on positions of the shipped model's self-play. Every operation that
torch dispatches counts, and moves each of its inputs and outputs once; a view launches nothing.

python benchmarks/card_step.py --json
"""

import argparse
import json
from collections import Counter
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from gomoku_zero import load_model
from gomoku_zero.evaluation.onnx_evaluator import arrays_in
from models.kinds import new_network
from selfplay.samples import unpack_as_played
from selfplay.workers.cpu import CpuWorker
from selfplay.workers.worker import Weights
from training.config import PRESETS, validated
from training.learning.learner import Learner

PLAYOUTS = 16
SPACING = 8  # between the positions that are taken, so that they come from many games


class Count(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls, self.bytes = Counter(), Counter()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        tensors = [each for each in tree_leaves((args, kwargs, result)) if torch.is_tensor(each)]
        if not operation.is_view:
            self.calls[str(operation)] += 1
            self.bytes[str(operation)] += sum(each.nbytes for each in tensors)
        return result


def real_batch(config):
    """From the later half of the games, as the first to end are the short ones."""
    job, count = config.job(0), config.learner.batch_size
    job = replace(job, settings=job.settings.model_copy(update={"playouts": PLAYOUTS}))
    worker = CpuWorker(job, batches=100)
    samples = worker.play(Weights(0, arrays_in(load_model().data))).samples
    while len(samples) < 2 * SPACING * count:
        samples = np.concatenate([samples, worker.play(None).samples], dtype=samples.dtype)
    return unpack_as_played(samples[::-SPACING][:count].copy(), config.size)


def count_step(config, examples):
    with (  # as on a card: no compiled layers, and half precision
        patch("training.learning.learner.fastest_learner", lambda network, *_: network),
        patch("training.learning.learner.learning_dtype", lambda *_: torch.bfloat16),
    ):
        network = new_network(config.network)
        learner = Learner(network, config.size, config.learner, torch.device("cpu"), print)
    learner.step(examples, 0.1)  # the first sets the optimiser up
    with Count() as count:
        learner.step(examples, 0.1)
    return count


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--preset", default="gpu", choices=PRESETS)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    config = validated(PRESETS[options.preset], options.preset)
    count, positions = count_step(config, real_batch(config)), config.learner.batch_size
    megabytes, operations = count.bytes.total() / positions / 1e6, count.calls.total()
    if options.json:
        return print(json.dumps({"mb_per_position": round(megabytes, 2), "operations": operations}))
    for name, moved in count.bytes.most_common(12):
        print(f"{name:<42}{moved / positions / 1e6:6.2f} MB{count.calls[name]:6} times")
    print(f"In all: {megabytes:.1f} MB a position, and {operations:,} operations.")


if __name__ == "__main__":
    main()
