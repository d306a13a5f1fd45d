"""What kernels cannot say in plain Python: block copies, bit tricks, indirect calls and the clock."""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .lowering import BYTES, INT, SpanType, make_span, require, span_parts

# The function behind time.perf_counter_ns, which needs no GIL.
_CLOCK_FILLS_ARGUMENT = sys.version_info >= (3, 13)
_CLOCK = ctypes.pythonapi["PyTime_PerfCounterRaw" if _CLOCK_FILLS_ARGUMENT else "_PyTime_GetPerfCounter"]
binding.add_symbol("rollscope_clock", ctypes.cast(_CLOCK, ctypes.c_void_p).value)


def _builtin(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # pyright: ignore[reportReturnType]


@_builtin
def part(typingctx: Any, span: Any, start: Any, length: Any) -> Any:
    """part(span, start, length): the `length` items from `start`, sharing their memory."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, whole = span_parts(builder, args[0])
        require(context, builder, args[1], "<=", whole)
        require(context, builder, args[2], "<=", builder.sub(whole, args[1]))
        return make_span(builder, builder.gep(data, [builder.mul(args[1], INT(span.item_bytes))]), args[2])

    return span(span, types.int64, types.int64), generate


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
        require(context, builder, length, "<=", room)
        cgutils.raw_memmove(builder, to, data, length, target.item_bytes)
        return context.get_dummy_value()

    return types.none(target, target), generate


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

    return types.none(target), generate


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


class _Freeze(ir.Instruction):
    """LLVM's `freeze`, which llvmlite lacks."""

    def descr(self, buf: list[str]) -> None:
        buf.append(f"freeze {self.type} {self.operands[0].get_reference()}\n")


@_builtin
def trunc(typingctx: Any, value: Any) -> Any:
    """trunc(value): round towards zero. Beyond 32 bits it gives some 32-bit number, where `int` is undefined."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        converted = builder.fptosi(args[0], ir.IntType(32))
        frozen = _Freeze(builder.block, converted.type, "freeze", [converted])
        builder._insert(frozen)
        return builder.sext(frozen, INT)

    return types.int64(types.float64), generate


@_builtin
def call_at(typingctx: Any, address: Any, struct: Any, argument: Any) -> Any:
    """call_at(address, struct, argument): call an entry `(struct, int) -> int` by its `Entry.address`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        takes = (struct, types.int64)
        function = builder.inttoptr(args[0], context.call_conv.get_function_type(types.int64, takes).as_pointer())
        status, result = context.call_conv.call_function(builder, function, types.int64, takes, args[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            context.call_conv.return_status_propagate(builder, status)
        return result

    return types.int64(types.int64, struct, types.int64), generate


@_builtin
def clock_ns(typingctx: Any) -> Any:
    """clock_ns(): `time.perf_counter_ns()`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not _CLOCK_FILLS_ARGUMENT:
            clock = cgutils.get_or_insert_function(builder.module, ir.FunctionType(INT, []), "rollscope_clock")
            return builder.call(clock, [])
        result = cgutils.alloca_once(builder, INT)
        shape = ir.FunctionType(ir.IntType(32), [BYTES])
        clock = cgutils.get_or_insert_function(builder.module, shape, "rollscope_clock")
        builder.call(clock, [builder.bitcast(result, BYTES)])
        return builder.load(result)

    return types.int64(), generate
