"""What kernels cannot say in plain Python: block copies, bit tricks and the clock."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .internals import CLOCK_FILLS_ARGUMENT, CLOCK_SYMBOL, type_of_intrinsic
from .interpreting import INTRINSICS
from .jit import inline
from .lowering import BYTES, INT, make_span, require, span_parts
from .numba_types import SpanType, StructType


class _Intrinsic:
    """It also has a Python form, for kernels that are being debugged."""

    def __init__(self, typer: Callable[..., Any]) -> None:
        self.made_from, self.__doc__ = typer, typer.__doc__
        self._intrinsic = intrinsic(typer)

    @property
    def _numba_type_(self) -> Any:
        return type_of_intrinsic(self._intrinsic)

    def __call__(self, *args: Any) -> Any:
        return INTRINSICS[self.made_from.__name__](*args)


def _builtin(typer: Callable[..., Any]) -> Callable[..., Any]:
    return _Intrinsic(typer)


@_builtin
def part(typingctx: Any, span: Any, start: Any, length: Any) -> Any:
    """part(span, start, length): the `length` items from `start`, sharing their memory."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, whole = span_parts(builder, args[0])
        require(context, builder, args[1], "<=", whole, "a part cannot start at {} of {} items")
        require(context, builder, args[2], "<=", builder.sub(whole, args[1]), "a part of {} items does not fit in {}")
        return make_span(builder, builder.gep(data, [builder.mul(args[1], INT(span.item_bytes))]), args[2])

    return (span(span, types.int64, types.int64), generate) if isinstance(span, SpanType) else None


@_builtin
def view_like(typingctx: Any, span: Any, example: Any) -> Any:
    """view_like(span, example): the memory of `span` as items of the kind that `example` holds.

    Within one entry, reach that memory through one kind of span only, or through `copy` and `clear`.
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, length = span_parts(builder, args[0])
        size = builder.mul(length, INT(span.item_bytes))
        return make_span(builder, data, builder.udiv(size, INT(example.item_bytes)))

    return example(span, example), generate


@_builtin
def copy(typingctx: Any, target: Any, source: Any) -> Any:
    """copy(target, source): all of `source` to the start of `target`. They may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (to, room), (data, length) = span_parts(builder, args[0]), span_parts(builder, args[1])
        require(context, builder, length, "<=", room, "a copy of {} items does not fit in {}")
        cgutils.raw_memmove(builder, to, data, length, target.item_bytes)
        return context.get_dummy_value()

    return (types.none(target, target), generate) if isinstance(target, SpanType) and source == target else None


@_builtin
def clear(typingctx: Any, target: Any) -> Any:
    """clear(target): zero a whole span or struct."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if isinstance(target, SpanType):
            data, length = span_parts(builder, args[0])
            cgutils.memset(builder, data, builder.mul(length, INT(target.item_bytes)), 0)
        else:
            cgutils.memset(builder, args[0], INT(target.struct.dtype.itemsize), 0)
        return context.get_dummy_value()

    return (types.none(target), generate) if isinstance(target, SpanType | StructType) else None


@_builtin
def shift_right(typingctx: Any, value: Any, bits: Any) -> Any:
    """shift_right(value, bits): shift in zeros, as for an unsigned number."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, args: builder.lshr(*args)


@_builtin
def wrapping_add(typingctx: Any, a: Any, b: Any) -> Any:
    """wrapping_add(a, b): the sum modulo 2⁶⁴. Plain `+` lets the compiler assume that it never overflows."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, args: builder.add(*args)


@_builtin
def wrapping_multiply(typingctx: Any, a: Any, b: Any) -> Any:
    """wrapping_multiply(a, b): the product modulo 2⁶⁴."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, args: builder.mul(*args)


@_builtin
def lowest_bit(typingctx: Any, value: Any) -> Any:
    """lowest_bit(value): the position of the lowest set bit, or 64 if there is none."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@_builtin
def pick(typingctx: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    """pick(condition, chosen, otherwise): one of two numbers, with no branch for the processor to mispredict."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = builder.select(*args)
        result.set_metadata("unpredictable", builder.module.add_metadata([]))
        return result

    number = types.float64 if types.float64 in (chosen, otherwise) else types.int64
    return number(types.boolean, number, number), generate


@_builtin
def prefetch(typingctx: Any, span: Any, index: Any) -> Any:
    """prefetch(span, index): start to bring an item into the processor's cache. Any index is harmless."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [BYTES, word, word, word])
        address = builder.gep(span_parts(builder, args[0])[0], [builder.mul(args[1], INT(span.item_bytes))])
        reading, keeping, data = word(0), word(3), word(1)
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, reading, keeping, data])
        return context.get_dummy_value()

    return (types.none(span, types.int64), generate) if isinstance(span, SpanType) else None


@_builtin
def clock_ns(typingctx: Any) -> Any:
    """clock_ns(): `time.perf_counter_ns()`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not CLOCK_FILLS_ARGUMENT:
            clock = cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT, []), CLOCK_SYMBOL)
            return builder.call(clock, [])
        result = cgutils.alloca_once(builder, INT)
        shape = ir.FunctionType(ir.IntType(32), [BYTES])
        clock = cgutils.get_or_insert_function(builder.module, shape, CLOCK_SYMBOL)
        builder.call(clock, [builder.bitcast(result, BYTES)])
        return builder.load(result)

    return types.int64(), generate


@inline
def trunc(value: float) -> int:
    """Round towards zero. Beyond 32 bits, where `int` differs between processors, it gives −2³¹."""
    return int(value) if abs(value) < 2.0**31 else -(2**31)
