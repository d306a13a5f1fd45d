"""The decorators that compile kernels. Every signature comes from the function's annotations.

`@kernel`, `@inline` and `@apart` mark functions that other kernels call. `@entry` marks one that Python or a function
field calls: it runs without the GIL, and is optimised as one unit with all that it calls, then kept on disk. Kernels
allocate nothing and cannot recurse; they get their memory as structs and spans.

Only this package's entries run unchecked. In anybody else's, every index is checked, in our kernels that they call too.
"""

import ctypes
import functools
import inspect
import threading
import types
from collections.abc import Callable
from typing import Any, ClassVar, Generic, ParamSpec, TypeVar

from numba.core.errors import NumbaError, UnsupportedBytecodeError

from . import cache, faults, interpreting
from .internals import CHECKS_BOUNDS, Checks, compile_function
from .numba_types import KernelType, value_type
from .signatures import check_heading, hints_of
from .structs import is_ours

P = ParamSpec("P")
R = TypeVar("R")


class Kernel(Generic[P, R]):
    """A compiled function, or a method of the struct `owner`. Python gives it structs, and numpy arrays as spans."""

    of_users: ClassVar[list["Kernel[..., Any]"]] = []
    unrolls: ClassVar[bool] = True

    def __init__(self, function: Callable[P, R], inlining: str | None = None, owner: type | None = None) -> None:
        check_heading(function)
        self.function, self.inlining, self.owner = function, inlining, owner
        self.made_from = function, inlining, owner
        self.name = f"{(owner or function).__module__}.{f'{owner.__name__}.' if owner else ''}{function.__name__}"
        self.__doc__ = function.__doc__
        self._lock = threading.Lock()
        self._as_entry: Any = None
        self._as_inner: dict[Checks, Any] = {}
        if not is_ours(function):
            faults.sources[self.name] = function.__code__
            if owner or "self" not in inspect.signature(function).parameters:
                self.of_users.append(self)

    def as_method(self, owner: type, fills_field: bool) -> "Kernel[P, R]":
        """Each subclass gets its own, so that it calls that class's other methods."""
        return (Entry if fills_field else Kernel)(self.function, self.inlining, owner)

    def __get__(self, struct: Any, owner: Any = None) -> Any:
        return self if struct is None or self.owner is None else types.MethodType(self, struct)

    def __call__(self, *args: Any, **keywords: Any) -> R:
        *takes, gives = self.hints
        if keywords or len(args) != len(takes):
            bound = inspect.signature(self.function).bind(*args, **keywords)
            bound.apply_defaults()
            args = bound.args
        natives = map(interpreting.to_native, args, takes)
        if self.is_interpreted:
            return self.function(*map(interpreting.from_native, natives, takes))  # pyright: ignore[reportCallIssue]
        try:
            return interpreting.from_native(self.native(*natives), gives)
        except Exception as error:
            raise faults.explain(error) from None

    @functools.cached_property
    def hints(self) -> list[Any]:
        """The result's comes last."""
        return hints_of(self.function, self.owner)

    @property
    def is_interpreted(self) -> bool:
        return not is_ours(self.function) and interpreting.is_debugging()

    @functools.cached_property
    def native(self) -> Callable[..., R]:
        """The fast way in, which trusts its arguments: a struct is its address, and a span is (address, length)."""
        return self.load().entry_point

    @property
    def address(self) -> int:
        """Where the machine code lies, for a struct's function field."""
        address = ctypes.cast(self._callback, ctypes.c_void_p).value if self.is_interpreted else self._code_address
        assert address is not None
        interpreting.by_address[address] = self
        return address

    def is_cached(self) -> bool:
        return self._as_entry is not None or cache.path_for(self).exists()

    def load(self) -> Any:
        """Read the machine code from the cache, compiling it first if it is not there."""
        with self._lock:
            if self._as_entry is None:
                _ = self.hints  # so that a mistake in them is named before the cache's key trips over it
                checks = self._checks(isinstance(self, Entry) and not CHECKS_BOUNDS)
                self._as_entry = cache.fetch(self, lambda: self._compile(checks, is_entry=True))
            return self._as_entry

    def inner(self, caller: Checks) -> Any:
        """Its code, to be linked into a kernel that calls it. Only the compiler calls this, under its own lock."""
        checks = self._checks(caller is Checks.NONE)
        if checks not in self._as_inner:
            self._as_inner[checks] = None
            try:
                compiled = self._as_inner[checks] = self._compile(checks, is_entry=False)
            except BaseException:
                del self._as_inner[checks]
                raise
            if self.inlining:
                compiled.library.get_function(compiled.fndesc.llvm_func_name).add_function_attribute(self.inlining)
        if self._as_inner[checks] is None:
            raise faults.mistake_in(self.function, "A compiled function cannot call itself. Use a loop.")
        return self._as_inner[checks]

    @functools.cached_property
    def _numba_type_(self) -> KernelType:
        return KernelType(self, is_bound=False)

    @functools.cached_property
    def _code_address(self) -> int:
        compiled = self.load()
        return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)

    @functools.cached_property
    def _callback(self) -> Any:
        return interpreting.callback(self.function, self.hints)

    def _checks(self, is_trusted: bool) -> Checks:
        if not is_ours(self.function):
            return Checks.AS_PYTHON
        return Checks.NONE if is_trusted and is_ours(self.owner or self.function) else Checks.STRICT

    def _compile(self, checks: Checks, *, is_entry: bool) -> Any:
        *arguments, result = map(value_type, self.hints)
        # The linker takes equal names for equal code, and a user can define a name again within one process.
        symbol = self.name if is_ours(self.owner or self.function) else cache.path_for(self).stem
        try:
            return compile_function(
                self.function, tuple(arguments), result, is_entry, checks, self.name, symbol, self.unrolls
            )
        except (NumbaError, UnsupportedBytecodeError) as error:
            if checks is not Checks.AS_PYTHON:
                raise
            raise faults.from_compiler(error, self.function) from None


class Entry(Kernel[P, R]):
    """A kernel that `rollscope compile` prepares, since Python or a function field will call it."""

    registered: ClassVar[list["Entry[..., Any]"]] = []  # every entry of the modules that have been imported

    def __init__(self, function: Callable[P, R], inlining: str | None = None, owner: type | None = None) -> None:
        super().__init__(function, inlining, owner)
        self.registered.append(self)


class ScalarEntry(Entry[P, R]):
    unrolls = False


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile `function` for other kernels to call."""
    return Kernel(function)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is always inlined: for small helpers on the hot path."""
    return Kernel(function, "alwaysinline")


def apart(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that is never inlined, so that a hot loop keeps its registers or a rare path stays out of one."""
    return Kernel(function, "noinline")


def entry(function: Callable[P, R]) -> Entry[P, R]:
    """Compile `function` for Python to call. It may return a number, a tuple of numbers or nothing."""
    return Entry(function)


def scalar_entry(function: Callable[P, R]) -> Entry[P, R]:
    """An entry whose loops mostly run a few times, so that unrolling or vectorising them would cost time."""
    return ScalarEntry(function)
