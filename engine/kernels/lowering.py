"""The LLVM code for using structs and spans, and for calling kernels.

numba's own arrays and records carry shapes, strides and reference counts through every call, and tell LLVM nothing
about aliasing. These types are bare pointers, and each access names its field, so a write to one field does not
force the others to be read again.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import (
    RefType,
    iternext_impl,
    lower_cast,
    lower_constant,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, box, lower_builtin, overload, type_callable, unbox

from .internals import Checks, checks_in, leave_note
from .numba_types import FunctionType, KernelType, SpanIterator, SpanType, StructType, field_type, stored_type, widened

INT = ir.IntType(64)
BYTES = cgutils.voidptr_t
_BAD_INDEX = "index {} is out of range for {} items"


def make_span(builder: Any, data: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, length])


def span_parts(builder: Any, span: Any) -> tuple[Any, Any]:
    return builder.extract_value(span, 0), builder.extract_value(span, 1)


def require(context: Any, builder: Any, value: Any, comparison: str, limit: Any, problem: str = _BAD_INDEX) -> None:
    """Where indices are checked, raise IndexError unless the comparison holds. Negative values never pass."""
    if checks_in(builder) is not Checks.NONE:
        with cgutils.if_unlikely(builder, builder.not_(builder.icmp_unsigned(comparison, value, limit))):
            _raise_index_error(context, builder, problem, value, limit)


def _raise_index_error(context: Any, builder: Any, problem: str, value: Any, limit: Any) -> None:
    name = getattr(builder, "kernel_name", "a function").rpartition(".")[2]
    leave_note(
        context, builder, f"{problem}, in {name}" if checks_in(builder) is Checks.STRICT else problem, value, limit
    )
    context.call_conv.return_user_exc(builder, IndexError, (f"out of bounds in {name}",))


def _require_set(context: Any, builder: Any, struct: Any, problem: str) -> None:
    if checks_in(builder) is not Checks.NONE:
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, struct)):
            context.call_conv.return_user_exc(builder, ValueError, (problem,))


def _pointer(builder: Any, base: Any, offset: Any, pointee: Any) -> Any:
    return builder.bitcast(builder.gep(base, [offset], inbounds=True), pointee.as_pointer())


def _annotate(builder: Any, access: Any, alias_class: str, constant: bool = False) -> Any:
    """Accesses of different alias classes never touch the same memory. A constant never changes within a call."""
    add = builder.module.add_metadata
    node = add([alias_class, add(["rollscope"]), INT(0)])
    access.set_metadata("tbaa", add([node, node, INT(0)]))
    if constant:
        access.set_metadata("invariant.load", add([]))
    return access


def _read(context: Any, builder: Any, base: Any, offset: Any, stored: Any, alias_class: str, constant: bool) -> Any:
    def load(pointee: Any, at: Any) -> Any:
        return _annotate(builder, builder.load(_pointer(builder, base, at, pointee)), alias_class, constant)

    if isinstance(stored, SpanType):
        return make_span(builder, load(BYTES, offset), load(INT, builder.add(offset, INT(8))))
    if isinstance(stored, types.Boolean):
        return builder.icmp_unsigned("!=", load(cgutils.int8_t, offset), cgutils.int8_t(0))
    return context.cast(builder, load(context.get_data_type(stored), offset), stored, widened(stored))


def _write(context: Any, builder: Any, base: Any, offset: Any, stored: Any, alias_class: str, value: Any) -> None:
    data = context.get_value_as_data(builder, stored, context.cast(builder, value, widened(stored), stored))
    _annotate(builder, builder.store(data, _pointer(builder, base, offset, data.type)), alias_class)


@infer_getattr
class _Fields(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct_type: StructType, name: str) -> Any:
        if method := struct_type.struct.methods.get(name):
            return KernelType(method, is_bound=True)
        return widened(field_type(struct_type, name)) if name in struct_type.struct.fields else None


@lower_getattr_generic(StructType)
def _get_field(context: Any, builder: Any, struct_type: StructType, struct: Any, name: str) -> Any:
    if name in struct_type.struct.methods:
        return struct
    _require_set(context, builder, struct, f"this {struct_type} was never set")
    field, stored = struct_type.struct.fields[name], field_type(struct_type, name)
    value = _read(context, builder, struct, INT(field.offset), stored, f"{field.owner}.{name}", field.is_constant)
    if isinstance(stored, StructType):
        _require_set(context, builder, value, f"the field '{name}' was never set")
    return value


@lower_setattr_generic(StructType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    field = signature.args[0].struct.fields[name]
    if field.is_constant:
        advice = "It is Const." if field.is_number else "Change what it holds instead."
        raise TypingError(f"Compiled code cannot assign '{name}'. {advice}")
    _require_set(context, builder, args[0], f"this {signature.args[0]} was never set")
    _write(context, builder, args[0], INT(field.offset), stored_type(field.hint), f"{field.owner}.{name}", args[1])


@lower_builtin(FunctionType, FunctionType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    takes, gives, convention = signature.args[1:], signature.return_type, context.call_conv
    result = cgutils.alloca_once_value(builder, context.get_constant_null(gives))
    with builder.if_then(cgutils.is_not_null(builder, args[0])):
        function = builder.bitcast(args[0], convention.get_function_type(gives, takes).as_pointer())
        status, value = convention.call_function(builder, function, gives, takes, args[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        builder.store(value, result)
    return builder.load(result)


@lower_constant(KernelType)
def _name_kernel(context: Any, builder: Any, kernel_type: KernelType, kernel: Any) -> Any:
    return BYTES(None)


@lower_builtin(KernelType, KernelType, types.VarArg(types.Any))
def _call_kernel(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    callee = signature.args[0]
    compiled = callee.kernel.inner(checks_in(builder))
    context.add_linking_libs([compiled.library])
    return context.call_internal(builder, compiled.fndesc, compiled.signature, args if callee.is_bound else args[1:])


@lower_cast(StructType, StructType)
def _upcast(context: Any, builder: Any, source: Any, target: Any, struct: Any) -> Any:
    return struct


def _locate(context: Any, builder: Any, span_type: SpanType, span: Any, index: Any) -> tuple[Any, Any]:
    data, length = span_parts(builder, span)
    if checks_in(builder) is Checks.AS_PYTHON:
        asked, index = index, builder.select(builder.icmp_signed("<", index, INT(0)), builder.add(index, length), index)
        with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, length)):
            _raise_index_error(context, builder, _BAD_INDEX, asked, length)
    else:
        require(context, builder, index, "<", length)
    return data, builder.mul(index, INT(span_type.item_bytes), flags=["nsw"])


def _item_at(context: Any, builder: Any, span_type: SpanType, data: Any, offset: Any) -> Any:
    if isinstance(span_type.item, StructType):
        return builder.gep(data, [offset], inbounds=True)
    return _read(context, builder, data, offset, span_type.item, span_type.name, False)


@type_callable(operator.getitem)
def _type_get_item(context: Any) -> Any:
    return lambda span, index: widened(span.item)(span, types.int64) if _is_indexing(span, index) else None


@type_callable(operator.setitem)
def _type_set_item(context: Any) -> Any:
    def typer(span: Any, index: Any, value: Any) -> Any:
        return types.none(span, types.int64, widened(span.item)) if _is_indexing(span, index) else None

    return typer


@type_callable(len)
def _type_length(context: Any) -> Any:
    return lambda span: types.int64 if isinstance(span, SpanType) else None


def _is_indexing(span: Any, index: Any) -> bool:
    return isinstance(span, SpanType) and isinstance(index, types.Integer | types.Boolean)


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    return _item_at(context, builder, span, *_locate(context, builder, span, *args))


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = signature.args[0]
    data, offset = _locate(context, builder, span, args[0], args[1])
    if isinstance(span.item, StructType):
        cgutils.raw_memmove(builder, builder.gep(data, [offset]), args[2], INT(span.item_bytes), 1)
    else:
        _write(context, builder, data, offset, span.item, span.name, args[2])
    return context.get_dummy_value()


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return span_parts(builder, args[0])[1]


@lower_builtin("getiter", SpanType)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [args[0], cgutils.alloca_once_value(builder, INT(0))])


@lower_builtin("iternext", SpanIterator)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    span, counter = signature.args[0].span, builder.extract_value(args[0], 1)
    (data, length), index = span_parts(builder, builder.extract_value(args[0], 0)), builder.load(counter)
    remains = builder.icmp_signed("<", index, length)
    result.set_valid(remains)
    with builder.if_then(remains):
        result.yield_(_item_at(context, builder, span, data, builder.mul(index, INT(span.item_bytes), flags=["nsw"])))
        builder.store(builder.add(index, INT(1), flags=["nsw"]), counter)


@overload(sum)
def _sum(span: Any) -> Any:
    def add_up(span: Any) -> Any:
        total = 0
        for item in span:
            total += item
        return total

    return add_up if isinstance(span, SpanType) else None


@box(StructType)
def _box_struct(struct_type: StructType, struct: Any, c: Any) -> Any:
    return c.box(types.int64, c.builder.ptrtoint(struct, INT))


@box(SpanType)
def _box_span(span_type: SpanType, span: Any, c: Any) -> Any:
    data, length = span_parts(c.builder, span)
    return c.box(types.UniTuple(types.int64, 2), cgutils.pack_array(c.builder, [c.builder.ptrtoint(data, INT), length]))


@unbox(StructType)
def _unbox_struct(struct_type: StructType, address: Any, c: Any) -> NativeValue:
    return NativeValue(c.pyapi.long_as_voidptr(address), is_error=c.pyapi.c_api_error())


@unbox(SpanType)
def _unbox_span(span_type: SpanType, pair: Any, c: Any) -> NativeValue:
    data = c.pyapi.long_as_voidptr(c.pyapi.tuple_getitem(pair, 0))
    length = c.pyapi.long_as_longlong(c.pyapi.tuple_getitem(pair, 1))
    return NativeValue(make_span(c.builder, data, length), is_error=c.pyapi.c_api_error())
