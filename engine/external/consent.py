"""Which modules may be imported for an environment: those that the user has named, and never one that only a file has.

The list is an environment variable, so that workers and the training process inherit it.
"""

import os

from ..errors import RollscopeError
from ..loading import GYM_PREFIX

ALLOWED_MODULES = "ROLLSCOPE_GYM_MODULES"


def split_name(name: str) -> tuple[str, str]:
    """The module of "gym:module:Id", which is empty for "gym:Id", and the id."""
    module, _, identifier = name.removeprefix(GYM_PREFIX).rpartition(":")
    return module, identifier


def allow_module(module: str) -> None:
    if not _is_allowed(module):
        os.environ[ALLOWED_MODULES] = ",".join(filter(None, [os.environ.get(ALLOWED_MODULES), module]))


def module_to_allow(name: str) -> str | None:
    """The module that playing this game would import, if the user has not agreed to that."""
    module = split_name(name)[0] if name.startswith(GYM_PREFIX) else ""
    return None if _is_allowed(module) else module


def require_consent(name: str) -> None:
    if not _is_allowed(module := split_name(name)[0]):
        raise RollscopeError(
            f"Playing {name} imports the module '{module}', and so runs its code, which a file alone never does. "
            f"If you trust it, first open the environment by its name, or set {ALLOWED_MODULES}={module}."
        )


def _is_allowed(module: str) -> bool:
    return not module or module in os.environ.get(ALLOWED_MODULES, "").split(",")
