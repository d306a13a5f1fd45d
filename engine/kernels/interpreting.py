"""Running users' kernels as plain Python, so that `print`, `breakpoint` and debuggers work in them.

The kernels are given views, which read and write the same memory as compiled code and by the same rules. Compiled code
calls back into them, and the library's kernels stay compiled.
"""

import ctypes
import operator
import os
import time
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from . import faults
from .structs import Span, Struct, describe_span, is_function, is_struct, item_dtype, span_item

DEBUG = "ROLLSCOPE_DEBUG"
_FAILED = -1  # as a kernel's status

by_address: dict[int, Callable[..., Any]] = {}  # the kernels that function fields hold


def is_debugging() -> bool:
    return os.environ.get(DEBUG, "") not in ("", "0")


class SpanView:
    def __init__(self, item: Any, address: int, length: int) -> None:
        self.item, self.address, self.length = item, address, length
        self.item_bytes = item_dtype(item).itemsize

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(self.length))

    def __getitem__(self, index: int) -> Any:
        address = self._locate(index)
        return StructView(self.item, address) if is_struct(self.item) else _memory(address, self.item)[0].item()

    def __setitem__(self, index: int, value: Any) -> None:
        if is_struct(self.item):
            ctypes.memmove(self._locate(index), to_native(value, self.item), self.item_bytes)
        else:
            _memory(self._locate(index), self.item)[:] = np.asarray(value)

    def __repr__(self) -> str:
        return f"Span({list(self)})"

    def _locate(self, index: int) -> int:
        if not -self.length <= operator.index(index) < self.length:
            raise IndexError(f"index {index} is out of range for {self.length} items")
        return self.address + index % self.length * self.item_bytes


class StructView:
    def __init__(self, kind: type[Struct], address: int) -> None:
        vars(self).update(_kind=kind, _address=address)

    def __getattr__(self, name: str) -> Any:
        kind = self._kind
        if name in kind.methods:
            return kind.methods[name].__get__(self)
        hint, address = self._locate(name)
        if kind.fields[name].is_number:
            return _memory(address, hint)[0].item()
        words = _memory(address, int, 2 if span_item(hint) else 1).tolist()
        if is_function(hint):
            return by_address.get(words[0], lambda *arguments: 0)
        if is_struct(hint) and not words[0]:
            raise ValueError(f"the field '{name}' was never set")
        return from_native(words if span_item(hint) else words[0], hint)

    def __setattr__(self, name: str, value: Any) -> None:
        hint, address = self._locate(name)
        if self._kind.fields[name].is_constant:
            raise TypeError(f"compiled code cannot assign '{name}'")
        _memory(address, hint)[:] = np.asarray(value)

    def __repr__(self) -> str:
        numbers = [f"{name}={getattr(self, name)}" for name, field in self._kind.fields.items() if field.is_number]
        return f"{self._kind.__name__}({', '.join(numbers)})"

    def _locate(self, name: str) -> tuple[Any, int]:
        if not (field := self._kind.fields.get(name)):
            raise AttributeError(f"{self._kind.__name__} has no field {name!r}")
        return field.hint, self._address + field.offset


def _memory(address: int, number: Any, count: int = 1) -> np.ndarray:
    dtype = item_dtype(number)
    return np.frombuffer(memoryview((ctypes.c_char * (count * dtype.itemsize)).from_address(address)), dtype)


def to_native(value: Any, hint: Any) -> Any:
    """A Python argument as a compiled entry takes it."""
    if item := span_item(hint):
        if isinstance(value, SpanView) and item_dtype(value.item) == item_dtype(item):
            return value.address, value.length
        return describe_span(typing.cast(np.ndarray, value), item)
    if is_struct(hint):
        kind = value._kind if isinstance(value, StructView) else type(value)
        if not issubclass(kind, hint):
            raise TypeError(f"expected a {hint.__name__}, not {kind.__name__}")
        return value._address if isinstance(value, StructView) else value.address
    return value


def from_native(value: Any, hint: Any) -> Any:
    if item := span_item(hint):
        return SpanView(item, *value)
    if typing.get_origin(hint) is tuple:
        return tuple(map(from_native, value, typing.get_args(hint)))
    return StructView(hint, value) if is_struct(hint) else value


def callback(function: Callable[..., Any], hints: Sequence[Any]) -> Any:
    """`function` as machine code that a function field can hold. It follows numba's calling convention."""
    *arguments, result = hints
    words = [word for hint in arguments for word in _words(hint)]

    def call(result_address: int, exception_address: int, *given: Any) -> int:
        rest = iter(given)
        try:
            natives = [(next(rest), next(rest)) if span_item(hint) else next(rest) for hint in arguments]
            answer = function(*map(from_native, natives, arguments))
            if result is not None:
                _words(result)[0].from_address(result_address).value = answer
        except BaseException as error:
            faults.hold(error)
            return _FAILED
        return 0

    return ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, *words)(call)


def _words(hint: Any) -> list[Any]:
    if span_item(hint) or is_struct(hint):
        return [ctypes.c_int64] * (2 if span_item(hint) else 1)
    return [{"b": ctypes.c_bool, "f": ctypes.c_double}.get(item_dtype(hint).kind, ctypes.c_int64)]


def _part(span: SpanView, start: int, length: int) -> SpanView:
    if not 0 <= start <= start + length <= len(span):
        raise IndexError(f"{length} items from {start} are out of range for {len(span)} items")
    return SpanView(span.item, span.address + start * span.item_bytes, length)


def _copy(target: SpanView, source: SpanView) -> None:
    address, length = to_native(source, Span[target.item])
    ctypes.memmove(_part(target, 0, length).address, address, length * target.item_bytes)


def _clear(target: SpanView | StructView) -> None:
    if isinstance(target, SpanView):
        ctypes.memset(target.address, 0, len(target) * target.item_bytes)
    else:
        ctypes.memset(target._address, 0, target._kind.dtype.itemsize)


INTRINSICS: dict[str, Callable[..., Any]] = {
    "part": _part,
    "copy": _copy,
    "clear": _clear,
    "clock_ns": time.perf_counter_ns,
    "shift_right": lambda value, bits: value % 2**64 >> bits if bits else value,
    "wrapping_add": lambda a, b: (a + b + 2**63) % 2**64 - 2**63,
    "wrapping_multiply": lambda a, b: (a * b + 2**63) % 2**64 - 2**63,
    "pick": lambda condition, chosen, otherwise: chosen if condition else otherwise,
    "prefetch": lambda span, index: None,
    "lowest_bit": lambda value: (value & -value).bit_length() - 1 if value else 64,
}
