"""All that a kernel's machine code is made from, as text to be hashed.

It follows the names that the function really uses, however they were imported: other kernels, constants, and the
layouts of structs. It reads the loaded objects and not their files, so an edit made after the import cannot mislead it.
"""

import enum
import functools
import hashlib
import inspect
import sys
import types
import typing
from typing import Any

import numpy as np

from .structs import is_ours, is_struct, span_item

_SOURCES = ("made_from", "py_func", "__wrapped__", "fget")
_LIBRARIES = sys.stdlib_module_names | {"llvmlite", "numba", "numpy"}  # their versions stand for their code


def describe(kernel: Any) -> str:
    return "\n".join(_lines(kernel, with_methods=True))


def _lines(value: Any, with_methods: bool = False) -> list[str]:
    walk = _Walk(with_methods)
    walk.describe(value, ())
    return walk.lines


class _Walk:
    def __init__(self, with_methods: bool) -> None:
        self.lines: list[str] = []
        self._with_methods = with_methods
        self._seen: dict[Any, int] = {}

    def describe(self, value: Any, names: tuple[str, ...]) -> None:
        """`names` are those in the code that refers to `value`. Of a module or a class, only they can matter."""
        if isinstance(value, str | int | float):
            self.lines.append(repr(value))
        elif source := _source_of(value):
            self.describe(source, names)
        elif is_struct(value):
            self.lines.append(_describe_struct(value))
            if self._with_methods and value not in self._seen:
                self._seen[value] = len(self._seen)
                self.describe(_methods_within(value), ())
        elif isinstance(value, types.FunctionType | types.ModuleType | type):
            self._describe_once(value, names)
        elif isinstance(value, np.ndarray):
            self.lines.append(f"{value.dtype} {value.shape} {value.tobytes().hex()}")
        elif isinstance(value, frozenset | set):
            self.lines.append(repr(sorted(map(repr, value))))
        elif parts := (value if isinstance(value, tuple | list) else _parts_of_hint(value)):
            self.lines.append(f"{type(value).__name__} {len(parts)} {getattr(value, '_fields', '')}")
            for part in parts:
                self.describe(part, names)
        else:
            self.lines.append(repr(value))

    def _describe_once(self, value: Any, names: tuple[str, ...]) -> None:
        key = value if isinstance(value, types.FunctionType | enum.EnumType) else (value, names)
        if key in self._seen:
            self.lines.append(f"as {self._seen[key]}")
            return
        self._seen[key] = len(self._seen)
        module = value.__name__ if isinstance(value, types.ModuleType) else value.__module__
        self.lines.append(f"{module} {value.__name__}")
        if module.partition(".")[0] in _LIBRARIES:
            return
        if isinstance(value, types.FunctionType):
            self._describe_function(value)
        elif isinstance(value, enum.EnumType):
            self.lines.append(repr(dict(value.__members__)))
        else:
            self.describe([(name, vars(value)[name]) for name in names if name in vars(value)], names)

    def _describe_function(self, function: types.FunctionType) -> None:
        text, names = _describe_code(function.__code__)
        self.lines.append(text)
        if not is_ours(function):  # its notes count lines from its first
            self.lines.append(
                repr([line and line - function.__code__.co_firstlineno for *_, line in function.__code__.co_lines()])
            )
        if "lower_builtin" in function.__globals__:  # its module also teaches numba operators, which have no names
            self.lines.append(_source_text(function.__module__))
        used = [function.__globals__[name] for name in names if name in function.__globals__]
        captured = [cell.cell_contents for cell in function.__closure__ or ()]
        hints = list(inspect.get_annotations(function, eval_str=True).values())
        self.describe((used, captured, hints, function.__defaults__), names)


def _source_of(value: Any) -> Any:
    """The Python function behind a kernel, a function of numba's `njit`, an intrinsic or a property."""
    if isinstance(value, type) or not (callable(value) or isinstance(value, property)):
        return None
    for name in _SOURCES:
        if source := getattr(value, name, None):
            return source
    return None


@functools.cache
def _describe_struct(struct: Any) -> str:
    fields = [
        (name, field.owner, field.offset, field.hint, field.declared_const) for name, field in struct.fields.items()
    ]
    parents = [parent.__name__ for parent in struct.__mro__]
    return hashlib.sha256(" ".join(_lines((struct.__module__, parents, fields))).encode()).hexdigest()


@functools.cache
def _methods_within(struct: Any) -> list[Any]:
    """Its own, and those of the structs that it holds."""
    held = [span_item(field.hint) or field.hint for field in struct.fields.values()]
    return [*struct.methods.values(), *(method for each in held if is_struct(each) for method in _methods_within(each))]


@functools.cache
def _source_text(module: str) -> str:
    return inspect.getsource(sys.modules[module])


def _parts_of_hint(value: Any) -> tuple[Any, ...]:
    return (typing.get_origin(value), *typing.get_args(value)) if typing.get_origin(value) else ()


@functools.cache
def _describe_code(code: types.CodeType) -> tuple[str, tuple[str, ...]]:
    """Its instructions and constants, and the global names and attributes in it, nested functions included."""
    texts, names = [code.co_code.hex(), repr((code.co_names, code.co_varnames))], list(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            text, inner_names = _describe_code(constant)
            texts.append(text)
            names += inner_names
        else:
            texts += _lines(constant)
    return " ".join(texts), tuple(dict.fromkeys(names))
