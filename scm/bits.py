"""Bit counts for compiled code. Each is one processor instruction, which Numba has no public function for."""

from collections.abc import Callable

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# What an intrinsic returns to Numba: its signature, and the function that emits its LLVM instructions.
IntrinsicDefinition = tuple[object, Callable[..., ir.Value | None]]


@intrinsic
def count_trailing_zeros(typing_context: object, bits: types.Integer) -> IntrinsicDefinition:
    """Return the index of the lowest set bit of `bits`."""

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        is_undefined_for_zero = ir.IntType(1)(0)
        return builder.cttz(arguments[0], is_undefined_for_zero)

    return bits(bits), generate_code


@intrinsic
def count_set_bits(typing_context: object, bits: types.Integer) -> IntrinsicDefinition:
    """Return the number of set bits of `bits`."""

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        return builder.ctpop(arguments[0])

    return bits(bits), generate_code
