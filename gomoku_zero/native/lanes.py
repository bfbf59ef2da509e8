"""`Lanes`: sixteen numbers, or a `span` of more, that compiled code adds or multiplies in one go.

Numba vectorises a long loop by itself, but it will not keep a row of sums in registers across
one, which is most of what a small network does. These are LLVM's portable vectors, so they become
AVX, SSE, NEON or WebAssembly instructions as the processor allows. They exist only inside compiled
functions, and check no bounds.

Lanes have the type of the array that they were loaded from. With float32 they are plain numbers.
With int16 they are fixed-point: `+` stops at the ends of the range, and `*` takes one side as a
*fraction*, in which `WHOLE` stands for one. With int32 they hold the sums of a matrix product.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NewType, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model
from numpy.typing import ArrayLike, NDArray

from gomoku_zero.native.compiled import inlined, pasted
from gomoku_zero.native.simd128 import wasm_extended, wasm_narrowed, wasm_pair_sums, wasm_product

LANES = 16
_FRACTION_BITS = 15
WHOLE = 1 << _FRACTION_BITS
_CACHE_LINE = 64  # bytes
_SHORT, _INT = ir.IntType(16), ir.IntType(32)
_SHORT_PAIRS = ir.VectorType(_SHORT, 2 * LANES)
_FUSABLE = ("contract",)  # lets a * b + c become one instruction
_ROUNDED_PRODUCTS = {16: "llvm.x86.avx2.pmul.hr.sw", 32: "llvm.x86.avx512.pmul.hr.sw.512"}

AnyRows = NDArray[Any]  # two dimensions, of one of the three types
ShortRows = Annotated[NDArray[np.int16], np.int16, 2]
IntRows = Annotated[NDArray[np.int32], np.int32, 2]
Span = NewType("Span", int)  # a column, whose type says how many lanes start there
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
    """To LLVM it is several vectors, because it works on one of 48 lanes a number at a time."""

    def __init__(self, number: Any, count: int) -> None:
        super().__init__(f"Lanes({number}, {count})")
        self.number, self.count, self.is_float = number, count, number == types.float32
        most = 2 * LANES if number == types.int16 and has_feature("avx512bw") else LANES
        self.pieces = {first: min(most, count - first) for first in range(0, count, most)}
        self.element = ir.FloatType() if self.is_float else ir.IntType(number.bitwidth)
        self.struct = ir.LiteralStructType(
            [ir.VectorType(self.element, length) for length in self.pieces.values()]
        )


class _SpanType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__(f"Span({count})")
        self.count, self.struct = count, ir.IntType(64)


@register_model(_LanesType)
@register_model(_SpanType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, kind.struct)


def _constant(kind: Any, number: float) -> Any:
    return ir.Constant(kind, [number] * kind.count)


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = ir.FunctionType(values[0].type, [each.type for each in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _picked(builder: Any, places: Sequence[int], *vectors: Any) -> Any:
    """The lanes at these places, which are counted through one vector or two."""
    mask = ir.Constant(ir.VectorType(_INT, len(places)), list(places))
    return builder.shuffle_vector(vectors[0], vectors[-1], mask)


def _repeated(builder: Any, number: Any, count: int) -> Any:
    one = builder.insert_element(ir.Constant(ir.VectorType(number.type, 1), None), number, _INT(0))
    return _picked(builder, [0] * count, one)


def _pieces(builder: Any, lanes: Any) -> list[Any]:
    return [builder.extract_value(lanes, n) for n in range(len(lanes.type))]


def _by_pieces(work: Callable[..., Any]) -> Callable[..., Any]:
    """The code of a function of `Lanes`, from `work(builder, a vector of each argument)`."""

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        vectors = zip(*(_pieces(builder, each) for each in values), strict=True)
        return cgutils.make_anonymous_struct(builder, [work(builder, *each) for each in vectors])

    return build


def _addresses(context: Any, builder: Any, signature: Any, values: Any, kind: Any) -> list[Any]:
    """Of each piece of the lanes at rows[row, column], the first three arguments."""
    rows, row, column = values[:3]
    array = context.make_array(signature.args[0])(context, builder, rows)
    offset = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    start = builder.gep(array.data, [offset])
    return [
        builder.bitcast(builder.gep(start, [_INT(first)], inbounds=True), vector.as_pointer())
        for first, vector in zip(kind.pieces, kind.struct, strict=True)
    ]


def _lanes_at(rows: Any, column: Any) -> tuple[Any, Any]:
    """The type of those lanes, and the type to take the column as."""
    if isinstance(column, _SpanType):
        return _LanesType(rows.dtype, column.count), column
    return _LanesType(rows.dtype, LANES), types.int64


def _is_float(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.FloatType)


@infer_global(operator.add)
@infer_global(operator.mul)
class _Arithmetic(AbstractTemplate):  # type: ignore[misc]
    def generic(self, arguments: Any, _: Any) -> Any:
        first, second = arguments
        is_ours = isinstance(first, _LanesType) and first == second
        return first(*arguments) if is_ours and first.number != types.int32 else None


def _plus(builder: Any, first: Any, second: Any) -> Any:
    if _is_float(first):
        return builder.fadd(first, second, flags=_FUSABLE)
    return _call(builder, f"llvm.sadd.sat.v{first.type.count}i16", first, second)


def _times(builder: Any, first: Any, second: Any) -> Any:
    if _is_float(first):
        return builder.fmul(first, second, flags=_FUSABLE)
    if has_feature("avx2"):  # LLVM does not see that the lines below are this one instruction
        return _call(builder, _ROUNDED_PRODUCTS[first.type.count], first, second)
    if has_feature("simd128"):
        return wasm_product(builder, first, second)
    wide = ir.VectorType(_INT, first.type.count)
    product = builder.mul(builder.sext(first, wide), builder.sext(second, wide))
    rounded = builder.add(product, _constant(wide, WHOLE // 2))
    return builder.trunc(builder.ashr(rounded, _constant(wide, _FRACTION_BITS)), first.type)


lower_builtin(operator.add, _LanesType, _LanesType)(_by_pieces(_plus))
lower_builtin(operator.mul, _LanesType, _LanesType)(_by_pieces(_times))


def _span(_: Any, first: Any, count: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None  # Numba then asks again, with the constant

    def build(_: Any, __: Any, ___: Any, values: Any) -> Any:
        return values[0]

    return _SpanType(count.literal_value * LANES)(types.int64, count), build


def _load(_: Any, rows: Any, row: Any, column: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        addresses = _addresses(context, builder, signature, values, kind)
        vectors = [builder.load(each, align=2) for each in addresses]
        return cgutils.make_anonymous_struct(builder, vectors)

    kind, column = _lanes_at(rows, column)
    return kind(rows, types.int64, column), build


def _store(_: Any, rows: Any, row: Any, column: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        addresses = _addresses(context, builder, signature, values, kind)
        for vector, address in zip(_pieces(builder, values[3]), addresses, strict=True):
            builder.store(vector, address, align=2)

    kind, column = _lanes_at(rows, column)
    return types.void(rows, types.int64, column, kind), build


def _fraction(_: Any, like: Any, number: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        number = values[1]
        if not like.is_float:
            number = builder.fptosi(builder.fmul(number, number.type(WHOLE)), _SHORT)
        vectors = [_repeated(builder, number, length) for length in like.pieces.values()]
        return cgutils.make_anonymous_struct(builder, vectors)

    return like(like, types.float32), build


def _larger(_: Any, first: Any, second: Any) -> Any:
    def work(builder: Any, *both: Any) -> Any:
        compare = builder.fcmp_ordered if first.is_float else builder.icmp_signed
        return builder.select(compare(">", *both), *both)

    return first(first, first), _by_pieces(work)


def _if_at_least(_: Any, test: Any, bound: Any, lanes: Any) -> Any:
    def work(builder: Any, *vectors: Any) -> Any:
        zeros = _constant(vectors[0].type, 0)
        return builder.select(builder.fcmp_ordered(">=", *vectors[:2]), vectors[2], zeros)

    floats = _LanesType(types.float32, lanes.count)
    return floats(floats, floats, floats), _by_pieces(work)


def _add_in_pairs(builder: Any, shorts: list[Any], sums: Any) -> Any:
    """On x86 this is one instruction, or two."""
    products = builder.mul(*(builder.sext(each, ir.VectorType(_INT, 2 * LANES)) for each in shorts))
    halves = (_picked(builder, range(odd, 2 * LANES, 2), products) for odd in (0, 1))
    return builder.add(builder.add(*halves), sums)


def _add_in_turn(builder: Any, shorts: list[Any], sums: Any) -> Any:
    """The same sums for ARM, which adds a product in one instruction, but not a pair of them."""
    factors, weights = shorts
    for odd in (0, 1):
        places = range(odd, 2 * LANES, 2)
        halves = _picked(builder, [odd] * LANES, factors), _picked(builder, places, weights)
        sums = builder.add(sums, builder.mul(*(builder.sext(half, sums.type) for half in halves)))
    return sums


def _add_product(_: Any, factor: Any, weights: Any, sums: Any) -> Any:
    def work(factors: Any, builder: Any, weights: Any, sums: Any) -> Any:
        if _is_float(sums):
            return _plus(builder, _times(builder, factors, weights), sums)
        shorts = [builder.bitcast(each, _SHORT_PAIRS) for each in (factors, weights)]
        if has_feature("simd128"):
            return builder.add(wasm_pair_sums(builder, *shorts), sums)
        add = _add_in_pairs if has_feature("sse2") else _add_in_turn
        return add(builder, shorts, sums)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        factors = _repeated(builder, values[0], LANES)
        return _by_pieces(partial(work, factors))(context, builder, signature, values[1:])

    return sums(sums.number, sums, sums), build


def _as_shorts(builder: Any, kind: Any, integers: list[Any]) -> Any:
    """Vectors of int32 as lanes of `kind`, stopping at the ends of its range."""
    if has_feature("simd128"):
        return cgutils.make_anonymous_struct(builder, [wasm_narrowed(builder, n) for n in integers])
    vectors = []
    for first, length in kind.pieces.items():
        parts = integers[first // LANES : (first + length) // LANES]
        wide = _picked(builder, range(length), *parts)
        for name, limit in (("smin", WHOLE - 1), ("smax", -WHOLE)):
            wide = _call(builder, f"llvm.{name}.v{length}i32", wide, _constant(wide.type, limit))
        vectors.append(builder.trunc(wide, ir.VectorType(_SHORT, length)))
    return cgutils.make_anonymous_struct(builder, vectors)


def _narrowed(_: Any, sums: Any, shift: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        if sums.is_float:
            return values[0]
        shifts = _repeated(builder, values[1], LANES)
        shifted = [builder.ashr(each, shifts) for each in _pieces(builder, values[0])]
        return _as_shorts(builder, kind, shifted)

    kind = sums if sums.is_float else _LanesType(types.int16, sums.count)
    return kind(sums, sums.number), build


def _widened(_: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        if lanes.is_float:
            return values[0]
        integers = [
            _picked(builder, range(first, first + LANES), piece)
            for piece in _pieces(builder, values[0])
            for first in range(0, piece.type.count, LANES)
        ]
        if has_feature("simd128"):
            integers = [wasm_extended(builder, each) for each in integers]
        vectors = [builder.sitofp(each, kind.struct.elements[0]) for each in integers]
        return cgutils.make_anonymous_struct(builder, vectors)

    kind = _LanesType(types.float32, lanes.count)
    return kind(lanes), build


def _rounded(_: Any, like: Any, floats: Any) -> Any:
    def work(builder: Any, vector: Any) -> Any:
        nearest = _call(builder, f"llvm.rint.v{LANES}f32", vector)
        return builder.fptosi(nearest, ir.VectorType(_INT, LANES))

    def build(_: Any, builder: Any, __: Any, values: Any) -> Any:
        if like.is_float:
            return values[1]
        return _as_shorts(
            builder, like, [work(builder, each) for each in _pieces(builder, values[1])]
        )

    return like(like, floats), build


# A column from which `load` and `store` take so many times `LANES`. That must be a constant.
span = cast(Callable[[int, int], Span], intrinsic(_span))
# rows[row, column : column + LANES], read and written
load = cast(Callable[[AnyRows, int, int], Lanes], intrinsic(_load))
store = cast(Callable[[AnyRows, int, int, Lanes], None], intrinsic(_store))
# lanes like these, each with a number from -1 to just below 1
fraction = cast(Callable[[Lanes, float], Lanes], intrinsic(_fraction))
larger = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_larger))  # lane by lane
# float32: the third where the first is at least the second, and zero elsewhere
if_at_least = cast(Callable[[Lanes, Lanes, Lanes], Lanes], intrinsic(_if_at_least))
# factor * weights + sums. An int32 factor or weight is two int16, and both products are added.
add_product = cast(Callable[[Any, Lanes, Lanes], Lanes], intrinsic(_add_product))
# int32: sums >> shift, as the nearest int16. Sums of float32 stay as they are.
narrowed = cast(Callable[[Lanes, Any], Lanes], intrinsic(_narrowed))
# the same numbers in float32; and the second, from there, as the nearest of the first one's type
widened = cast(Callable[[Lanes], Lanes], intrinsic(_widened))
rounded = cast(Callable[[Lanes, Lanes], Lanes], intrinsic(_rounded))


@inlined
def rectified(lanes: Lanes) -> Lanes:
    """With zero for what is negative."""
    return larger(lanes, fraction(lanes, 0.0))


@pasted
def in_spans(work: Callable[..., None], columns: int, most: int, given: tuple[Any, ...]) -> None:
    """Call `work(*given, span)` for spans that cover the columns, of up to `most` times `LANES`.

    A wide one shares the work of finding a row, and has more sums under way at once.
    """
    for first in range(0, columns, most * LANES):
        if most > 2 and columns - first > 2 * LANES:
            work(*given, span(first, 3))
        elif most > 1 and columns - first > LANES:
            work(*given, span(first, 2))
        else:
            work(*given, span(first, 1))
