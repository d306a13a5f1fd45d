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

A number may have a default. A kernel in the class's body is a method; one that has a function field's name fills it.
"""

from __future__ import annotations

import difflib
import functools
import inspect
import math
import typing
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from struct import Struct as Packer
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from .faults import mistake_in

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

KINDS = "Use int, float, bool, a struct, or a Span of one of those."

_PACKAGE = __name__.partition(".")[0]
_MARGIN_BYTES = 128
_MISSPELT = 0.75  # how alike two names are, as begin_rollout and begin_playout
_PLAIN = {int: "i8", float: "f8", bool: "?"}
_SPAN = np.dtype([("address", "i8"), ("length", "i8")], align=True)
_pack_span = Packer("=qq").pack_into


class Span(Generic[T]):
    """A run of numbers or structs: `span[i]`, `len` and `for` in a kernel, a contiguous numpy array in Python.

    In this package's kernels, indices are never negative, and are checked only under NUMBA_BOUNDSCHECK=1.
    """

    if typing.TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __len__(self) -> int: ...
        def __iter__(self) -> Iterator[T]: ...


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

    @functools.cached_property
    def span_dtype(self) -> np.dtype | None:
        return item_dtype(self.span_item) if self.span_item else None

    @functools.cached_property
    def is_function(self) -> bool:
        return is_function(self.hint)

    @property
    def is_constant(self) -> bool:
        return self.declared_const or not self.is_number


def is_ours(definition: Any) -> bool:
    """Whether a function or a class is this package's, and so trusted with memory."""
    return str(definition.__module__).startswith(f"{_PACKAGE}.")


def is_storable(hint: Any) -> bool:
    item = span_item(hint) or hint
    return is_struct(item) or (item.__origin__ if typing.get_origin(item) is Annotated else item) in (int, float, bool)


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
    _require_array(array, item_dtype(item), "a span")
    return array.ctypes.data, array.size


def _require_array(array: np.ndarray, dtype: np.dtype, name: str) -> None:
    if not isinstance(array, np.ndarray):
        raise TypeError(f"{name} needs a numpy array of {dtype}, not a {type(array).__name__}")
    if array.dtype != dtype or not array.flags.c_contiguous:
        given = f"of {array.dtype}" if array.flags.c_contiguous else "a strided view"
        raise TypeError(f"{name} needs a contiguous array of {dtype}, not {given}")


