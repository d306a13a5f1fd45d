"""SIMD: 32 floats as one value in a kernel, with + - * /. LLVM maps them onto the processor's vector registers."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .lowering import INT, require, span_parts

SIMD_WIDTH = 32
HALF_WIDTH = SIMD_WIDTH // 2
_VECTOR = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_ZEROS = ir.Constant(_VECTOR, None)


class _SimdType(types.Type):
    pass


_SIMD = _SimdType("Simd")


@register_model(_SimdType)
class _SimdModel(models.PrimitiveModel):
    def __init__(self, manager: Any, simd_type: _SimdType) -> None:
        super().__init__(manager, simd_type, _VECTOR)


def _builtin(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # pyright: ignore[reportReturnType]


def _pointer(context: Any, builder: Any, span: Any, start: Any, width: int = SIMD_WIDTH) -> Any:
    data, length = span_parts(builder, span)
    require(context, builder, start, "<", length)
    require(context, builder, builder.add(start, INT(width)), "<=", length)
    first = builder.gep(data, [builder.mul(start, INT(4))])
    return builder.bitcast(first, ir.VectorType(ir.FloatType(), width).as_pointer())


def _resized(builder: Any, vector: Any, width: int) -> Any:
    """Cut short, or filled up with zeros."""
    lanes = ir.Constant(ir.VectorType(ir.IntType(32), width), list(range(width)))
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), lanes)


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{SIMD_WIDTH}f32"), args, **options
    )


def _as_simd(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _SIMD:
        return value
    first = builder.insert_element(_ZEROS, context.cast(builder, value, kind, types.float32), ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZEROS, ir.Constant(ir.VectorType(ir.IntType(32), SIMD_WIDTH), None))


@_builtin
def load(typingctx: Any, span: Any, start: Any) -> Any:
    """load(span, start): SIMD_WIDTH items of a span of f32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, *args), align=4)

    return _SIMD(span, types.int64), generate


@_builtin
def store(typingctx: Any, span: Any, start: Any, value: Any) -> Any:
    """store(span, start, value): the reverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _pointer(context, builder, args[0], args[1]), align=4)
        return context.get_dummy_value()

    return types.none(span, types.int64, _SIMD), generate


@_builtin
def load_half(typingctx: Any, span: Any, start: Any) -> Any:
    """load_half(span, start): HALF_WIDTH items, and then zeros."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = builder.load(_pointer(context, builder, args[0], args[1], HALF_WIDTH), align=4)
        return _resized(builder, half, SIMD_WIDTH)

    return _SIMD(span, types.int64), generate


@_builtin
def store_half(typingctx: Any, span: Any, start: Any, value: Any) -> Any:
    """store_half(span, start, value): the reverse of `load_half`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = _resized(builder, args[2], HALF_WIDTH)
        builder.store(half, _pointer(context, builder, args[0], args[1], HALF_WIDTH), align=4)
        return context.get_dummy_value()

    return types.none(span, types.int64, _SIMD), generate


@_builtin
def zeros(typingctx: Any) -> Any:
    return _SIMD(), lambda context, builder, signature, args: _ZEROS


@_builtin
def total(typingctx: Any, value: Any) -> Any:
    """total(value): the sum of its numbers."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = ir.FloatType()(-0.0)
        return builder.fpext(
            _call(builder, "vector.reduce.fadd", start.type, start, args[0], fastmath=("reassoc",)), ir.DoubleType()
        )

    return types.float64(_SIMD), generate


@_builtin
def root(typingctx: Any, value: Any) -> Any:
    """root(value): each number's square root."""
    return _SIMD(_SIMD), lambda context, builder, signature, args: _call(builder, "sqrt", _VECTOR, args[0])


@_builtin
def where_positive(typingctx: Any, test: Any, value: Any) -> Any:
    """where_positive(test, value): `value` where `test` is above 0, and 0 elsewhere."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _ZEROS), args[1], _ZEROS)

    return _SIMD(_SIMD, _SIMD), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Between two SIMD values, or between one and a number, which is broadcast."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = (_as_simd(context, builder, value, kind) for value, kind in zip(args, signature.args, strict=True))
        return getattr(builder, instruction)(*operands, flags=("contract",))

    type_callable(operation)(lambda context: lambda left, right: _SIMD if _SIMD in (left, right) else None)
    for kinds in ((_SimdType, _SimdType), (_SimdType, types.Number), (types.Number, _SimdType)):
        lower_builtin(operation, *kinds)(generate)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
