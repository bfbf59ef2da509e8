"""Compiled stand-ins, for learning on a CPU, for the layers of `network` that join points.

The forward passes are those that the players use, and `gradients` has the backward ones.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.autograd import Function

from gomoku_zero.compiled import FloatRows
from gomoku_zero.evaluation.star import survey
from gomoku_zero.evaluation.star.survey import DIRECTIONS, NOWHERE, Survey
from gomoku_zero.lanes import LANES, aligned
from models.star import gradients
from models.star.gradients import Star

_Pass = tuple[FloatRows, Callable[..., None]]
_Layer = Callable[..., _Pass]
_READINGS = torch.from_numpy(survey.line_contents())


class Points(NamedTuple):
    survey: Survey
    positions: Tensor  # these three: as in `points.Points`, but with only the lines that occur
    row_of: Tensor
    readings: Tensor


class ListPoints(nn.Module):
    def forward(self, planes: Tensor) -> Points:
        count, size = len(planes), planes.shape[2]
        found = survey.new_survey(count, size)
        survey.survey_batch(planes.to(torch.int8).contiguous().numpy(), found)
        rows = np.arange(found.starts[-1])
        positions = np.repeat(np.arange(count), np.diff(found.starts))
        row_of = np.full((count, size * size), NOWHERE)
        row_of[positions, found.points[rows[1:]]] = rows[1:]
        # From here on, a line's number is its rank among those that occur.
        numbers, occurs = found.lines[: len(rows)], np.zeros(survey.LINE_COUNT, np.bool_)
        occurs[numbers] = True
        numbers[:] = (occurs.cumsum() - 1)[numbers]
        arrays = np.pad(positions, (1, 0)), row_of, np.flatnonzero(occurs)
        row_positions, board_rows, lines = map(torch.from_numpy, arrays)
        return Points(found, row_positions, board_rows, _READINGS[lines])


def _array(tensor: Tensor) -> FloatRows:
    return tensor.detach().contiguous().numpy()


class _Compiled(Function):
    """`layer(*inputs)` gives its output, and a function that fills in the inputs' gradients."""

    @staticmethod
    def forward(state: Any, layer: _Layer, *inputs: Tensor) -> Tensor:
        out, state.backward_pass = layer(*map(_array, inputs))
        state.shapes = [each.shape for each in inputs]
        return torch.from_numpy(out)

    @staticmethod
    def backward(state: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        to_inputs = [torch.zeros(shape) for shape in state.shapes]
        state.backward_pass(*map(_array, (gradient, *to_inputs)))
        return None, *to_inputs


def _apply(layer: _Layer, inputs: Sequence[Tensor], *rows: int) -> Any:
    """Compiled code checks no bounds, and the network that calls it may have been edited."""
    width = inputs[0].shape[1]
    if width % LANES or [each.shape for each in inputs] != [(count, width) for count in rows]:
        raise ValueError("a layer has a shape that compiled code does not take")
    return _Compiled.apply(layer, *inputs)  # type: ignore[no-untyped-call]


class Embed(nn.Module):
    def forward(self, table: Tensor, context: Tensor, points: Points) -> Any:
        def layer(table: FloatRows, context: FloatRows) -> _Pass:
            out = _array(torch.zeros(len(points.positions), table.shape[1]))
            gradients.embed(points.survey, table, context, out)

            def backward(gradient: FloatRows, to_table: FloatRows, to_context: FloatRows) -> None:
                inner = np.empty_like(out)
                gradients.relu_backward(points.survey, out, gradient, inner, to_context)
                gradients.embed_backward(points.survey, inner, to_table)

            return out, backward

        return _apply(layer, (table, context), len(points.readings), len(points.row_of))


class Pool(nn.Module):
    def forward(self, features: Tensor, points: Points) -> Any:
        def layer(features: FloatRows) -> _Pass:
            out = np.empty((len(points.row_of), 2 * features.shape[1]), np.float32)
            gradients.pool(points.survey, features, out)
            return out, partial(gradients.pool_backward, points.survey, features, out)

        return _apply(layer, [features], len(points.positions)).unflatten(1, (2, -1)).mT.flatten(1)


class Mix(nn.Module):
    def forward(self, own: Tensor, context: Tensor, messages: Tensor, *others: Any) -> Any:
        taps, gates, points = others

        def layer(own: FloatRows, context: FloatRows, *star: FloatRows) -> _Pass:
            gradients.mix(points.survey, Star(*star), context, out := aligned(own, np.float32))

            def backward(gradient: FloatRows, *to: FloatRows) -> None:
                gradients.relu_backward(points.survey, out, gradient, *to[:2])
                gradients.mix_backward(points.survey, Star(*star), to[0], Star(*to[2:]))

            return out, backward

        taps = taps.repeat_interleave(DIRECTIONS // 2, dim=1).flatten(1).T
        rows, count, lines = len(points.positions), len(points.row_of), len(points.readings)
        inputs = own, context, messages, taps, gates
        return _apply(layer, inputs, rows, count, rows, DIRECTIONS * survey.ARM, lines)


def relu() -> nn.Module:
    """The same function as `nn.ReLU`, whose gradient takes torch five times as long on a CPU."""
    return nn.LeakyReLU(0.0, inplace=True)
