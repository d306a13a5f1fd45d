"""The versions and hardware that a result came from. It names no host, user or path, since results get published."""

import contextlib
import platform
import re
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import psutil

from .pools import usable_cores

VERSION = version("rollscope")
LIBRARIES = ("numba", "numpy", "scipy", "torch")


def describe_run(done_before: int, pool: dict[str, Any]) -> dict[str, Any]:
    """When, where and with which workers work began. An experiment that was resumed has several of these."""
    began = datetime.now(UTC).isoformat(timespec="seconds")
    return {"began": began, "done_before": done_before, "pool": pool} | describe_machine()


def fact(run: Any, *keys: str) -> str:
    """What a stored description of a run says under these keys. It is empty if it says nothing."""
    for key in keys:
        run = run.get(key) if isinstance(run, dict) else None
    return run if isinstance(run, str) else ""


def describe_machine() -> dict[str, Any]:
    return {
        "versions": {"rollscope": VERSION, "python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        "system": f"{platform.system()} {platform.machine()}",
        "processor": _processor(),
        "cores": usable_cores(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }


def _processor() -> str:
    with contextlib.suppress(OSError):
        if match := re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(encoding="utf-8"), re.MULTILINE):
            return match[1]
    return platform.processor()
