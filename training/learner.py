"""Gradient steps on the network, and the running average of it that plays."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from models.devices import GRAPH_RECORDING, is_out_of_memory, learning_dtype, release_cached_memory
from models.network import Network
from models.weight_files import Tensors, all_finite, cpu_copy, tensor_group
from selfplay.samples import Examples
from training.config import LearnerSettings
from training.optimiser import Optimiser

_SMALLEST_BATCH = 8
_MAX_SETBACKS_IN_A_ROW = 6


class LearningError(RuntimeError):
    """Learning cannot go on."""


@dataclass(frozen=True)
class Losses:
    policy: float  # cross-entropy with the search's policy
    value: float  # mean squared error


class Learner:
    def __init__(
        self,
        network: Network,
        settings: LearnerSettings,
        device: torch.device,
        say: Callable[[str], None],
    ) -> None:
        self._settings, self._device, self._say = settings, device, say
        self.network = network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self._average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self._optimiser = Optimiser(self.network, settings.weight_decay)
        is_compiled = device.type == "cpu" and network.shape.kind == "star"  # in float32 alone
        self.dtype = torch.float32 if is_compiled else learning_dtype(device)
        self._scaler = torch.amp.GradScaler("cuda", enabled=self.dtype is torch.float16)
        self.batch_size = settings.batch_size
        self.steps = 0
        self._loss_sums, self._loss_count = torch.zeros(2, device=device), 0
        self._caution, self._setbacks = 1.0, 0
        self._last_good: tuple[Tensors, int] | None = None

    def step(self, examples: Examples, rate_share: float) -> bool:
        """Learn from one batch. False if it did not fit the device: the next must be smaller."""
        with GRAPH_RECORDING:
            return self._step(examples, rate_share)

    def _step(self, examples: Examples, rate_share: float) -> bool:
        try:
            self._descend(examples, rate_share * self._caution * self._settings.learning_rate)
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

    def losses(self, examples: Examples) -> tuple[Tensor, Tensor, Tensor]:
        """The policy loss, the value loss that is minimised, and the value's squared error."""
        planes, policies, values = (torch.from_numpy(part).to(self._device) for part in examples)
        planes = planes.to(torch.float32, memory_format=torch.channels_last)
        if self.dtype is torch.float32:
            logits, value = self.network(planes)
        else:
            with torch.autocast(self._device.type, self.dtype):
                logits, value = self.network(planes)
        logits, value = logits.float(), value.float()
        # tanh(v) = 2 sigmoid(2v) - 1, and cross-entropy still pulls where tanh has gone flat.
        value_loss = functional.binary_cross_entropy_with_logits(2 * value, (values + 1) / 2)
        squared_error = functional.mse_loss(value.detach().tanh(), values)
        return functional.cross_entropy(logits, policies), value_loss, squared_error

    def settle(self) -> tuple[Tensors, Losses | None]:
        """The state to save, and the mean losses since the last call.

        If anything has turned non-finite since then, the learner first goes back to where it was.
        Checking here, and not at every step, spares a GPU from waiting for the answer.
        """
        with GRAPH_RECORDING:
            return self._settle()

    def _settle(self) -> tuple[Tensors, Losses | None]:
        state, count = self._state(), self._loss_count
        policy, value = (self._loss_sums / max(1, count)).tolist()
        self._loss_sums, self._loss_count = torch.zeros(2, device=self._device), 0
        if all_finite(state) and math.isfinite(policy + value):
            self._last_good, self._setbacks = (state, self.steps), 0
            return state, Losses(policy, value) if count else None
        self._setbacks += 1
        if self._last_good is None or self._setbacks >= _MAX_SETBACKS_IN_A_ROW:
            raise LearningError("the loss is not finite, again and again; lower learning_rate")
        self._caution /= 2
        self._say("The loss was not finite. Back to the last good weights, at half the rate.")
        self.restore(*self._last_good)
        return self._last_good[0], None

    def restore(self, state: Tensors, steps: int) -> None:
        self.network.load_state_dict(tensor_group(state, "network"))
        self._average.load_state_dict(tensor_group(state, "average"))
        self._optimiser.restore(tensor_group(state, "optimiser"))
        self.steps, self._last_good = steps, (state, steps)

    def _descend(self, examples: Examples, rate: float) -> None:
        self.network.zero_grad()
        policy_loss, value_loss, squared_error = self.losses(examples)
        loss = policy_loss + self._settings.value_weight * value_loss
        torch.autograd.backward(self._scaler.scale(loss))
        self._optimiser.step(rate, self._scaler)
        self.steps += 1
        self._update_average()
        self._loss_sums += torch.stack([policy_loss.detach(), squared_error])
        self._loss_count += 1

    def _update_average(self) -> None:
        # Early on the weights change fast, so the average looks back less far.
        weight = 1 / min(self._settings.average_steps, 1 + self.steps / 10)
        latest = self.network.state_dict()
        for name, tensor in self._average.state_dict().items():
            if tensor.is_floating_point():
                tensor.lerp_(latest[name], weight)

    def _state(self) -> Tensors:
        groups = {
            "network": self.network.state_dict(),
            "average": self._average.state_dict(),
            "optimiser": self._optimiser.state(),
        }
        return cpu_copy({f"{g}/{k}": v for g, group in groups.items() for k, v in group.items()})
