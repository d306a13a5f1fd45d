"""32 single-precision numbers as one value in a kernel, with + - * /. LLVM maps them onto the processor's vectors."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ....engine.kernels.lowering import INT, require, span_parts

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)


class _LanesType(types.Type):
    pass


_LANES = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: _LanesType) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


def _builtin(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # pyright: ignore[reportReturnType]


def _pointer(context: Any, builder: Any, span: Any, start: Any) -> Any:
    data, length = span_parts(builder, span)
    require(context, builder, start, "<", length)
    require(context, builder, builder.add(start, INT(LANES)), "<=", length)
    return builder.bitcast(builder.gep(data, [builder.mul(start, INT(4))]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, result: Any, *args: Any, **options: Any) -> Any:
    shape = ir.FunctionType(result, [argument.type for argument in args])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v{LANES}f32"), args, **options
    )


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _LANES:
        return value
    first = builder.insert_element(_ZEROS, context.cast(builder, value, kind, types.float32), ir.IntType(32)(0))
    return builder.shuffle_vector(first, _ZEROS, ir.Constant(ir.VectorType(ir.IntType(32), LANES), None))


@_builtin
def lanes(typingctx: Any, span: Any, start: Any) -> Any:
    """lanes(span, start): that many items of a span of f32."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, *args), align=4)

    return _LANES(span, types.int64), generate


@_builtin
def put(typingctx: Any, span: Any, start: Any, value: Any) -> Any:
    """put(span, start, value): the reverse of `lanes`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _pointer(context, builder, args[0], args[1]), align=4)
        return context.get_dummy_value()

    return types.none(span, types.int64, _LANES), generate


@_builtin
def zeros(typingctx: Any) -> Any:
    return _LANES(), lambda context, builder, signature, args: _ZEROS


@_builtin
def total(typingctx: Any, value: Any) -> Any:
    """total(value): the sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = ir.FloatType()(-0.0)
        return builder.fpext(
            _call(builder, "vector.reduce.fadd", start.type, start, args[0], fastmath=("reassoc",)), ir.DoubleType()
        )

    return types.float64(_LANES), generate


@_builtin
def root(typingctx: Any, value: Any) -> Any:
    """root(value): each lane's square root."""
    return _LANES(_LANES), lambda context, builder, signature, args: _call(builder, "sqrt", _VECTOR, args[0])


@_builtin
def where_positive(typingctx: Any, test: Any, value: Any) -> Any:
    """where_positive(test, value): `value` in the lanes where `test` is above 0, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", args[0], _ZEROS), args[1], _ZEROS)

    return _LANES(_LANES, _LANES), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Between lanes, or between lanes and a number, which stands for itself in every lane."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = (_as_lanes(context, builder, value, kind) for value, kind in zip(args, signature.args, strict=True))
        return getattr(builder, instruction)(*operands, flags=("contract",))

    type_callable(operation)(lambda context: lambda left, right: _LANES if _LANES in (left, right) else None)
    for kinds in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
        lower_builtin(operation, *kinds)(generate)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
