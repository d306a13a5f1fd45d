"""Every use of a private interface of numba or CPython. docs/architecture.md says what each one buys."""

import ctypes
import pickle
import sys
from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core import compiler, config, serialize
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

CHECKS_BOUNDS = bool(config.BOUNDSCHECK)  # pyright: ignore[reportAttributeAccessIssue]

# The function behind time.perf_counter_ns, which needs no GIL. It is public from Python 3.13.
CLOCK_FILLS_ARGUMENT = sys.version_info >= (3, 13)
CLOCK_SYMBOL = "rollscope_clock"
_CLOCK = ctypes.pythonapi["PyTime_PerfCounterRaw" if CLOCK_FILLS_ARGUMENT else "_PyTime_GetPerfCounter"]
binding.add_symbol(CLOCK_SYMBOL, ctypes.cast(_CLOCK, ctypes.c_void_p).value)

_target: Any = cpu_target.target_context


class InnerLibrary(JITCodeLibrary):
    """Code that is only ever linked into an entry. numba would optimise and assemble it again at each call depth."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def compile_function(function: Callable[..., Any], arguments: tuple[Any, ...], result: Any, *, is_entry: bool) -> Any:
    """numba's pipeline without its dispatcher. Only an entry gets machine code and a wrapper for Python."""
    flags: Any = compiler.Flags()
    flags.nrt = False
    flags.error_model = "numpy"
    flags.no_cfunc_wrapper = True
    flags.no_cpython_wrapper = flags.no_compile = not is_entry
    flags.release_gil = is_entry
    flags.boundscheck = CHECKS_BOUNDS
    library = (JITCodeLibrary if is_entry else InnerLibrary)(_target.codegen(), function.__qualname__)
    library.enable_object_caching()
    return compiler.compile_extra(cpu_target.typing_context, _target, function, arguments, result, flags, {}, library)


def processor() -> tuple[str, ...]:
    """What the machine code is made for."""
    return _target.codegen().magic_tuple()


def to_bytes(compiled: Any) -> bytes:
    with global_compiler_lock:
        return serialize.dumps(compiled._reduce())


def from_bytes(content: bytes) -> Any:
    with global_compiler_lock:
        return compiler.CompileResult._rebuild(_target, *pickle.loads(content))
