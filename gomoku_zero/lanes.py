"""`Lanes`: sixteen float32 numbers that compiled code adds or multiplies in one go.

Numba vectorises a long loop by itself, but it will not keep a row of sums in registers across
one, which is most of what a small network does. These are LLVM's portable vectors, so they become
AVX, SSE or NEON instructions as the processor allows. They exist only inside compiled functions,
and check no bounds.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import ArrayLike, NDArray

from gomoku_zero.compiled import FloatRows

LANES = 16
# True with AVX-512, which has 32 such registers. With AVX2 or NEON only eight `Lanes` fit in all.
_FIT_ONE_REGISTER = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
WIDEST = 3 * LANES if _FIT_ONE_REGISTER else LANES  # columns that a layer works on at once
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)
_FUSABLE = ("contract",)  # lets a * b + c become one instruction


def aligned(numbers: ArrayLike) -> NDArray[np.float32]:
    """A float32 copy that starts on a cache line, so that no load of `Lanes` straddles two."""
    source = np.asarray(numbers)
    room = np.empty(source.size + LANES, np.float32)
    first = -room.ctypes.data // room.itemsize % LANES
    copy = room[first : first + source.size].reshape(source.shape)
    copy[...] = source
    return copy


class Lanes:
    if TYPE_CHECKING:

        def __add__(self, other: "Lanes") -> "Lanes": ...
        def __mul__(self, other: "Lanes") -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
_PLACE = (types.Array(types.float32, 2, "C"), types.int64, types.int64)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@infer_global(operator.add)
@infer_global(operator.mul)
class _Arithmetic(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        return _LANES(*arguments) if arguments == (_LANES, _LANES) else None


lower_builtin(operator.add, _LANES, _LANES)(lambda _, b, __, v: b.fadd(*v, flags=_FUSABLE))
lower_builtin(operator.mul, _LANES, _LANES)(lambda _, b, __, v: b.fmul(*v, flags=_FUSABLE))


def _address(context: Any, builder: Any, rows: Any, row: Any, column: Any) -> Any:
    array = context.make_array(_PLACE[0])(context, builder, rows)
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.gep(array.data, [offset])


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, LANES), None))


def _load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, *values), _VECTOR.as_pointer())
        return builder.load(address, align=4)

    return _LANES(*_PLACE), build


def _store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, *values[:3]), _VECTOR.as_pointer())
        builder.store(values[3], address, align=4)

    return types.void(*_PLACE, _LANES), build


def _spread(_: Any, rows: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return _repeated(builder, builder.load(_address(context, builder, *values)))

    return _LANES(*_PLACE), build


def _filled(_: Any, number: Any) -> Any:
    return _LANES(types.float32), lambda _, builder, __, values: _repeated(builder, values[0])


def _larger(_: Any, first: Any, second: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _LANES(_LANES, _LANES), build


def _if_positive(_: Any, test: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        zeros = ir.Constant(_VECTOR, None)
        return builder.select(builder.fcmp_ordered(">", values[0], zeros), values[1], zeros)

    return _LANES(_LANES, _LANES), build


def _added_up(_: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vector = values[0]
        for shift in (8, 4, 2, 1):
            order = [(lane + shift) % LANES for lane in range(LANES)]
            turned = ir.Constant(ir.VectorType(_INDEX, LANES), order)
            vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, turned))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(_LANES), build


# rows[row, column : column + LANES], read and written
load = cast(Callable[[FloatRows, int, int], Lanes], intrinsic(_load))
store = cast(Callable[[FloatRows, int, int, Lanes], None], intrinsic(_store))
# rows[row, column] in every lane, and a number in every lane
spread = cast(Callable[[FloatRows, int, int], Lanes], intrinsic(_spread))
filled = cast(Callable[[float], Lanes], intrinsic(_filled))
larger = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_larger))  # lane by lane
# the second where the first is above zero, and zero elsewhere
if_positive = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_if_positive))
added_up = cast(Callable[[Lanes], float], intrinsic(_added_up))
