"""Intrinsics for SIMD sums of short rows and for prefetching, and aligned allocation.

The vectors are generic LLVM ones, so they compile on any processor. Rows are int16 and sums are
int32, which cannot overflow with fewer than 65,536 rows. Nothing here checks bounds.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # Callers leave out the typing context.

VECTOR_LENGTH = 24  # The universal tags fit in one row.
PREFETCH_DISTANCE = 8  # In tokens.
CACHE_LINE_BYTES = 64

# LLVM takes a vector apart between iterations unless its length is a power of two.
_LANE_COUNT = 8
_VECTOR_COUNT = VECTOR_LENGTH // _LANE_COUNT
_INT32 = ir.IntType(32)
_ROW = ir.VectorType(ir.IntType(16), _LANE_COUNT)
_SUM = ir.VectorType(_INT32, _LANE_COUNT)
_SUMS = ir.LiteralStructType([_SUM] * _VECTOR_COUNT)


def allocate_aligned_zeros(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An array that starts on a cache line, so that its rows span as few lines as possible."""
    byte_count = math.prod(shape) * np.dtype(dtype).itemsize
    buffer = np.zeros(byte_count + CACHE_LINE_BYTES, np.uint8)
    return buffer[-buffer.ctypes.data % CACHE_LINE_BYTES :][:byte_count].view(dtype).reshape(shape)


class _AccumulatorType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Accumulator")


@register_model(_AccumulatorType)
class _AccumulatorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _SUMS)


_ACCUMULATOR = _AccumulatorType()


def _is_flat(array: Any, dtype: Any) -> bool:
    return array.dtype == dtype and array.ndim == 1 and array.layout == "C"


def _get_pointer(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """The address given by the last two arguments, an array and an index."""
    array = context.make_array(signature.args[-2])(context, builder, args[-2])
    start = context.cast(builder, args[-1], signature.args[-1], types.intp)
    return builder.bitcast(builder.gep(array.data, [start]), pointee.as_pointer())


@intrinsic
def create_accumulator(typing_context: Any) -> Any:
    """VECTOR_LENGTH int32 zeros, held in registers."""
    return _ACCUMULATOR(), lambda context, builder, signature, args: ir.Constant(_SUMS, None)


@intrinsic
def accumulate_row(typing_context: Any, accumulator: Any, array: Any, start: Any) -> Any:
    """accumulator + array[start : start + VECTOR_LENGTH], for an int16 `array`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums, first = args[0], _get_pointer(context, builder, signature, args, _ROW)
        for i in range(_VECTOR_COUNT):
            row = builder.sext(builder.load(builder.gep(first, [_INT32(i)]), align=2), _SUM)
            sums = builder.insert_value(sums, builder.add(builder.extract_value(sums, i), row), i)
        return sums

    signature = _ACCUMULATOR(accumulator, array, start)
    return (signature, generate_code) if _is_flat(array, types.int16) else None


@intrinsic
def store_accumulator(typing_context: Any, accumulator: Any, array: Any, start: Any) -> Any:
    """array[start : start + VECTOR_LENGTH] = accumulator, for an int32 `array`."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = _get_pointer(context, builder, signature, args, _SUM)
        for i in range(_VECTOR_COUNT):
            target = builder.gep(first, [_INT32(i)])
            builder.store(builder.extract_value(args[0], i), target, align=4)
        return context.get_dummy_value()

    signature = types.none(accumulator, array, start)
    return (signature, generate_code) if _is_flat(array, types.int32) else None


@intrinsic
def prefetch_element(typing_context: Any, array: Any, index: Any) -> Any:
    """Begin to load `array[index]` into the processor's cache."""

    def generate_code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, args, ir.IntType(8))
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, _INT32, _INT32, _INT32])
        function = builder.module.declare_intrinsic("llvm.prefetch.p0", (), function_type)
        # The flags are: for reading, high locality, data cache.
        builder.call(function, [pointer, _INT32(0), _INT32(3), _INT32(1)])
        return context.get_dummy_value()

    return types.none(array, index), generate_code
