"""The operations of `Grid`, on a CPU and for only the points that matter.

Features are [row of a survey, channel], and each distinct line of the batch is read once. The
forward passes are the compiled layers that the players use; `gradients` has the backward ones.
"""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import Function
from torch.nn import functional

from gomoku_zero.compiled import FloatRows
from gomoku_zero.evaluation.star import layers
from gomoku_zero.evaluation.star.dense import Finish, transform
from gomoku_zero.evaluation.star.layers import SUM_SCALE, Star
from gomoku_zero.evaluation.star.survey import (
    DIRECTIONS,
    LINE_COUNT,
    NOWHERE,
    Survey,
    line_contents,
    new_survey,
    survey_batch,
)
from gomoku_zero.lanes import LANES
from models import gradients


def _array(tensor: Tensor) -> FloatRows:
    return tensor.detach().contiguous().numpy()


def _before_relu(survey: Survey, gradient: Tensor, output: Tensor) -> tuple[Tensor, Tensor]:
    """The gradient before a relu: for each row, and summed for each position."""
    inner = torch.empty(output.shape)
    gradients.relu_backward(_array(output), _array(gradient), _array(inner))
    inner[NOWHERE] = 0
    pooled = torch.empty(len(survey.starts) - 1, 2 * inner.shape[1])
    layers.pool(survey, _array(inner), _array(pooled))
    return inner, pooled[:, : inner.shape[1]] / SUM_SCALE


class _Dense(Function):
    @staticmethod
    def forward(state: Any, inputs: Tensor, weights: Tensor, bias: Tensor, relu: bool) -> Tensor:
        out, layer = torch.empty(len(inputs), len(bias)), torch.cat([bias[None], weights.T])
        finish = Finish.RECTIFY if relu else Finish.STORE
        transform(_array(inputs), _array(layer), _array(out), len(out), finish)
        state.save_for_backward(inputs, weights, out if relu else torch.empty(0, 0))
        return out

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weights, rectified = state.saved_tensors
        (outputs, width), is_needed = weights.shape, state.needs_input_grad[0]
        assert not (is_needed and width % LANES), "compiled code checks no bounds"
        to_inputs = torch.empty(len(inputs) if is_needed else 0, width)
        scratch, to_layer = torch.empty(gradients.CHUNK, outputs), torch.zeros(1 + width, outputs)
        tensors = inputs, weights, rectified, gradient, scratch, to_inputs, to_layer
        gradients.dense_backward(*map(_array, tensors))
        return to_inputs if is_needed else None, to_layer[1:].T, to_layer[0], None


class _Embed(Function):
    @staticmethod
    def forward(state: Any, survey: Survey, table: Tensor, context: Tensor) -> Tensor:
        out = torch.zeros(int(survey.starts[-1]), table.shape[1])
        layers.embed(survey, _array(table), _array(context), _array(out))
        state.survey, state.table_shape = survey, table.shape
        state.save_for_backward(out)
        return out

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inner, to_context = _before_relu(state.survey, gradient, *state.saved_tensors)
        to_table = torch.zeros(state.table_shape)
        gradients.embed_backward(state.survey, _array(inner), _array(to_table))
        return None, to_table, to_context


class _Mix(Function):
    @staticmethod
    def forward(state: Any, own: Tensor, survey: Survey, context: Tensor, *star: Tensor) -> Tensor:
        state.survey, state.star = survey, Star(*map(_array, star))
        layers.mix(survey, state.star, _array(context), _array(own))
        state.mark_dirty(own)
        state.save_for_backward(own)
        return own

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        inner, to_context = _before_relu(state.survey, gradient, *state.saved_tensors)
        to_star = [torch.zeros(part.shape) for part in state.star]
        gradients.mix_backward(state.survey, state.star, _array(inner), Star(*map(_array, to_star)))
        return inner, None, to_context, *to_star


class _Pool(Function):
    @staticmethod
    def forward(state: Any, survey: Survey, features: Tensor) -> Tensor:
        out = torch.empty(len(survey.starts) - 1, 2 * features.shape[1])
        state.survey, state.arrays = survey, (_array(features), _array(out))
        layers.pool(survey, *state.arrays)
        return out

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        features, pooled = state.arrays
        to_features = torch.zeros(features.shape)
        gradients.pool_backward(
            state.survey, features, pooled, _array(gradient), _array(to_features)
        )
        return None, to_features


@cache
def _all_lines() -> Tensor:
    return torch.from_numpy(line_contents())


class PointList:
    def __init__(self, planes: Tensor) -> None:
        self._count, size = len(planes), planes.shape[2]
        self._area = size * size
        survey = self._survey = new_survey(self._count, size)
        survey_batch(planes.to(torch.int8).contiguous().numpy(), survey)
        # From here on, a line's number is its rank among those that occur.
        numbers, occurs = survey.lines[: survey.starts[-1]], np.zeros(LINE_COUNT, np.bool_)
        occurs[numbers] = True
        numbers[:] = (occurs.cumsum() - 1)[numbers]
        lines = _all_lines().index_select(0, torch.from_numpy(np.flatnonzero(occurs)))
        self.readings = lines.flatten(1), lines.flip(1).flatten(1)

    def dense(self, layer: nn.Linear, inputs: Tensor, relu: bool = False) -> Tensor:
        """Compiled code is the faster on one thread, but only torch can use several."""
        out: Tensor
        if torch.get_num_threads() == 1:
            out = _Dense.apply(inputs, layer.weight, layer.bias, relu)  # type: ignore[no-untyped-call]
            return out
        out = layer(inputs)
        # The same function as `relu`, whose gradient takes torch five times as long on a CPU.
        return functional.leaky_relu(out, 0.0, inplace=True) if relu else out

    def embed(self, lines: Tensor, context: Tensor) -> Tensor:
        features: Tensor = _Embed.apply(self._survey, lines, context)  # type: ignore[no-untyped-call]
        return features

    def mix(
        self, own: Tensor, context: Tensor, messages: Tensor, taps: Tensor, gates: Tensor
    ) -> Tensor:
        taps = taps.repeat_interleave(DIRECTIONS // 2, dim=1).flatten(1).T
        mixed: Tensor = _Mix.apply(own, self._survey, context, messages, taps, gates)  # type: ignore[no-untyped-call]
        return mixed

    def pool(self, features: Tensor) -> Tensor:
        pooled: Tensor = _Pool.apply(self._survey, features)  # type: ignore[no-untyped-call]
        return pooled.view(self._count, 2, -1).mT.flatten(1)

    def on_board(self, logits: Tensor, elsewhere: Tensor) -> Tensor:
        starts, listed = self._survey.starts, slice(NOWHERE + 1, len(logits))
        boards = np.repeat(np.arange(self._count) * self._area, np.diff(starts))
        places = torch.from_numpy(boards + self._survey.points[listed])
        flat = elsewhere.expand(self._count * self._area).index_put((places,), logits[listed, 0])
        return flat.view(self._count, self._area)
