"""A star network's weights, as the tables and integer layers of compiled code."""

from typing import Annotated, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from gomoku_zero.evaluation.evaluator import Arrays
from gomoku_zero.evaluation.star.dense import UNIT, fixed, packed
from gomoku_zero.evaluation.star.survey import (
    ARM,
    DIRECTIONS,
    LINE_INPUTS,
    SIGHT,
    StandIns,
    checked_stand_ins,
    line_contents,
    no_stand_ins,
)
from gomoku_zero.game.rules import MAX_SIZE
from gomoku_zero.native.compiled import FloatRows, Floats
from gomoku_zero.native.lanes import LANES, WHOLE, IntRows, ShortRows, aligned

PREFIX = "star3/"  # of their names in the file; the number is this layout's version
_PREFIXES = "star1/", "star2/", PREFIX
HIDDEN = 64  # units in the layers that read a line, and in the value head
_NO_DRAW = -12.0  # as a logit
_UNLIMITED = 1e4  # which half precision still holds
_NEGLIGIBLE = 1e-12  # products of smaller weights would be denormal numbers, which are slow

Layers = Annotated[NDArray[np.int32], np.int32, 3]  # [block]


class StarWeights(NamedTuple):
    """Named as in the definition."""

    stand_ins: StandIns
    pooling: Floats
    embeddings: ShortRows  # [line number]
    gates: ShortRows  # [line number]
    colours: ShortRows  # for Black to move, and for White
    taps: Annotated[NDArray[np.int16], np.int16, 3]
    message: Layers
    context: Layers
    own: Layers
    out: Layers
    head: IntRows
    policy: IntRows
    value_hidden: IntRows
    value: IntRows  # with its uncertainty, and the logit of a draw
    far_logit: float
    unit: int  # what stands for a feature of 1.0


def is_star(arrays: Arrays) -> bool:
    return any(name.startswith(_PREFIXES) for name in arrays)


def with_fifth_points(read: FloatRows) -> FloatRows:
    """The weights of the layer `read` from version 1, with zeros for the inputs that it lacked."""
    by_distance = read.reshape(HIDDEN, 2, ARM, -1)
    return np.pad(by_distance, [(0, 0), (0, 0), (0, SIGHT - ARM), (0, 0)]).reshape(HIDDEN, -1)


def _blocks(weights: Arrays) -> list[str]:
    return [name.removesuffix(".taps") for name in weights if name.endswith(".taps")]


def as_todays(stored: Arrays) -> Arrays:
    """Weights of any version, by their names without a prefix, so that they answer as they did."""
    pooled = stored["value_hidden.weight"].size // HIDDEN
    todays = {
        "list_points.stand_ins": no_stand_ins(),
        "list_points.pooling": np.array([1 / 32, MAX_SIZE**2], np.float32),
        "widest_gate": np.array([_UNLIMITED], np.float32),
        "value_hidden.mean": np.zeros(pooled, np.float32),
        "value_hidden.gain": np.ones(pooled, np.float32),
        "uncertainty.weight": np.zeros((1, HIDDEN), np.float32),
        "uncertainty.bias": np.zeros(1, np.float32),
        "draw.weight": np.zeros((1, HIDDEN), np.float32),
        "draw.bias": np.full(1, _NO_DRAW, np.float32),
        **{f"{name}.share": np.ones(1, np.float32) for name in _blocks(stored)},
        **stored,
    }
    if stored["read.weight"].size < HIDDEN * LINE_INPUTS:
        todays["read.weight"] = with_fifth_points(stored["read.weight"])
    return cast(Arrays, todays)


def star_weights(arrays: Arrays, unit: int = UNIT) -> StarWeights:
    """Raises `KeyError` or `ValueError` unless every layer is there, in its shape.

    Every array passes through a `reshape`, so that compiled code can trust its size.
    """
    named = {n.partition("/")[2]: array for n, array in arrays.items() if n.startswith(_PREFIXES)}
    ours = {n: np.where(abs(each) < _NEGLIGIBLE, 0, each) for n, each in as_todays(named).items()}
    ours["value_hidden.weight"] = (
        ours["value_hidden.weight"].reshape(HIDDEN, -1) * ours["value_hidden.gain"]
    )
    centre = ours["value_hidden.weight"] @ ours["value_hidden.mean"]
    ours["value_hidden.bias"] = ours["value_hidden.bias"] - centre
    width = ours["colour"].size
    if not width or width % LANES:
        raise ValueError(width)

    def layer(name: str, inputs: int, outputs: int) -> tuple[FloatRows, Floats]:
        biases = np.zeros(1, np.float32) if name == "policy" else ours[f"{name}.bias"]
        return ours[f"{name}.weight"].reshape(outputs, inputs), biases.reshape(outputs)

    def applied(name: str, lines: FloatRows, outputs: int = HIDDEN) -> FloatRows:
        weights, biases = layer(name, lines.shape[1], outputs)
        return lines @ weights.T + biases

    def pooled(name: str, outputs: int, scales: Floats | float = 1.0) -> IntRows:
        """The network pairs each sum with its maximum, where `pool` puts all the sums first."""
        weights, biases = layer(name, 2 * width, outputs)
        return packed(
            np.hstack([weights[:, ::2] / scales, weights[:, 1::2] / scales]), biases, unit
        )

    ends = (line_contents()[:, ::way].reshape(-1, LINE_INPUTS) for way in (1, -1))
    lines = np.add(*(applied("read", end).clip(min=0) for end in ends))
    lines = applied("refine", applied("line", lines).clip(min=0)).clip(min=0)
    gates = applied("gate", lines, width).clip(-(most := ours["widest_gate"].item()), most)
    widest = np.abs(gates).max(axis=0).clip(min=1)

    def block(name: str) -> list[NDArray[np.integer]]:
        """Taps and gates must be fractions, so the messages take over their size."""
        taps = ours[f"{name}.taps"].reshape(width, 2, ARM).repeat(DIRECTIONS // 2, axis=1)
        scales = (widest * np.abs(taps).max(axis=(1, 2))).clip(min=1)
        weights, biases = layer(f"{name}.message", width, width)
        out_weights, out_biases = layer(f"{name}.out", width, width)
        share = ours[f"{name}.share"].item()
        return [
            fixed(taps.reshape(width, -1).T * widest / scales, WHOLE),
            packed(weights * scales[:, None], biases * scales, unit),
            pooled(f"{name}.context", width, scales),
            packed(*layer(f"{name}.own", width, width), unit),
            packed(share * out_weights, share * out_biases, unit),
        ]

    blocks = map(block, _blocks(ours))
    taps, message, context, own, out = zip(*blocks, strict=True)
    last = zip(*(layer(n, HIDDEN, 1) for n in ("value", "uncertainty", "draw")), strict=True)
    last_weights, last_biases = map(np.concatenate, last)
    return StarWeights(
        checked_stand_ins(ours["list_points.stand_ins"]),
        ours["list_points.pooling"].reshape(2).astype(np.float32),
        fixed(applied("embedding", lines, width), unit),
        fixed(gates / widest, WHOLE),
        fixed(np.outer([1, -1], ours["colour"]), unit),
        aligned(taps, np.int16),
        message=aligned(message, np.int32),
        context=aligned(context, np.int32),
        own=aligned(own, np.int32),
        out=aligned(out, np.int32),
        head=packed(*layer("head", width, width), unit),
        policy=packed(*layer("policy", width, 1), unit),
        value_hidden=pooled("value_hidden", HIDDEN),
        value=packed(last_weights, last_biases, unit),
        far_logit=ours["far_logit"].item(),
        unit=unit,
    )
