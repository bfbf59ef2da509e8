"""What the rest of the project knows of a network. Each kind is defined in its own folder."""

import copy
from collections.abc import Mapping
from typing import ClassVar, Self

import torch
from torch import Tensor, nn

from gomoku_zero.evaluation.evaluator import Arrays, Evaluation
from gomoku_zero.evaluation.onnx_evaluator import DRAW, INNER_OUTPUTS, UNCERTAINTY
from gomoku_zero.evaluation.planes import PlaneBatch
from gomoku_zero.game.rules import Rule
from models.shape import NetworkShape
from models.team import Team

# By name. Playing needs "policy", the logits [N, size * size], and "value" [N], before its tanh.
# It also uses "value_uncertainty" [N], and "draw_chance" [N] before its sigmoid: see `Evaluation`.
# Any others are for `training/learning/losses.py` alone.
Heads = dict[str, Tensor]

_JITTER = 0.03


def for_playing(heads: Heads) -> Heads:
    """Those that playing uses, as it takes them, in the order of an `Evaluation`."""
    played = {"policy": heads["policy"], "value": heads["value"].tanh()}
    played |= {UNCERTAINTY: heads[UNCERTAINTY]} if UNCERTAINTY in heads else {}
    return played | ({DRAW: heads[DRAW].sigmoid()} if DRAW in heads else {})


class Network(nn.Module):
    """`forward` maps planes [N, 4, size, size] to `Heads`, for any size and on any device."""

    weight_prefix: ClassVar[str] = ""  # of its weights' names in a model file
    eight_bit_layers: ClassVar[tuple[str, ...]] = ()  # the modules that int8 may round
    memory_format: ClassVar[torch.memory_format] = torch.channels_last  # of its kernels
    cpu_learns_in_half: ClassVar[bool] = True  # that is, in bfloat16, where that is faster

    def __init__(self, shape: NetworkShape) -> None:
        super().__init__()
        self.shape = shape

    def mixing_weights(self) -> list[nn.Parameter]:
        """Those of the hidden layers that mix channels, which Muon trains."""
        return []

    def relu_biases(self) -> list[Tensor]:
        """Those of layers that a relu follows. The learner raises that of a unit that is dead."""
        return []

    def rule_buffers(self, rule: Rule) -> dict[str, Tensor]:
        """What it is told of a rule, and need not learn, by the names in its `state_dict`."""
        return {}

    def own_loss(
        self, heads: Heads, planes: Tensor, policies: Tensor, values: Tensor, standard: Tensor
    ) -> Tensor | None:
        """What to minimise in place of the `standard` loss, if anything."""
        return None

    def for_inference(self) -> Self:
        """A copy that gives the answers of evaluation mode, and cannot learn."""
        return copy.deepcopy(self).eval().requires_grad_(False)

    def accelerated(self, team: Team) -> Self | None:
        """A copy that learns faster on a CPU, in float32. `models.accelerators` checks it."""
        return None

    def deepen(self, trained_blocks: int) -> None:
        """Set the blocks beyond the trained ones so that they change the answers little."""
        raise NotImplementedError

    def arrays(self) -> Arrays:
        """The weights of `for_inference()`, for a graph or a worker."""
        tensors = self.for_inference().cpu().state_dict()
        return {self.weight_prefix + name: each.numpy() for name, each in tensors.items()}

    @torch.no_grad()
    def evaluate(self, planes: PlaneBatch) -> Evaluation:
        """The definition as an evaluator on the CPU, which every faster form is checked against."""
        heads = for_playing(self(torch.from_numpy(planes).float()))
        arrays = {name: head.numpy() for name, head in heads.items()}
        return Evaluation.of(arrays["policy"], arrays["value"], *map(arrays.get, INNER_OUTPUTS))

    def with_layers_replaced(self, others: Mapping[type, type[nn.Module]], team: Team) -> Self:
        """A copy in which each layer of these classes has the other's code, and its own weights."""
        network = copy.deepcopy(self)
        for layer in network.modules():
            if type(layer) in others:
                layer.__class__, vars(layer)["team"] = others[type(layer)], team
        return network

    @torch.no_grad()
    def jittered(self, seed: int = 0) -> Self:
        """A copy for checks, with no weights that are zero or equal, which would hide faults.

        Its layers start afresh: noise can send a trained network's numbers into the thousands.
        """
        network, dice = copy.deepcopy(self).cpu(), torch.Generator().manual_seed(seed)
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            for layer in network.modules():
                if isinstance(layer, nn.Linear | nn.Conv2d):
                    layer.reset_parameters()
        for weights in network.state_dict(keep_vars=True).values():
            if weights.is_floating_point():
                noise = torch.randn(weights.shape, generator=dice)
                is_learned = isinstance(weights, nn.Parameter)  # the others may be variances
                weights.add_(noise if is_learned else noise.abs(), alpha=_JITTER)
        return network
