"""Gradient steps on the network, and the running average of it that plays."""

import copy
import math
from collections.abc import Callable
from contextlib import nullcontext
from typing import Self

import torch
from torch import Tensor

from gomoku_zero.processes import usable_cores
from models.accelerators import fastest_learner
from models.kinds import new_network
from models.network import Network
from models.team import Team, threads_for
from models.weight_files import Tensors, all_finite, build_network, cpu_copy, tensor_group
from selfplay.device.memory import GRAPH_RECORDING, is_out_of_memory, release_cached_memory
from selfplay.samples import Examples
from training.config import Config, LearnerSettings
from training.learning.losses import Figures, loss_of
from training.learning.optimiser import Optimiser
from training.learning.precision import learning_dtype

_SMALLEST_BATCH = 8
_AVERAGED_SHARE = 0.1  # of the steps so far, at most: early on the weights change fast
_MAX_ROLLBACKS_IN_A_ROW = 6


class LearningError(RuntimeError):
    """Learning cannot go on."""


class Learner:
    def __init__(
        self,
        network: Network,
        size: int,
        settings: LearnerSettings,
        device: torch.device,
        say: Callable[[str], None],
        float32: bool = False,
    ) -> None:
        self._settings, self._device, self._say, self.team = settings, device, say, Team()
        definition = network.to(device, memory_format=network.memory_format)  # type: ignore[call-overload]
        self._average = copy.deepcopy(definition).eval().requires_grad_(False)
        network = (
            fastest_learner(definition, size, self.team) if device.type == "cpu" else definition
        )
        self.network, self.is_compiled = network.train(), network is not definition
        self._averaged = [
            [tensor for tensor in each.state_dict().values() if tensor.is_floating_point()]
            for each in (self._average, network)
        ]
        self._optimiser = Optimiser(network, settings.weight_decay)
        self.dtype = torch.float32 if float32 else learning_dtype(device, network)
        self._scaler = torch.amp.GradScaler("cuda", enabled=self.dtype is torch.float16)
        self.batch_size = settings.batch_size
        self.steps, self._cores = 0, usable_cores()
        self._figures: list[Figures] = []  # of each step since the last snapshot
        self._rate_scale, self._rollbacks = 1.0, 0
        self._last_good: tuple[Tensors, int] | None = None

    @classmethod
    def of_run(cls, config: Config, device: torch.device, say: Callable[[str], None]) -> Self:
        """With the first weights of the run's seed."""
        torch.manual_seed(config.seed)
        network = new_network(config.network)
        network.load_state_dict(network.rule_buffers(config.rule), strict=False)
        return cls(network, config.size, config.learner, device, say, config.deterministic)

    @property
    def state(self) -> Tensors:
        """As of the last `snapshot`."""
        assert self._last_good is not None
        return self._last_good[0]

    def playing_network(self) -> Network:
        """The averaged weights of the last `snapshot`, on the CPU."""
        return build_network(self.network.shape, tensor_group(self.state, "average"))

    def use_cores(self, idle: int) -> None:
        """Those that self-play leaves idle."""
        if self.is_compiled:
            self.team.threads = threads_for(idle, self._cores)
        elif self._device.type == "cpu":
            torch.set_num_threads(max(1, idle))

    def wait(self) -> None:
        """Until the device has taken the steps that it was given."""
        next(self._average.parameters()).cpu()

    def step(self, examples: Examples, rate_share: float) -> bool:
        """Learn from one batch. False if it did not fit the device: the next must be smaller."""
        with GRAPH_RECORDING:
            return self._step(examples, rate_share)

    def _step(self, examples: Examples, rate_share: float) -> bool:
        peak = self._settings.learning_rate * self._rate_scale
        try:
            self._descend(examples, rate_share * peak)
        except RuntimeError as error:
            if not is_out_of_memory(error):
                raise
        else:
            return True
        release_cached_memory(self._device)
        self._scaler = torch.amp.GradScaler("cuda", enabled=self.dtype is torch.float16)
        if self.batch_size <= _SMALLEST_BATCH:
            raise LearningError("the device is out of memory; close other programs that use it")
        self.batch_size //= 2
        self._say(f"Out of device memory: learning goes on in batches of {self.batch_size}.")
        return False

    def loss(self, examples: Examples) -> tuple[Tensor, Figures]:
        planes, policies, values, draws = (torch.from_numpy(n).to(self._device) for n in examples)
        planes = planes.to(torch.float32, memory_format=self.network.memory_format)
        is_mixed = self.dtype is not torch.float32
        with torch.autocast(self._device.type, self.dtype) if is_mixed else nullcontext():
            heads = {name: head.float() for name, head in self.network(planes).items()}
        loss, figures = loss_of(heads, planes, policies, values, draws, self._settings)
        own = self.network.own_loss(heads, planes, policies, values, loss)
        return (loss, figures) if own is None else (own, figures | {"own_loss": own})

    def snapshot(self) -> tuple[Tensors, dict[str, float]]:
        """The state to save, and the mean of each figure since the last call, if there was a step.

        If anything has turned non-finite since then, the learner first goes back to where it was.
        Checking here, and not at every step, spares a GPU from waiting for the answer.
        """
        with GRAPH_RECORDING:
            return self._snapshot()

    def _snapshot(self) -> tuple[Tensors, dict[str, float]]:
        state, steps, self._figures = self._state(), self._figures, []
        names = steps[0] if steps else {}
        means = {name: float(torch.stack([each[name] for each in steps]).mean()) for name in names}
        if all_finite(state) and math.isfinite(sum(means.values())):
            self._last_good, self._rollbacks = (state, self.steps), 0
            return state, means
        self._rollbacks += 1
        if self._last_good is None or self._rollbacks >= _MAX_ROLLBACKS_IN_A_ROW:
            raise LearningError("the loss is not finite, again and again; lower learning_rate")
        self._rate_scale /= 2
        self._say("The loss was not finite. Back to the last good weights, at half the rate.")
        self.restore(*self._last_good)
        return self._last_good[0], {}

    def restore(self, state: Tensors, steps: int) -> None:
        self.network.load_state_dict(tensor_group(state, "network"))
        self._average.load_state_dict(tensor_group(state, "average"))
        self._optimiser.restore(tensor_group(state, "optimiser"))
        self.steps, self._last_good = steps, (state, steps)

    def _descend(self, examples: Examples, rate: float) -> None:
        self._optimiser.forget_gradients()
        loss, figures = self.loss(examples)
        torch.autograd.backward(self._scaler.scale(loss))
        self._optimiser.step(rate, self._scaler)
        self.steps += 1
        self._update_average()
        self._figures.append({name: figure.detach() for name, figure in figures.items()})

    def _update_average(self) -> None:
        weight = 1 / min(self._settings.average_steps, 1 + self.steps * _AVERAGED_SHARE)
        torch._foreach_lerp_(self._averaged[0], self._averaged[1], weight)

    def _state(self) -> Tensors:
        groups = {
            "network": self.network.state_dict(),
            "average": self._average.state_dict(),
            "optimiser": self._optimiser.state(),
        }
        return cpu_copy({f"{g}/{k}": v for g, group in groups.items() for k, v in group.items()})
