"""The operations of `lanes` that LLVM would do a number at a time in WebAssembly.

Its registers hold eight int16 or four int32. Each function takes and gives wider vectors.
"""

from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba.core import cgutils

_INT = ir.IntType(32)
_SHORTS, _INTS = ir.VectorType(ir.IntType(16), 8), ir.VectorType(_INT, 4)


def _picked(builder: Any, places: Sequence[int], first: Any, second: Any) -> Any:
    mask = ir.Constant(ir.VectorType(_INT, len(places)), list(places))
    return builder.shuffle_vector(first, second, mask)


def _registers(builder: Any, vector: Any) -> list[Any]:
    length = 128 // vector.type.element.width
    starts = range(0, vector.type.count, length)
    return [_picked(builder, range(start, start + length), vector, vector) for start in starts]


def _each(builder: Any, name: str, result: Any, firsts: list[Any], seconds: list[Any]) -> Any:
    """An instruction's results for these pairs of registers, as one vector."""
    kind = ir.FunctionType(result, [firsts[0].type] * 2)
    instruction = cgutils.get_or_insert_function(builder.module, kind, f"llvm.wasm.{name}")
    parts = [builder.call(instruction, pair) for pair in zip(firsts, seconds, strict=True)]
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [_picked(builder, both, *parts[n : n + 2]) for n in range(0, len(parts), 2)]
    return parts[0]


def _all(like: Any, number: int) -> Any:
    return ir.Constant(like.type, [number] * like.type.count)


def wasm_product(builder: Any, *shorts: Any) -> Any:
    """Of fractions, rounded."""
    firsts, seconds = (_registers(builder, each) for each in shorts)
    return _each(builder, "q15mulr.sat.signed", _SHORTS, firsts, seconds)


def wasm_pair_sums(builder: Any, *shorts: Any) -> Any:
    """The products of int16, each two neighbours added up in an int32."""
    firsts, seconds = (_registers(builder, each) for each in shorts)
    return _each(builder, "dot", _INTS, firsts, seconds)


def wasm_narrowed(builder: Any, integers: Any) -> Any:
    """As int16, stopping at the ends of its range."""
    parts = _registers(builder, integers)
    return _each(builder, "narrow.signed.v8i16.v4i32", _SHORTS, parts[::2], parts[1::2])


def wasm_extended(builder: Any, shorts: Any) -> Any:
    """As int32. Two neighbours are one already, from which shifts take them apart."""
    both = builder.bitcast(shorts, ir.VectorType(_INT, shorts.type.count // 2))
    half = _all(both, 16)
    evens, odds = builder.ashr(builder.shl(both, half), half), builder.ashr(both, half)
    places = [n // 2 + n % 2 * both.type.count for n in range(shorts.type.count)]
    return _picked(builder, places, evens, odds)
