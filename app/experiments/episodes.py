"""Playing one episode. This is all that a worker does."""

import functools
import operator
import string
import time
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...controllers import AgentError, AgentTimeout, Controller
from ...engine import Game, RollscopeError, State, load_source, play_episode
from .experiment import AGENT, Experiment, on_disk, opened

STATUSES = ("win", "loss", "crash", "overrun")
OVERRUN_SHARE = 1.25  # GVGAI allows 50 ms for a budget of 40
OVERRUN_SLACK_MS = 2.0  # so that a tiny budget is not overrun by the cost of the call
MAX_ERROR_CHARACTERS = 4000
ACTION_SYMBOLS = string.digits + string.ascii_letters  # by the action's code

load_cached = functools.lru_cache(maxsize=1024)(load_source)

_MISSING_FILE = ("FileNotFoundError", "ModuleNotFoundError")


@dataclass
class Outcome:
    """How an episode went. One that crashed or was disqualified has no score."""

    episode: int
    status: str = "crash"
    score: int | None = None
    ticks: int = 0
    iterations: int = 0  # over the whole game
    simulated_ticks: int = 0
    overruns: int = 0  # moves that took too long
    slowest_ms: float = 0.0
    seconds: float = 0.0
    error: str = ""
    traceback: str = ""
    actions: str = ""  # one of ACTION_SYMBOLS for each tick


def run_episode(experiment: Experiment, number: int) -> Outcome:
    """If a controller's file is edited meanwhile, the episode is played again from a copy of what it was."""
    level, entrant, _, _ = experiment.episode(number)
    game = load_cached(level.source)
    attached = experiment.attached(entrant, game)
    stamps = [each.stamps() for each in attached.values()]
    with on_disk(attached) as paths:
        outcome = _play_from(paths, experiment, number, game)
    if stamps != [each.stamps() for each in attached.values()]:
        with on_disk(attached, copied=True) as paths:
            outcome = _play_from(paths, experiment, number, game)
    if AGENT in paths and attached[AGENT].is_copy(paths[AGENT]) and any(n in outcome.error for n in _MISSING_FILE):
        raise RollscopeError(
            f"{outcome.error}\nIt was playing from a copy, since its own files were edited or are not on the worker. "
            "What it lacks may not be its fault, so the run stopped, and this is not stored as a crash."
        )
    return outcome


def _play_from(paths: Mapping[str, str], experiment: Experiment, number: int, game: Game) -> Outcome:
    _, entrant, _, seed = experiment.episode(number)
    state = game.start(seed)
    outcome = Outcome(number)
    codes: list[int] = []
    began = time.perf_counter()
    try:
        with opened(entrant, game, seed, paths) as controller:
            _play(controller, state, allowance_ms(entrant.budget_ms), experiment.conditions.disqualify, outcome, codes)
    except Exception as error:  # a controller's fault costs it one episode
        if isinstance(error, AgentTimeout):
            outcome.status, outcome.overruns = "overrun", outcome.overruns + 1
        if isinstance(error, AgentError):
            summary, details = error.summary, error.traceback
        else:
            summary, details = f"{type(error).__name__}: {error}", traceback.format_exc()
        outcome.error, outcome.traceback = summary[:MAX_ERROR_CHARACTERS], details[-MAX_ERROR_CHARACTERS:]
    outcome.ticks = len(codes)
    outcome.actions = "".join(ACTION_SYMBOLS[code] for code in codes)
    outcome.slowest_ms = round(outcome.slowest_ms, 2)
    outcome.seconds = round(time.perf_counter() - began, 4)
    return outcome


def allowance_ms(budget_ms: float | None) -> float:
    """The longest that a move may take without being an overrun."""
    return float("inf") if budget_ms is None else max(budget_ms * OVERRUN_SHARE, budget_ms + OVERRUN_SLACK_MS)


def _play(
    controller: Controller[Any], state: State, allowed_ms: float, disqualify: bool, outcome: Outcome, codes: list[int]
) -> None:
    """Fill in `outcome` and `codes` move by move, so that they hold what was played before an exception."""
    code_of = state.game.codes
    for tick, decision, elapsed_ms in play_episode(state, controller.decide):
        if elapsed_ms > outcome.slowest_ms:
            outcome.slowest_ms = elapsed_ms
        if elapsed_ms > allowed_ms:
            outcome.overruns += 1
            if disqualify:
                outcome.status = "overrun"
                outcome.error = f"The move at tick {tick} took {elapsed_ms:.1f} ms; {allowed_ms:g} are allowed."
                return
        outcome.iterations += int(decision.iterations)
        outcome.simulated_ticks += int(decision.simulated_ticks)
        codes.append(code_of[decision.action])
    outcome.status, outcome.score = state.status, operator.index(state.score)  # which may be NumPy's
