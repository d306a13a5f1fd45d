"""The numba types of structs, spans, kernels and function fields, and how their values are held."""

import inspect
import typing
from typing import Any

from numba import from_dtype, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typeconv.castgraph import Conversion
from numba.core.typing.templates import signature
from numba.extending import models, register_model

from .structs import Struct, is_function, is_struct, item_dtype, span_item


class _KeptByName(types.Type):
    def __reduce__(self) -> Any:
        """Cached code needs only the name, and a user's class may not survive pickling."""
        return types.Opaque, (self.name,)


class StructType(_KeptByName):
    def __init__(self, struct: type[Struct]) -> None:
        self.struct = struct
        super().__init__(struct.__name__)

    @property
    def key(self) -> Any:
        return self.struct

    def can_convert_to(self, typingctx: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, StructType) and issubclass(self.struct, other.struct) else None


class SpanType(_KeptByName, types.IterableType):
    def __init__(self, item: Any) -> None:
        self.item = item  # a StructType, or the number as it is stored
        super().__init__(f"Span[{item}]")

    @property
    def key(self) -> Any:
        return self.item

    @property
    def iterator_type(self) -> Any:
        return SpanIterator(self)

    @property
    def item_bytes(self) -> int:
        if isinstance(self.item, StructType):
            return self.item.struct.dtype.itemsize
        return getattr(self.item, "bitwidth", 8) // 8


class SpanIterator(types.SimpleIteratorType):
    def __init__(self, span: SpanType) -> None:
        self.span = span
        super().__init__(f"iter({span})", widened(span.item))

    @property
    def key(self) -> Any:
        return self.span


class KernelType(types.Callable):
    """A kernel, as its caller sees it. The value of a bound method is its struct."""

    def __init__(self, kernel: Any, is_bound: bool) -> None:
        self.kernel, self.is_bound = kernel, is_bound
        super().__init__(kernel.name)

    @property
    def key(self) -> Any:
        return self.kernel, self.is_bound

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        name = self.kernel.function.__name__
        *takes, gives = map(value_type, self.kernel.hints[self.is_bound :])
        heading = inspect.Signature([*inspect.signature(self.kernel.function).parameters.values()][self.is_bound :])
        try:
            given = heading.bind(*args, **kws).arguments
        except TypeError as error:
            raise TypingError(f"In this call of {name}({', '.join(heading.parameters)}): {error}.") from None
        for parameter, wanted in zip(heading.parameters, takes, strict=True):
            if parameter in given and context.can_convert(given[parameter], wanted) is None:
                raise TypingError(f"{name} needs {wanted} for '{parameter}', and is given {given[parameter]}.")
        return signature(gives, *takes, recvr=self).replace(pysig=heading)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, sig: Any) -> Any:
        return KernelType


class FunctionType(types.Callable):
    """A struct's function field. Its first argument is the struct."""

    def __init__(self, arguments: tuple[Any, ...], result: Any) -> None:
        self.arguments, self.result = arguments, result
        super().__init__(f"Function{arguments} -> {result}")

    @property
    def key(self) -> Any:
        return self.arguments, self.result

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        if not kws and len(args) == len(self.arguments) and all(map(context.can_convert, args, self.arguments)):
            return signature(self.result, *self.arguments, recvr=self)

    def get_call_signatures(self) -> Any:
        return [signature(self.result, *self.arguments)], False

    def get_impl_key(self, sig: Any) -> Any:
        return FunctionType


def field_type(struct_type: StructType, name: str) -> Any:
    hint = struct_type.struct.fields[name].hint
    if not is_function(hint):
        return stored_type(hint)
    (_, *arguments), result = typing.get_args(hint)
    return FunctionType((struct_type, *map(value_type, arguments)), value_type(result))


def stored_type(hint: Any) -> Any:
    """The numba type of an annotation, as it lies in memory."""
    if item := span_item(hint):
        return SpanType(stored_type(item))
    return StructType(hint) if is_struct(hint) else from_dtype(item_dtype(hint))


def widened(stored: Any) -> Any:
    if isinstance(stored, types.Integer):
        return types.int64
    return types.float64 if isinstance(stored, types.Float) else stored


def value_type(hint: Any) -> Any:
    """The numba type of an annotated argument or result."""
    if hint is None:
        return types.none
    if typing.get_origin(hint) is tuple:
        return types.BaseTuple.from_types([value_type(part) for part in typing.get_args(hint)])
    return widened(stored_type(hint))


@register_model(StructType)
@register_model(FunctionType)
@register_model(KernelType)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer_type: Any) -> None:
        super().__init__(manager, pointer_type, cgutils.voidptr_t)


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, span_type: SpanType) -> None:
        super().__init__(manager, span_type, [("data", types.voidptr), ("length", types.int64)])


@register_model(SpanIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, iterator: SpanIterator) -> None:
        members = [("span", iterator.span), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, iterator, members)
