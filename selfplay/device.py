"""Joins the shared evaluator to torch. The one module of this package that imports it."""

from collections.abc import Callable

import torch

from gomoku_zero.evaluation.evaluator import Evaluator
from models.shape import NetworkShape
from models.torch_evaluator import TorchEvaluator
from models.weight_files import unpack_network
from selfplay.settings import Job
from selfplay.shared_evaluator import SharedEvaluator
from selfplay.worker import Weights


def device_evaluator(
    job: Job, shape: NetworkShape, device: torch.device, say: Callable[[str], None]
) -> SharedEvaluator:
    evaluator: TorchEvaluator | None = None

    def load(weights: Weights) -> Evaluator:
        nonlocal evaluator
        network = unpack_network(shape, weights.tensors)
        if evaluator is None:
            evaluator = TorchEvaluator(network, device, job.size, job.settings.device_batch, say)
        else:
            evaluator.load(network)
        return evaluator

    return SharedEvaluator(load)
