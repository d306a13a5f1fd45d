"""Structs: the named memory that kernels work on, declared as annotated classes.

    class Sprite(Struct):
        x: i32
        speed: f64

    class World(Struct):
        sprites: Span[Sprite]       # a view of an array
        avatar: Sprite              # a reference to another struct
        block: Const[i32]           # no kernel writes it, so the compiler may keep it in a register
        tick: Callable[[Self], int] # an entry, called as `world.tick(world)`; if unset, it does nothing and gives 0

In a kernel a struct is one pointer, and every integer field reads as a 64-bit integer. In Python, `World(...)` owns
its memory and keeps the arrays behind its spans alive; `Sprite.array(n)` is a numpy record array for a span.
Kernels cannot repoint a span, a reference or a function.
"""

from __future__ import annotations

import functools
import inspect
import math
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

T = TypeVar("T")

flag = Annotated[bool, "?"]
u8 = Annotated[int, "u1"]
i8 = Annotated[int, "i1"]
i16 = Annotated[int, "i2"]
i32 = Annotated[int, "i4"]
i64 = Annotated[int, "i8"]
f32 = Annotated[float, "f4"]
f64 = Annotated[float, "f8"]
Const = Annotated[T, "const"]

_MARGIN_BYTES = 128
_PLAIN = {int: "i8", float: "f8", bool: "?"}
_SPAN = np.dtype([("address", "i8"), ("length", "i8")], align=True)


class Span(Generic[T]):
    """A run of numbers or structs: `span[i]` and `len(span)` in a kernel, a contiguous numpy array in Python.

    Indices are never negative, and are checked only under NUMBA_BOUNDSCHECK=1.
    """

    if typing.TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...


@dataclass(frozen=True)
class Field:
    """Where a field lies and what it holds. `owner` is the struct that declared it."""

    owner: str
    offset: int
    hint: Any
    declared_const: bool

    @functools.cached_property
    def is_number(self) -> bool:
        return is_number(self.hint)

    @functools.cached_property
    def span_item(self) -> Any:
        return span_item(self.hint)

    @property
    def is_constant(self) -> bool:
        return self.declared_const or not self.is_number


def is_number(hint: Any) -> bool:
    return not (is_struct(hint) or span_item(hint) or is_function(hint))


def is_function(hint: Any) -> bool:
    return typing.get_origin(hint) is Callable


def is_struct(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Struct)


def span_item(hint: Any) -> Any:
    """What a `Span[...]` annotation holds, or None for any other annotation."""
    return typing.get_args(hint)[0] if typing.get_origin(hint) is Span else None


@functools.cache
def item_dtype(hint: Any) -> np.dtype:
    """The dtype of an array of `hint`, a number or a struct."""
    if is_struct(hint):
        return hint.dtype
    return np.dtype(_PLAIN.get(hint) or hint.__metadata__[0])


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.float64) -> np.ndarray:
    """An array that shares no cache line with any other.

    The allocator packs the tiny arrays of different threads side by side. The cores then fight over the lines between
    them, which costs two threads of a search up to a fifth of their speed.
    """
    size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(dtype).itemsize
    return np.zeros(size + 2 * _MARGIN_BYTES, np.uint8)[_MARGIN_BYTES:-_MARGIN_BYTES].view(dtype).reshape(shape)


def describe_span(array: np.ndarray, item: Any) -> tuple[int, int]:
    """The address and length by which a kernel sees `array`, flattened."""
    if array.dtype != item_dtype(item) or not array.flags.c_contiguous:
        raise TypeError(f"a span needs a contiguous array of {item_dtype(item)}, not of {array.dtype}")
    return array.ctypes.data, array.size


class Struct:
    """Base of all structs. A subclass adds fields after its parent's, and may narrow a reference to a subclass."""

    fields: ClassVar[dict[str, Field]] = {}
    dtype: ClassVar[np.dtype] = np.dtype([])
    if typing.TYPE_CHECKING:
        address: int

    def __init_subclass__(cls) -> None:
        declared = dict(cls.fields)
        for name, hint in inspect.get_annotations(cls, eval_str=True).items():
            is_const = "const" in getattr(hint, "__metadata__", ())
            hint = hint.__origin__ if is_const and hint.__metadata__ == ("const",) else hint
            declared[name] = Field(cls.__name__, 0, hint, is_const)
        cls.dtype = np.dtype([(name, _storage(field.hint)) for name, field in declared.items()], align=True)
        cls.fields = {name: replace(field, offset=_offset(cls.dtype, name)) for name, field in declared.items()}

    def __init__(self, **values: Any) -> None:
        self._attach(zeros(1, self.dtype))
        self.set(**values)

    def set(self, **values: Any) -> None:
        for name, value in values.items():
            setattr(self, name, value)

    def variables(self) -> Iterator[np.ndarray]:
        """Views of all that kernels can change through this struct, leaving out whatever is declared `Const`."""
        for name, field in self.fields.items():
            if field.declared_const or is_function(field.hint):
                continue
            if is_number(field.hint):
                yield self.__dict__["_row"][name]
            elif (held := self.__dict__.get(name)) is not None:
                yield from held.variables() if isinstance(held, Struct) else [held]

    @classmethod
    def array(cls, length: int) -> np.ndarray:
        """`length` zeroed records."""
        return np.zeros(length, cls.dtype)

    @classmethod
    def over(cls, memory: np.ndarray) -> Self:
        """The struct that lies at the start of the contiguous array `memory`."""
        struct = cls.__new__(cls)
        struct._attach(memory.reshape(-1).view(np.uint8)[: cls.dtype.itemsize].view(cls.dtype))
        return struct

    def _attach(self, row: np.ndarray) -> None:
        self.__dict__.update(_row=row, address=row.ctypes.data)

    if not typing.TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in self.fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return self._row[name].item()

        def __setattr__(self, name: str, value: Any) -> None:
            if name.startswith("_"):  # Python's own
                self.__dict__[name] = value
                return
            if name not in self.fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            field = self.fields[name]
            if field.is_number:
                self._row[name] = value
                return
            if field.span_item:
                self._row[name] = describe_span(value, field.span_item)
            elif is_function(field.hint):
                self._row[name] = 0 if value is None else _address_of(value, type(self), name)
            else:
                self._row[name] = value.address
            self.__dict__[name] = value

        def __reduce__(self) -> Any:
            raise TypeError("a struct holds addresses, and cannot be copied or pickled")


def array_of(span: Span[Any]) -> np.ndarray:
    """A struct's span as the numpy array that it is in Python. It only informs the type checker."""
    return typing.cast(np.ndarray, span)


@functools.cache
def _address_of(entry: Any, struct: type[Struct], name: str) -> int:
    """Kernels call it unchecked, so it must take and return just what the field says."""
    (_, *arguments), result = typing.get_args(struct.fields[name].hint)
    own, *rest = getattr(entry, "hints", None) or [int]
    if not (is_struct(own) and issubclass(struct, own) and rest == [*arguments, result]):
        raise TypeError(f"{struct.__name__}.{name} needs an @entry of the form {struct.fields[name].hint}")
    return entry.address


def _storage(hint: Any) -> np.dtype:
    if span_item(hint):
        return _SPAN
    return item_dtype(hint) if is_number(hint) else np.dtype("i8")


def _offset(dtype: Any, name: str) -> int:
    return dtype.fields[name][1]
