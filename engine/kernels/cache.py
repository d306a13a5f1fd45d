"""Compiled entries on disk, in the user's cache folder.

numba's own cache misses edits to a callee in another file. Here an entry is keyed on all that `dependencies` finds, and
on the toolkit, the compiler, the processor and bounds checking.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock
from numba.core import config, serialize
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from platformdirs import user_cache_path

from ..files import replacing
from .dependencies import describe

_TOOLKIT = [Path(__file__).with_name(name).read_text("utf-8") for name in ("jit.py", "lowering.py")]


def folder() -> Path:
    return Path(os.environ.get("ROLLSCOPE_CACHE") or user_cache_path("rollscope")) / "kernels"


@functools.cache
def path_for(function: Any) -> Path:
    target: Any = cpu_target.target_context
    machine = target.codegen().magic_tuple()
    checks_bounds = bool(config.BOUNDSCHECK)  # pyright: ignore[reportAttributeAccessIssue]
    settings = (sys.version, numba.__version__, machine, checks_bounds)
    key = hashlib.sha256(repr((settings, _TOOLKIT, describe(function))).encode()).hexdigest()[:20]
    return folder() / f"{function.__module__}.{function.__name__}-{key}.bin"


def fetch(function: Callable[..., Any], compile_it: Callable[[], Any]) -> Any:
    """The compiled `function`. Processes that need the same entry at once wait for the first to compile it."""
    path = path_for(function)
    if compiled := _read(path):
        return compiled
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        if compiled := _read(path):
            return compiled
        compiled = compile_it()
        with contextlib.suppress(OSError), global_compiler_lock, replacing(path) as temporary:
            payload = serialize.dumps(compiled._reduce())
            temporary.write_bytes(hashlib.sha256(payload).digest() + payload)
        return compiled


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    digest, payload = content[:32], content[32:]
    if digest != hashlib.sha256(payload).digest():
        return None
    with global_compiler_lock:
        return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(payload))