class Struct:
    """Base of all structs. A subclass adds fields after its parent's, and may narrow a reference to a subclass."""

    fields: ClassVar[dict[str, Field]] = {}
    dtype: ClassVar[np.dtype] = np.dtype([])
    methods: ClassVar[dict[str, Any]] = {}  # kernels
    _defaults: ClassVar[dict[str, Any]] = {}
    if typing.TYPE_CHECKING:
        address: int

    def __init_subclass__(cls) -> None:
        declared = dict(cls.fields)
        for name, hint in inspect.get_annotations(cls, eval_str=True).items():
            is_const = "const" in getattr(hint, "__metadata__", ())
            hint = hint.__origin__ if is_const and hint.__metadata__ == ("const",) else hint
            if not (is_storable(hint) or is_function(hint)):
                raise TypeError(f"{cls.__name__}.{name} cannot be {inspect.formatannotation(hint)}. {KINDS}")
            if name in ("address", "fields", "dtype", "methods"):
                raise TypeError(f"{cls.__name__}.{name} needs another name, since every struct uses that one.")
            if name in declared and not _may_replace(hint, declared[name].hint):
                raise TypeError(f"{cls.__name__}.{name} needs another name, since {declared[name].owner} has that one.")
            declared[name] = Field(cls.__name__, 0, hint, is_const)
        layout = [(name, _storage(field.hint)) for name, field in declared.items()]
        cls.dtype = np.dtype(layout or [("_unused", "u1")], align=True)
        cls.fields = {name: replace(field, offset=_offset(cls.dtype, name)) for name, field in declared.items()}
        cls._adopt_members()

    @classmethod
    def _adopt_members(cls) -> None:
        """Take the methods and the fields' defaults from the class's body."""
        kernels = {name: member for name, member in vars(cls).items() if hasattr(member, "as_method")}
        for name in (vars(cls).keys() & {*cls.fields, *cls.methods}) - kernels.keys():
            if name in cls.methods or not cls.fields[name].is_number:
                raise TypeError(f"{cls.__name__}.{name} must be set in __init__ or, if it is a method, be @compiled.")
            cls._defaults = cls._defaults | {name: vars(cls)[name]}
            delattr(cls, name)
        cls.methods = {name: each.as_method(cls, name in cls.fields) for name, each in (cls.methods | kernels).items()}
        for name, method in cls.methods.items():
            setattr(cls, name, method)
        if not is_ours(cls):
            cls._refuse_misspelt(kernels)

    @classmethod
    def _refuse_misspelt(cls, kernels: dict[str, Any]) -> None:
        """A function field that is left unset does nothing, so a slip in a method's name would go unnoticed."""
        unset = [name for name, field in cls.fields.items() if field.is_function and name not in cls.methods]
        called = {name for method in cls.methods.values() for name in method.function.__code__.co_names}
        for name in kernels.keys() - called - cls.fields.keys():
            for meant in difflib.get_close_matches(name, unset, 1, _MISSPELT):
                problem = f"Nothing calls '{name}'. Did you mean '{meant}'? If not, give it a name that is less alike."
                raise mistake_in(kernels[name].function, problem)

    def __init__(self, **values: Any) -> None:
        self._attach(np.zeros(self.dtype.itemsize + 2 * _MARGIN_BYTES, np.uint8)[_MARGIN_BYTES:])
        self.set(**self._defaults | values | {name: each for name, each in self.methods.items() if name in self.fields})

    def set(self, **values: Any) -> None:
        assign = self.__setattr__  # which is quicker than `setattr`, and every variation of a level sets hundreds
        for name, value in values.items():
            assign(name, value)

    def view_of(self, name: str) -> np.ndarray:
        """A number field as an array of one item, which keeps only the struct's own bytes alive."""
        return self.__dict__["_row"][name]

    def variables(self) -> Iterator[np.ndarray]:
        """Views of all that kernels can change through this struct, leaving out whatever is declared `Const`."""
        for name, field in self.fields.items():
            if field.declared_const or field.is_function:
                continue
            if field.is_number:
                yield self.view_of(name)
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
        struct._attach(memory.reshape(-1).view(np.uint8))
        return struct

    def _attach(self, memory: np.ndarray) -> None:
        """`memory` is bytes, and may go on past the struct."""
        self.__dict__.update(_row=np.ndarray(1, self.dtype, memory), _bytes=memory.data, address=memory.ctypes.data)

    if not typing.TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in ("_row", "_bytes"):
                raise TypeError(f"{type(self).__name__}.__init__ must call super().__init__() first")
            if name not in self.fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            return self._row[name].item()

        def __setattr__(self, name: str, value: Any) -> None:
            if (field := self.fields.get(name)) is None:
                if not name.startswith("_"):  # Python's own
                    advice = "Declare it in the class, or start its name with _ if only Python uses it."
                    raise AttributeError(f"{type(self).__name__} has no field {name!r}. {advice}")
            elif field.is_number:
                self._row[name] = value
                return
            elif field.span_dtype is not None:
                _require_array(value, field.span_dtype, f"{type(self).__name__}.{name}")
                _pack_span(self._bytes, field.offset, value.ctypes.data, value.size)
            elif field.is_function:
                self._row[name] = 0 if value is None else _fitting(value, type(self), name).address
            elif isinstance(value, field.hint):
                self._row[name] = value.address
            else:
                raise TypeError(f"{type(self).__name__}.{name} needs a {field.hint.__name__}, not {value!r}")
            self.__dict__[name] = value

        def __reduce__(self) -> Any:
            raise TypeError("a struct holds addresses, and cannot be copied or pickled")


def array_of(span: Span[Any]) -> np.ndarray:
    """A struct's span as the numpy array that it is in Python. It only informs the type checker."""
    return typing.cast(np.ndarray, span)


@functools.cache
def _fitting(entry: Any, struct: type[Struct], name: str) -> Any:
    """Kernels call it unchecked, so it must take and return just what the field says."""
    (_, *arguments), result = typing.get_args(struct.fields[name].hint)
    own, *rest = getattr(entry, "hints", None) or [int]
    if not (is_struct(own) and issubclass(struct, own) and rest == [*arguments, result]):
        takes = ", ".join(["self", *(getattr(hint, "__name__", "") for hint in arguments)])
        form = f"({takes}) -> {getattr(result, '__name__', None)}"
        problem = f"{struct.__name__}.{name} needs an @entry or a compiled method of the form {form}."
        if hasattr(entry, "owner") and entry.owner:
            raise mistake_in(entry.function, problem)
        raise TypeError(problem)
    return entry


def _may_replace(hint: Any, inherited: Any) -> bool:
    """The parent's kernels must still find what they expect there."""
    return hint == inherited or (is_struct(hint) and is_struct(inherited) and issubclass(hint, inherited))


def _storage(hint: Any) -> np.dtype:
    if span_item(hint):
        return _SPAN
    return item_dtype(hint) if is_number(hint) else np.dtype("i8")


def _offset(dtype: Any, name: str) -> int:
    return dtype.fields[name][1]
