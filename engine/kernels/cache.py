"""Compiled entries on disk, in the user's cache folder.

numba's own cache misses edits to a callee in another file. Here an entry is keyed on all that `dependencies` finds, and
on the toolkit, the compiler, the processor and bounds checking.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from ..files import replacing
from . import internals
from .dependencies import describe

_TOOLKIT_FILES = ("internals.py", "jit.py", "lowering.py", "numba_types.py")
_TOOLKIT = hashlib.sha256(b"".join(Path(__file__).with_name(name).read_bytes() for name in _TOOLKIT_FILES)).hexdigest()


def folder() -> Path:
    return Path(os.environ.get("ROLLSCOPE_CACHE") or user_cache_path("rollscope")) / "kernels"


def compiler_settings() -> tuple[object, ...]:
    return sys.version, numba.__version__, internals.processor(), internals.CHECKS_BOUNDS


@functools.cache
def path_for(kernel: Any) -> Path:
    settings = (*compiler_settings(), type(kernel).__name__)
    key = hashlib.sha256(repr((settings, _TOOLKIT, describe(kernel))).encode()).hexdigest()[:20]
    return folder() / f"{kernel.name}-{key}.bin"


def is_being_compiled(kernel: Any) -> bool:
    try:
        with FileLock(path_for(kernel).with_suffix(".lock"), blocking=False):
            return False
    except OSError as error:
        return isinstance(error, Timeout)


def fetch(kernel: Any, compile_it: Callable[[], Any]) -> Any:
    """The compiled `kernel`. Processes that need the same entry at once wait for the first to compile it."""
    path = path_for(kernel)
    if compiled := _read(path):
        return compiled
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # a cache that cannot be written only costs time
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        if compiled := _read(path):
            return compiled
        compiled = compile_it()
        with contextlib.suppress(OSError), replacing(path) as temporary:
            payload = internals.to_bytes(compiled)
            temporary.write_bytes(hashlib.sha256(payload).digest() + payload)
        return compiled


def _read(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    digest, payload = content[:32], content[32:]
    return internals.from_bytes(payload) if digest == hashlib.sha256(payload).digest() else None
