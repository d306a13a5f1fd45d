"""A kernel's annotations, which are its types, and what else is checked before it is compiled."""

import dis
import inspect
import random
import typing
from collections.abc import Callable
from typing import Any

import numpy as np

from .faults import KernelError, mistake_in
from .structs import KINDS, is_ours, is_storable


def check_heading(function: Callable[..., Any]) -> None:
    """Raise unless everything but a method's `self` is annotated."""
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
        _refuse_global_generators(function)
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


def _refuse_global_generators(function: Callable[..., Any]) -> None:
    """numba would draw from a generator of its own, which no seed reaches."""
    value = None
    for step in dis.get_instructions(function):
        if step.opname == "LOAD_GLOBAL":
            value = function.__globals__.get(step.argval)
        else:
            value = np.random if value is np and step.argval == "random" else None
        is_drawing = isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState)
        if value is random or value is np.random or is_drawing:
            advice = "Use random_below, random_unit or random_normal, with simulation.rng."
            line = step.positions.lineno if step.positions else None
            problem = f"In compiled code this generator cannot be seeded. {advice}"
            raise KernelError(problem, function.__code__.co_filename, line or function.__code__.co_firstlineno)


def _is_value(hint: Any) -> bool:
    return all(map(_is_value, typing.get_args(hint))) if typing.get_origin(hint) is tuple else is_storable(hint)
