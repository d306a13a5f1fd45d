"""A kernel's annotations, which are its types, and what else is checked before it is compiled."""

import dis
import inspect
import random
import typing
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from . import truncation as _truncation  # noqa: F401 - it registers its check with numba
from .faults import NO_MEMORY, KernelError, mistake_in
from .structs import KINDS, is_ours, is_storable

_MAKE_ARRAYS = ("zeros", "ones", "empty", "full", "array", "arange")


def check_heading(function: Callable[..., Any]) -> None:
    """Raise unless everything but a method's `self` is annotated. pyright has checked this package's own."""
    if is_ours(function):
        return
    signature = inspect.signature(function)
    for name, parameter in signature.parameters.items():
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            raise mistake_in(function, f"A compiled function takes only plain parameters, and '{parameter}' is not.")
        if parameter.annotation is parameter.empty and name != "self":
            raise mistake_in(function, f"'{name}' needs an annotation, as in '{name}: float'. {KINDS}")
    if signature.return_annotation is signature.empty:
        raise mistake_in(function, "Say what this function returns, as in '-> None', '-> int' or '-> float'.")


def hints_of(function: Callable[..., Any], owner: type | None) -> list[Any]:
    """The parameters' annotations, and last the result's. `owner` is the struct that it is a method of."""
    if not is_ours(function):
        _refuse_libraries(function)
    try:
        annotations = inspect.get_annotations(function, eval_str=True)
    except NameError as error:
        raise mistake_in(function, f"In an annotation, {error}.") from None
    names = [*inspect.signature(function).parameters, "return"]
    if owner:
        annotations[names[0]] = owner
    for name in names:
        if name not in annotations:
            raise mistake_in(function, f"'{name}' needs an annotation, since this is not a method of a struct.")
        if not _is_value(annotations[name]) and (name, annotations[name]) != ("return", None):
            what = "The result" if name == "return" else f"'{name}'"
            raise mistake_in(function, f"{what} cannot be {inspect.formatannotation(annotations[name])}. {KINDS}")
    return [annotations[name] for name in names]


def _refuse_libraries(function: Callable[..., Any]) -> None:
    for value, line in _globals_used(function):
        if problem := _problem_with(value):
            raise KernelError(problem, function.__code__.co_filename, line)


def _globals_used(function: Callable[..., Any]) -> Iterator[tuple[Any, int]]:
    """Each global that it names and each member of a module, with the line."""
    value = None
    for step in dis.get_instructions(function):
        if step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
        else:
            is_member = inspect.ismodule(value) and step.opname in ("LOAD_ATTR", "LOAD_METHOD")
            value = getattr(value, step.argval, None) if is_member else None
        if value is not None:
            yield value, (step.positions and step.positions.lineno) or function.__code__.co_firstlineno


def _problem_with(value: Any) -> str | None:
    """numba would draw from a generator of its own, and its NumPy functions fail on a span in unforeseeable ways."""
    is_drawing = isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState)
    if value is random or value is np.random or is_drawing:
        advice = "Use random_below, random_unit or random_normal, with simulation.rng."
        return f"In compiled code this generator cannot be seeded. {advice}"
    is_numpys = str(getattr(value, "__module__", "")).partition(".")[0] == "numpy"
    if not is_numpys or not callable(value) or isinstance(value, np.ufunc | type):
        return None
    if value.__name__.removesuffix("_like") in _MAKE_ARRAYS:
        return NO_MEMORY
    return f"Compiled code cannot call NumPy's {value.__name__}. Loop over a span's items, or use min, max or sum."


def _is_value(hint: Any) -> bool:
    return all(map(_is_value, typing.get_args(hint))) if typing.get_origin(hint) is tuple else is_storable(hint)
