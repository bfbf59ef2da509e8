"""The network as an evaluator on a torch device. One thread calls it, with large batches.

Positions cross to the device as int8 and answers come back in half precision, in blocks of one
fixed shape. On CUDA that lets the whole forward pass be recorded once as a graph, and then
launched with a single call.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

import numpy as np
import torch

from gomoku_zero.evaluation.evaluator import Arrays, Evaluation, Evaluator
from gomoku_zero.evaluation.onnx_evaluator import INNER_OUTPUTS
from gomoku_zero.evaluation.planes import PLANE_COUNT, PlaneBatch
from models.kinds import new_network
from models.network import Network, for_playing
from models.shape import NetworkShape
from selfplay.device.memory import GRAPH_RECORDING, is_out_of_memory, release_cached_memory
from selfplay.device.shared import SharedEvaluator
from selfplay.settings import Job
from selfplay.workers.worker import Weights

_SMALLEST_BLOCK = 8
_WARM_UP_PASSES = 3  # cuDNN must choose its algorithms before a graph is recorded


def inference_dtype(device: torch.device) -> torch.dtype:
    return torch.float32 if device.type == "cpu" else torch.float16


class Block:
    """A forward pass between buffers of a fixed shape: `planes` in, `answers` out."""

    def __init__(self, network: Network, device: torch.device, rows: int, size: int) -> None:
        self._network, self._dtype = network, next(network.parameters()).dtype
        pinned = device.type == "cuda"
        shape = (rows, PLANE_COUNT, size, size)
        self.planes = torch.zeros(shape, dtype=torch.int8, pin_memory=pinned)
        # Each row: the logits, the value, its uncertainty, and the chance of a draw.
        self.answers = torch.zeros((rows, size * size + 3), dtype=self._dtype, pin_memory=pinned)
        self._device_planes = torch.zeros_like(self.planes, device=device)

    def forward(self) -> torch.Tensor:
        planes = self._device_planes.to(self._dtype, memory_format=torch.channels_last)
        heads = for_playing(self._network(planes))
        more = [heads.get(name, torch.zeros_like(heads["value"])) for name in INNER_OUTPUTS]
        return torch.column_stack([heads["policy"], heads["value"], *more])

    def run(self) -> None:
        self._device_planes.copy_(self.planes)
        self.answers.copy_(self.forward())


class _CudaBlock(Block):
    """Make and run it with the evaluator's stream current."""

    def __init__(self, network: Network, device: torch.device, rows: int, size: int) -> None:
        super().__init__(network, device, rows, size)
        for _ in range(_WARM_UP_PASSES):
            self.forward()
        self._graph = torch.cuda.CUDAGraph()
        stream = torch.cuda.current_stream()
        with GRAPH_RECORDING, torch.cuda.graph(self._graph, stream=stream):
            self._device_answers = self.forward()
        self._done = torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]

    def run(self) -> None:
        self._device_planes.copy_(self.planes, non_blocking=True)
        self._graph.replay()
        self.answers.copy_(self._device_answers, non_blocking=True)
        self._done.record()
        self._done.synchronize()  # sleeps, leaving the core and the GIL to the search


class TorchEvaluator:
    def __init__(
        self,
        network: Network,
        device: torch.device,
        size: int,
        batch_size: int,
        say: Callable[[str], None],
    ) -> None:
        self._device, self._size, self._say = device, size, say
        self.block_rows = batch_size
        # A stream of its own lets evaluation overlap the learner's work.
        self._stream = torch.cuda.Stream() if device.type == "cuda" else None  # type: ignore[no-untyped-call]
        with self._on_stream():
            self._network: Network = network.for_inference().to(  # type: ignore[call-overload]
                device, inference_dtype(device), memory_format=network.memory_format
            )
        self._block: Block | None = None
        self._arrays = network.arrays()

    def load(self, arrays: Arrays) -> None:
        """Take new weights in place, where a recorded graph will find them."""
        self._arrays, prefix = arrays, self._network.weight_prefix
        tensors = {name.removeprefix(prefix): torch.tensor(arrays[name]) for name in arrays}
        with self._on_stream():
            self._network.load_state_dict(tensors)

    def new_block(self) -> Block:
        kind = _CudaBlock if self._device.type == "cuda" else Block
        return kind(self._network, self._device, self.block_rows, self._size)

    def __call__(self, planes: PlaneBatch) -> Evaluation:
        while True:
            try:
                with self._on_stream(), torch.no_grad():
                    answers = self._evaluate(planes)
                    is_half = next(self._network.parameters()).dtype is not torch.float32
                    if not is_half or np.isfinite(sum(each.sum() for each in answers)):
                        return answers
                    self._use_float32()
                    continue
            except RuntimeError as error:
                if not is_out_of_memory(error) or self.block_rows <= _SMALLEST_BLOCK:
                    raise
            self._block = None
            release_cached_memory(self._device)
            self.block_rows //= 2
            self._say(f"Out of device memory: self-play goes on in batches of {self.block_rows}.")

    def _use_float32(self) -> None:
        self._say("Half precision overflowed: self-play goes on in float32, about half as fast.")
        self._network, self._block = self._network.float(), None
        self.load(self._arrays)  # a weight itself may have overflowed

    def _evaluate(self, planes: PlaneBatch) -> Evaluation:
        block = self._block = self._block or self.new_block()
        logits = np.empty((len(planes), self._size**2), np.float32)
        values = np.empty((3, len(planes)), np.float32)
        for first in range(0, len(planes), self.block_rows):
            part = slice(first, first + self.block_rows)
            count = len(logits[part])
            block.planes.numpy()[:count] = planes[part]  # rows beyond keep their old positions
            block.run()
            answers = block.answers[:count].float().numpy()
            logits[part], values[:, part] = answers[:, :-3], answers[:, -3:].T
        return Evaluation(logits, *values)

    def _on_stream(self) -> AbstractContextManager[object]:
        return nullcontext() if self._stream is None else torch.cuda.stream(self._stream)


def device_evaluator(
    job: Job, shape: NetworkShape, device: torch.device, say: Callable[[str], None]
) -> SharedEvaluator:
    evaluator: TorchEvaluator | None = None

    def load(weights: Weights) -> Evaluator:
        nonlocal evaluator
        if evaluator is None:
            network = new_network(shape)
            evaluator = TorchEvaluator(network, device, job.size, job.settings.device_batch, say)
        evaluator.load(weights.arrays)
        return evaluator

    return SharedEvaluator(load)
