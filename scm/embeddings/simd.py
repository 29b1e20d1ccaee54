"""Numba intrinsics for the row operations of `sgd.py`.

Numba vectorises a dot product only under fastmath, and emits a loop with a scalar remainder for each operation.
Here the row length is part of the record type, so the code is unrolled and the summation order is fixed.
`benchmarks/embeddings.py --intrinsics` measures the gain over plain loops.
"""

import math
from collections.abc import Iterable

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from scm.bits import IntrinsicDefinition

_LANE_COUNT = 16 if binding.get_host_cpu_features().get("avx512f") else 8
_REGISTER_BYTES = 4 * _LANE_COUNT
_ACCUMULATOR_COUNT = 16 // _LANE_COUNT  # 16 partial sums, so that results do not depend on the register size
_REGISTER = ir.VectorType(ir.FloatType(), _LANE_COUNT)
_INT32 = ir.IntType(32)


def to_aligned_rows(matrix: np.ndarray) -> np.ndarray:
    """Copy `matrix` to an array with one record per row, zero-padded and aligned to the register size."""
    register_count = math.ceil(matrix.shape[1] / _LANE_COUNT)
    row_dtype = np.dtype([("values", np.float32, register_count * _LANE_COUNT)])
    byte_count = len(matrix) * row_dtype.itemsize
    buffer = np.zeros(byte_count + _REGISTER_BYTES, np.uint8)
    start = -buffer.ctypes.data % _REGISTER_BYTES
    rows = buffer[start : start + byte_count].view(row_dtype)
    rows["values"][:, : matrix.shape[1]] = matrix
    return rows


@intrinsic
def permute_row(
    typing_context: object, source: types.Record, indices_address: types.Integer, destination: types.Record
) -> IntrinsicDefinition:
    """Write `source.values[indices]` to `destination`, which must be another row.

    `indices_address` is the address of the indices, which are contiguous uint16 values.
    """

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> None:
        values = builder.bitcast(arguments[0], ir.FloatType().as_pointer())
        index_data = builder.inttoptr(arguments[1], ir.IntType(16).as_pointer())
        for block, (pointer,) in enumerate(_get_register_pointers(builder, source, arguments[2])):
            register = ir.Constant(_REGISTER, None)
            for lane in range(_LANE_COUNT):
                index = builder.load(builder.gep(index_data, [_INT32(block * _LANE_COUNT + lane)]))
                value = builder.load(builder.gep(values, [builder.zext(index, _INT32)]))
                register = builder.insert_element(register, value, _INT32(lane))
            builder.store(register, pointer)

    return types.none(source, types.intp, destination), generate_code


@intrinsic
def compute_dot(typing_context: object, first: types.Record, second: types.Record) -> IntrinsicDefinition:
    """Return the dot product of two rows."""

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        sums: list[ir.Value] = []
        for pointers in _get_register_pointers(builder, first, *arguments):
            _accumulate_product(builder, sums, *map(builder.load, pointers))
        return _reduce_sums(builder, sums)

    return types.float32(first, second), generate_code


@intrinsic
def update_rows(
    typing_context: object,
    step: types.Float,
    focus: types.Record,
    output: types.Record,
    destination: types.Record,
    following: types.Record,
    scored: types.Record,
) -> IntrinsicDefinition:
    """Add `step * output` to `focus`, and write `output + step * (previous focus)` to `destination`.

    Returns the dot products of `scored` with the updated `focus` and with `following`, computed in the same pass.
    The compiler removes them if the caller ignores them.
    """
    return_type = types.UniTuple(types.float32, 2)

    def generate_code(context: object, builder: ir.IRBuilder, signature: object, arguments: list[ir.Value]) -> ir.Value:
        scalar = builder.insert_element(ir.Constant(_REGISTER, None), arguments[0], _INT32(0))
        factor = _select_lanes(builder, scalar, [0] * _LANE_COUNT)
        focus_sums: list[ir.Value] = []
        following_sums: list[ir.Value] = []
        for pointers in _get_register_pointers(builder, focus, *arguments[1:]):
            old_focus, old_output = map(builder.load, pointers[:2])
            new_focus = _multiply_add(builder, factor, old_output, old_focus)
            builder.store(new_focus, pointers[0])
            builder.store(_multiply_add(builder, factor, old_focus, old_output), pointers[2])
            following_values, scored_values = map(builder.load, pointers[3:])
            _accumulate_product(builder, focus_sums, new_focus, scored_values)
            _accumulate_product(builder, following_sums, following_values, scored_values)
        products = ir.Constant(ir.ArrayType(ir.FloatType(), 2), None)
        products = builder.insert_value(products, _reduce_sums(builder, focus_sums), 0)
        return builder.insert_value(products, _reduce_sums(builder, following_sums), 1)

    return return_type(types.float32, focus, output, destination, following, scored), generate_code


def _get_register_pointers(builder: ir.IRBuilder, row_type: types.Record, *rows: ir.Value) -> list[list[ir.Value]]:
    """For each register-sized block of `row_type`, return a pointer into each of `rows`."""
    bases = [builder.bitcast(row, _REGISTER.as_pointer()) for row in rows]
    return [[builder.gep(base, [_INT32(block)]) for base in bases] for block in range(row_type.size // _REGISTER_BYTES)]


def _select_lanes(builder: ir.IRBuilder, register: ir.Value, lanes: Iterable[int]) -> ir.Value:
    """Return a vector of the given `lanes` of `register`."""
    indices = list(lanes)
    return builder.shuffle_vector(register, register, ir.Constant(ir.VectorType(_INT32, len(indices)), indices))


def _multiply_add(builder: ir.IRBuilder, *operands: ir.Value) -> ir.Value:
    """Compute a * b + c for the three `operands`, fused where the processor can."""
    function_type = ir.FunctionType(_REGISTER, [_REGISTER] * 3)
    function = builder.module.declare_intrinsic(f"llvm.fmuladd.v{_LANE_COUNT}f32", fnty=function_type)
    return builder.call(function, operands)


def _accumulate_product(builder: ir.IRBuilder, sums: list[ir.Value], *factors: ir.Value) -> None:
    """Add the product of `factors` to the accumulators in `sums`, round-robin."""
    is_full = len(sums) == _ACCUMULATOR_COUNT
    sums.append(_multiply_add(builder, *factors, sums.pop(0)) if is_full else builder.fmul(*factors))


def _reduce_sums(builder: ir.IRBuilder, sums: list[ir.Value]) -> ir.Value:
    """Add up all lanes of the accumulators in `sums`, by halving."""
    total = sums[0] if len(sums) == 1 else builder.fadd(*sums)
    while half := total.type.count // 2:
        total = builder.fadd(*(_select_lanes(builder, total, range(start, start + half)) for start in (0, half)))
    return builder.extract_element(total, _INT32(0))
