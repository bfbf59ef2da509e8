"""`Lanes`: sixteen numbers that compiled code adds or multiplies in one go.

Numba vectorises a long loop by itself, but it will not keep a row of sums in registers across
one, which is most of what a small network does. These are LLVM's portable vectors, so they become
AVX, SSE or NEON instructions as the processor allows. They exist only inside compiled functions,
and check no bounds.

Lanes have the type of the array that they were loaded from. With float32 they are plain numbers.
With int16 they are fixed-point: `+` stops at the ends of the range, and `*` takes one side as a
*fraction*, in which `WHOLE` stands for one. With int32 they hold the sums of a matrix product.
"""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import ArrayLike, NDArray

LANES = 16
_FRACTION_BITS = 15
WHOLE = 1 << _FRACTION_BITS
_CACHE_LINE = 64  # bytes
_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_FUSABLE = ("contract",)  # lets a * b + c become one instruction

AnyRows = NDArray[Any]  # two dimensions, of one of the three types
ShortRows = Annotated[NDArray[np.int16], np.int16, 2]
IntRows = Annotated[NDArray[np.int32], np.int32, 2]
_Number = TypeVar("_Number", bound=np.generic)


def has_feature(name: str) -> bool:
    """Whether code is compiled for a processor with these instructions, by LLVM's name for them."""
    return f"+{name}" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def aligned(numbers: ArrayLike, dtype: type[_Number]) -> NDArray[_Number]:
    """A copy that starts on a cache line, so that no load of `Lanes` straddles two."""
    source = np.asarray(numbers)
    room = np.empty(source.size + _CACHE_LINE, dtype)
    first = -room.ctypes.data % _CACHE_LINE // room.itemsize
    copy = room[first : first + source.size].reshape(source.shape)
    copy[...] = source
    return copy


class Lanes:
    if TYPE_CHECKING:

        def __add__(self, other: "Lanes") -> "Lanes": ...
        def __mul__(self, other: "Lanes") -> "Lanes": ...


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, number: Any) -> None:
        super().__init__(f"Lanes({number})")
        self.number = number


_FLOATS, _SHORTS, _SUMS = map(_LanesType, (types.float32, types.int16, types.int32))


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _vector(manager.lookup(kind.number).get_value_type()))


def _vector(number: Any, length: int = LANES) -> Any:
    return ir.VectorType(number, length)


def _constant(kind: Any, number: float) -> Any:
    return ir.Constant(kind, [number] * kind.count)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [each.type for each in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _picked(builder: Any, vector: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(_vector(_INT, len(places)), places))


def _repeated(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(_vector(number.type), None), number, _INT(0))
    return _picked(builder, first, [0] * LANES)


def _address(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> Any:
    """Of rows[row, column], the first three arguments, as a pointer to `kind`."""
    rows, row, column = values[:3]
    array = context.make_array(signature.args[0])(context, builder, rows)
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())


@infer_global(operator.add)
@infer_global(operator.mul)
class _Arithmetic(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        is_ours = arguments in ((_FLOATS, _FLOATS), (_SHORTS, _SHORTS))
        return arguments[0](*arguments) if is_ours else None


def _times_fraction(_: Any, builder: Any, __: Any, values: Any) -> Any:
    if has_feature("avx2"):  # LLVM does not see that the lines below are this one instruction
        return _call(builder, "llvm.x86.avx2.pmul.hr.sw", *values)
    wide = _vector(_INT)
    product = builder.mul(*(builder.sext(each, wide) for each in values))
    rounded = builder.add(product, _constant(wide, WHOLE // 2))
    return builder.trunc(builder.ashr(rounded, _constant(wide, _FRACTION_BITS)), values[0].type)


lower_builtin(operator.add, _FLOATS, _FLOATS)(lambda _, b, __, v: b.fadd(*v, flags=_FUSABLE))
lower_builtin(operator.mul, _FLOATS, _FLOATS)(lambda _, b, __, v: b.fmul(*v, flags=_FUSABLE))
lower_builtin(operator.add, _SHORTS, _SHORTS)(
    lambda _, b, __, v: _call(b, f"llvm.sadd.sat.v{LANES}i16", *v)
)
lower_builtin(operator.mul, _SHORTS, _SHORTS)(_times_fraction)


def _load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, values, kind), align=2)

    return _LanesType(rows.dtype)(rows, types.int64, types.int64), build


def _store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, values[3].type)
        builder.store(values[3], address, align=2)

    return types.void(rows, types.int64, types.int64, _LanesType(rows.dtype)), build


def _fraction(_: Any, rows: Any, number: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        number = values[1]
        if rows.dtype == types.int16:
            number = builder.fptosi(builder.fmul(number, number.type(WHOLE)), _SHORT)
        return _repeated(builder, number)

    return _LanesType(rows.dtype)(rows, types.float32), build


def _larger(_: Any, first: Any, second: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        compare = builder.fcmp_ordered if first == _FLOATS else builder.icmp_signed
        return builder.select(compare(">", *values), *values)

    return first(first, first), build


def _if_at_least(_: Any, test: Any, bound: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        zeros = _constant(values[0].type, 0)
        return builder.select(builder.fcmp_ordered(">=", *values[:2]), values[2], zeros)

    return _FLOATS(_FLOATS, _FLOATS, _FLOATS), build


def _add_product(_: Any, factor: Any, weights: Any, sums: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        factors = _repeated(builder, values[0]), values[1]
        if sums == _FLOATS:
            return builder.fadd(builder.fmul(*factors, flags=_FUSABLE), values[2], flags=_FUSABLE)
        shorts = (builder.bitcast(each, _vector(_SHORT, 2 * LANES)) for each in factors)
        products = builder.mul(*(builder.sext(each, _vector(_INT, 2 * LANES)) for each in shorts))
        halves = (_picked(builder, products, [*range(odd, 2 * LANES, 2)]) for odd in (0, 1))
        return builder.add(builder.add(*halves), values[2])

    return sums(sums.number, sums, sums), build


def _narrowed(_: Any, sums: Any, shifts: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        if sums == _FLOATS:
            return values[0]
        wide = builder.ashr(*values)
        for name, limit in (("smin", WHOLE - 1), ("smax", -WHOLE)):
            wide = _call(builder, f"llvm.{name}.v{LANES}i32", wide, _constant(wide.type, limit))
        return builder.trunc(wide, _vector(_SHORT))

    return (_FLOATS if sums == _FLOATS else _SHORTS)(sums, sums), build


# rows[row, column : column + LANES], read and written
load = cast(Callable[[AnyRows, int, int], Lanes], intrinsic(_load))
store = cast(Callable[[AnyRows, int, int, Lanes], None], intrinsic(_store))
# a number from -1 to just below 1 in every lane, for arithmetic with these rows
fraction = cast(Callable[[AnyRows, float], Lanes], intrinsic(_fraction))
larger = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_larger))  # lane by lane
# float32: the third where the first is at least the second, and zero elsewhere
if_at_least = cast(Callable[[Lanes, Lanes, Lanes], Lanes], intrinsic(_if_at_least))
# factor * weights + sums. An int32 factor or weight is two int16, and both products are added.
add_product = cast(Callable[[Any, Lanes, Lanes], Lanes], intrinsic(_add_product))
# int32: sums >> shifts, as the nearest int16. Sums of float32 stay as they are.
narrowed = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_narrowed))
