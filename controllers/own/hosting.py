"""Making a user's agent and calling it: in the child process, or in the caller's if it was given as a class."""

import copy
import dataclasses
import inspect
import math
import time
import traceback
from collections.abc import Mapping
from typing import Any

from ...engine import MODEL, Decision, Game, RollscopeError, State
from ...engine.iteration import Iteration
from ...engine.kernels import Kernel, faults
from ...engine.kernels.structs import is_ours
from ...engine.metering import TickMeter
from ..base import Controller
from .answers import AgentMistake, OverBudget, as_decision
from .loading import is_agent
from .process import own_stack
from .randomness import generators_restored
from .settings import BUDGET, parameters_of

_NO_DEFAULT = inspect.Parameter.empty


class HostedAgent:
    """An agent is any class with `decide(self, state)`, or a `Controller`. Its settings come from `as_sent`."""

    def __init__(self, kind: Any, game: Game, seed: int, settings: Mapping[str, Any]) -> None:
        if not is_agent(kind):
            raise AgentMistake("does not name a class with a method decide(self, state).")
        self._kind, self._game, self._seed, self._settings = kind, game, seed, settings
        self._meter = TickMeter.everywhere or TickMeter()
        with self._meter.running():
            self._agent = self._make()
        self._wanted = parameters_of(self._agent.decide)

    def compile_kernels(self, module: str | None = None) -> None:
        """Those that its own `decide` may call, so that no move is charged for them. A struct compiles the others."""
        if not is_ours(self._kind.decide):
            for kernel in Kernel.of_users:
                is_current = faults.sources[kernel.name] is kernel.function.__code__
                if is_current and module in (None, kernel.function.__module__) and not kernel.is_interpreted:
                    kernel.load()

    def configure(self, settings: Mapping[str, Any], explain: bool) -> None:
        if isinstance(agent := self._agent, Controller):
            agent.explain = explain
            if settings != self._settings:
                before, after = (vars(self._own_settings(each)) for each in (self._settings, settings))
                agent.configure(**{name: value for name, value in after.items() if value != before[name]})
        self._settings = settings

    def move(self, state: State, effort: float | None) -> Decision:
        """An `effort` asks for an opinion."""
        if MODEL in self._game.capabilities:
            for player in range(self._game.players):
                self._meter.watch(self._game.side(player).thread_model())
        ticks, started = self._meter.read(), time.perf_counter()
        with self._meter.running():
            answer = self._decide(self._agent, state, 1.0) if effort is None else self._analyse(state, effort)
        elapsed_ms = (time.perf_counter() - started) * 1000
        try:
            decision = as_decision(answer, self._game)
            ticks = self._charged(decision, self._meter.read() - ticks, effort or 1.0)
        except AgentMistake as error:
            raise type(error)(str(error), _place(self._agent.decide)) from None
        return dataclasses.replace(decision, elapsed_ms=elapsed_ms, simulated_ticks=ticks)

    def trace_iteration(self, state: State, number: int) -> Iteration:
        """It raises `RollscopeError` if the agent cannot be stepped through, which is no fault of the agent's."""
        if not hasattr(self._agent, "trace_iteration"):
            raise RollscopeError("An agent can be stepped through if it extends Mcts or SearchController.")
        with generators_restored(self._seed):
            return self._agent.trace_iteration(state, number)

    def close(self) -> None:
        if callable(close := getattr(self._agent, "close", None)):
            close()

    def _decide(self, agent: Any, state: State, effort: float) -> Any:
        sizes = {name: self._settings[name] for name in BUDGET}
        budget = {name: size and max(type(size)(size * effort), min(size, 1)) for name, size in sizes.items()}
        return agent.decide(state, **_asked_for(budget, self._wanted))

    def _analyse(self, state: State, effort: float) -> Any:
        with generators_restored(self._seed):
            if getattr(self._kind, "analyse", Controller.analyse) is not Controller.analyse:
                return self._agent.analyse(state, effort)
            return self._decide(self._copy_for_analysis(), state, effort)

    def _charged(self, decision: Decision, counted: int, effort: float) -> int:
        """The ticks of a move. The agent's own figure may add those of its worker processes, which are not counted."""
        if getattr(self._agent, "explain", False) and isinstance(self._agent, Controller) and decision.simulated_ticks:
            counted = 0  # it has simulated more, only to draw its explanation
        ticks, limit = max(counted, decision.simulated_ticks), self._settings["sim_ticks"]
        if limit is not None and ticks > (allowed := math.ceil(limit * effort)):
            advice = "Name sim_ticks as a parameter of decide, and keep within it."
            raise OverBudget(f"simulated {ticks:,} ticks for one move, and its budget is {allowed:,}. {advice}")
        return ticks

    def _make(self) -> Any:
        if issubclass(self._kind, Controller):
            return self._kind(self._game, self._seed, self._own_settings(self._settings))
        parameters = parameters_of(self._kind)
        _require_known(self._settings, parameters)
        defaults = {name: each.default for name, each in parameters.items()}
        described = {name: each.default for name, each in defaults.items() if isinstance(each, dataclasses.Field)}
        given = {"game": self._game, "seed": self._seed} | {name: self._settings[name] for name in BUDGET}
        changes = {name: value for name, value in self._settings.items() if name not in BUDGET}
        return self._kind(**described | _asked_for(given, parameters) | changes)

    def _own_settings(self, settings: Mapping[str, Any]) -> Any:
        defaults = self._kind.Settings()
        _require_known(settings, vars(defaults))
        return dataclasses.replace(defaults, **_among(settings, vars(defaults)))

    def _copy_for_analysis(self) -> Any:
        """An agent to give an opinion, so that the one that is playing learns nothing from it."""
        try:
            return copy.deepcopy(self._agent, {id(self._game): self._game})
        except Exception:  # it holds a file, a lock or the like
            return self._make()


def _require_known(settings: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in settings.keys() - {*known, *BUDGET}:
        raise AgentMistake(f"does not take the setting '{name}'.")


def _among(offered: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in offered.items() if name in wanted}


def _asked_for(offered: Mapping[str, Any], parameters: Mapping[str, inspect.Parameter]) -> dict[str, Any]:
    """The arguments that are named as parameters. A parameter's own default is better than None."""
    named = _among(offered, parameters).items()
    return {name: value for name, value in named if value is not None or parameters[name].default is _NO_DEFAULT}


def _place(method: Any) -> str:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return own_stack([traceback.FrameSummary(code.co_filename, code.co_firstlineno, code.co_name)]) if code else ""
