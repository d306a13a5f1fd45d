"""Loading a user's class and calling it. This runs only in the child process."""

import contextlib
import copy
import dataclasses
import inspect
import linecache
import pkgutil
import sys
import time
import traceback
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...engine import Decision, Game, State
from ..base import Controller
from .answers import AgentMistake, as_decision
from .process import own_stack
from .randomness import generators_restored, seed_generators

_MODULE = "rollscope_agent"  # not the file's own name, which may be `random` or `queue`; see `importable/`
_NO_DEFAULT = inspect.Parameter.empty
_BUDGET = ("budget_ms", "iterations")


class HostedAgent:
    """An agent is any class with `decide(self, state)`, or a `Controller`."""

    def __init__(self, game: Game, message: Mapping[str, Any]) -> None:
        self._game, self._seed = game, message["seed"]
        self._budget = {name: message[name] for name in _BUDGET}
        seed_generators(self._seed)
        sys.dont_write_bytecode = True  # a cached file would hide an edit made within the same second
        if message["entry_point"]:
            self._kind = pkgutil.resolve_name(message["entry_point"])
        else:
            self._kind = _find_class(_run_file(Path(message["file"]), message["code"]))
        if not _is_agent(self._kind):
            raise AgentMistake("does not name a class with a method decide(self, state).")
        self._agent = self._make()
        self._wanted = _parameters(self._agent.decide)

    def move(self, state: State, message: Mapping[str, Any]) -> Decision:
        budget, effort = {name: message[name] for name in _BUDGET}, message["effort"]
        agent, is_opinion = self._agent, message["task"] == "analyse"
        started = time.perf_counter()
        if isinstance(agent, Controller):
            agent.explain = message["explain"]
            if budget != self._budget:
                self._budget = budget
                agent.configure(**_among(budget, vars(agent.settings)))
        with generators_restored(self._seed) if is_opinion else contextlib.nullcontext():
            if is_opinion and getattr(type(agent), "analyse", Controller.analyse) is not Controller.analyse:
                answer = agent.analyse(state, effort)
            else:
                budget = {name: size and max(type(size)(size * effort), min(size, 1)) for name, size in budget.items()}
                answer = (self._copy_for_analysis() if is_opinion else agent).decide(
                    state, **_asked_for(budget, self._wanted)
                )
        elapsed_ms = (time.perf_counter() - started) * 1000
        try:
            return dataclasses.replace(as_decision(answer, self._game), elapsed_ms=elapsed_ms)
        except AgentMistake as error:
            raise AgentMistake(str(error), _place(agent.decide)) from None

    def _make(self) -> Any:
        if issubclass(self._kind, Controller):
            settings = self._kind.Settings()
            return self._kind(
                self._game, self._seed, dataclasses.replace(settings, **_among(self._budget, vars(settings)))
            )
        offered = {"game": self._game, "seed": self._seed, **self._budget}
        return self._kind(**_asked_for(offered, _parameters(self._kind)))

    def _copy_for_analysis(self) -> Any:
        """An agent to give an opinion, so that the one that is playing learns nothing from it."""
        try:
            return copy.deepcopy(self._agent, {id(self._game): self._game})
        except Exception:  # it holds a file, a lock or the like
            return self._make()


def _run_file(file: Path, code: str) -> types.ModuleType:
    module = sys.modules[_MODULE] = types.ModuleType(_MODULE)
    module.__file__ = str(file)
    _add_to_path(file.parent)
    sys.argv = [str(file)]
    linecache.cache[str(file)] = (len(code), None, code.splitlines(True), str(file))  # tracebacks survive later edits
    exec(compile(code, file, "exec", dont_inherit=True), vars(module))
    return module


def _add_to_path(folder: Path) -> None:
    """First, as for any script, unless a file there such as random.py would hide a library from the agent's workers."""
    hides_library = any(file.stem in sys.modules for file in folder.glob("*.py") if not file.stem.startswith("__"))
    sys.path.insert(len(sys.path) if hides_library else 0, str(folder))


def _find_class(module: types.ModuleType) -> type:
    """The file's one agent that no other extends, or else the one that it calls Agent."""
    members = vars(module)
    found = {kind for kind in members.values() if _is_agent(kind) and kind.__module__ == _MODULE}
    leaves = [kind for kind in found if not any(kind in other.__mro__[1:] for other in found)]
    chosen = members.get("Agent")
    if _is_agent(chosen) and (len(leaves) != 1 or members["Agent"].__name__ != "Agent"):
        return members["Agent"]
    if len(leaves) == 1:
        return leaves[0]
    if not leaves:
        raise AgentMistake("has no class with a method decide(self, state).")
    names = sorted(kind.__name__ for kind in leaves)
    raise AgentMistake(
        f"has several agents: {', '.join(names)}. Choose one with a last line such as Agent = {names[0]}"
    )


def _is_agent(kind: Any) -> bool:
    return isinstance(kind, type) and callable(getattr(kind, "decide", None))


def _parameters(function: Callable[..., Any]) -> Mapping[str, Any]:
    try:
        return inspect.signature(function).parameters
    except ValueError:  # built-in
        return {}


def _among(offered: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in offered.items() if name in wanted}


def _asked_for(offered: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    """The arguments that are named as parameters. A parameter's own default is better than None."""
    named = _among(offered, parameters).items()
    return {name: value for name, value in named if value is not None or parameters[name].default is _NO_DEFAULT}


def _place(method: Any) -> str:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return own_stack([traceback.FrameSummary(code.co_filename, code.co_firstlineno, code.co_name)]) if code else ""
