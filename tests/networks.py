"""Small networks, and samples for them to learn from."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

from gomoku_zero.evaluation.model import ModelInfo
from gomoku_zero.evaluation.pattern_evaluator import PatternEvaluator
from gomoku_zero.game.rules import Rule
from gomoku_zero.search.mcts.root import seed_exploration
from models.export import export_graph
from models.kinds import new_network
from models.shape import NetworkShape
from selfplay.lockstep import Lockstep
from selfplay.settings import Job, SelfPlaySettings

SMALL = NetworkShape(blocks=1, channels=16)
STAR = NetworkShape(kind="star", blocks=2, channels=16)
KINDS = [pytest.param(SMALL, id="residual"), pytest.param(STAR, id="star")]
TRAINED = Path(__file__).parent / "training" / "fixtures" / "trained-star-v1.safetensors"
torch.set_num_threads(1)


def small_network(seed=0, shape=SMALL):
    """Untrained, but with statistics in its normalisations, so that folding them matters."""
    torch.manual_seed(seed)
    network = new_network(shape)
    if shape.kind == "star":
        torch.nn.init.normal_(network.colour)  # it starts at zero, which would hide mistakes
        network.value_hidden.gain.uniform_(0.7, 1.3)
        network.draw.bias.data.zero_()
        network.uncertainty.bias.data.fill_(0.1)
        network.widest_gate.fill_(0.8)  # so that some reach it
        network.embedding.weight.data *= 3  # and this starts small
    else:
        for _ in range(20):
            network(torch.rand(4, 4, 7, 7).round())
    return network.eval()


@cache
def graph_of(shape):
    return export_graph(new_network(shape), 9)


def model_bytes(network, rule="freestyle", size=15, step=0):
    info = ModelInfo(Rule(rule), size, parameters=1, step=step)
    return graph_of(network.shape).filled(network.arrays(), info)


def job(size=9, rule="freestyle", seed=0, **settings):
    return Job(size, Rule(rule), SelfPlaySettings(**settings), seed)


@cache
def pattern_samples(games=20, size=9, rule="freestyle", **settings):
    """The samples of at least so many self-play games on the pattern evaluator."""
    seed_exploration(1)
    lockstep = Lockstep(job(size, rule, **settings), batch_size=16, playouts=16)
    evaluator, parts = PatternEvaluator(size, Rule(rule)), []
    while games > 0:
        lockstep.deliver(evaluator(lockstep.collect()))
        samples, logs = lockstep.take_finished()
        parts, games = parts + samples, games - sum(map(len, logs))
    return np.concatenate(parts, dtype=parts[0].dtype)
