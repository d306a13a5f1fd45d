"""The decorators that compile kernels. Every signature comes from the function's annotations.

`@kernel`, `@inline` and `@apart` mark functions that only other kernels call. `@entry` marks one that Python calls: it
runs without the GIL, and is optimised as one unit with all that it calls, then kept on disk. Kernels allocate nothing
and cannot recurse; they get their memory as structs and spans.
"""

import functools
import inspect
import threading
from collections.abc import Callable
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

from numba.extending import intrinsic

from . import cache
from .internals import compile_function
from .lowering import value_type
from .structs import describe_span, is_struct, span_item

P = ParamSpec("P")
R = TypeVar("R")


def _compile(function: Callable[..., Any], *, is_entry: bool) -> Any:
    *arguments, result = map(value_type, inspect.get_annotations(function, eval_str=True).values())
    return compile_function(function, tuple(arguments), result, is_entry=is_entry)


def _inner(function: Callable[P, R], inlining: str | None) -> Callable[P, R]:
    @functools.cache
    def compiled() -> Any:
        result = _compile(function, is_entry=False)
        if inlining:
            result.library.get_function(result.fndesc.llvm_func_name).add_function_attribute(inlining)
        return result

    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        context.add_linking_libs([compiled().library])
        return context.call_internal(builder, compiled().fndesc, signature, args)

    @functools.wraps(function)
    def typer(typingctx: Any, *args: Any, **keywords: Any) -> Any:
        return compiled().signature, call

    context = inspect.Parameter("typingctx", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = [context, *inspect.signature(function).parameters.values()]
    typer.__signature__ = inspect.Signature(parameters)  # pyright: ignore[reportAttributeAccessIssue]
    callee: Any = intrinsic(typer)
    callee.made_from = function, inlining
    return callee


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` for other kernels to call."""
    return _inner(function, None)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is always inlined: for small helpers on the hot path."""
    return _inner(function, "alwaysinline")


def apart(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is never inlined, so that a hot loop keeps its registers or a rare path stays out of one."""
    return _inner(function, "noinline")


class Entry(Generic[P, R]):
    """A kernel that Python calls, with structs as their Python objects and spans as numpy arrays."""

    registered: ClassVar[list["Entry[..., Any]"]] = []  # every entry of the modules that have been imported

    def __init__(self, function: Callable[P, R]) -> None:
        self.registered.append(self)
        self.function = function
        self.name = f"{function.__module__}.{function.__name__}"
        self.hints = list(inspect.get_annotations(function, eval_str=True).values())  # the result's comes last
        self._lock = threading.Lock()
        self._compiled: Any = None

    def __call__(self, *args: Any) -> R:
        return self.native(*(_unwrap(value, hint) for value, hint in zip(args, self.hints[:-1], strict=True)))

    @functools.cached_property
    def native(self) -> Callable[..., R]:
        """The unchecked fast way in. It takes a struct as its address, and a span as (address, length)."""
        return self.load().entry_point

    @functools.cached_property
    def address(self) -> int:
        """Where the machine code lies, for a struct's function field."""
        compiled = self.load()
        return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    def is_cached(self) -> bool:
        return self._compiled is not None or cache.path_for(self.function).exists()

    def load(self) -> Any:
        """Read the machine code from the cache, compiling it first if it is not there."""
        with self._lock:
            if self._compiled is None:
                self._compiled = cache.fetch(self.function, lambda: _compile(self.function, is_entry=True))
            return self._compiled


def entry(function: Callable[P, R]) -> Entry[P, R]:
    """Compile `function` for Python to call. It may return a number, a tuple of numbers or nothing."""
    return Entry(function)


def _unwrap(value: Any, hint: Any) -> Any:
    if item := span_item(hint):
        return describe_span(value, item)
    if is_struct(hint):
        if not isinstance(value, hint):
            raise TypeError(f"expected a {hint.__name__}, not {type(value).__name__}")
        return value.address
    return value
