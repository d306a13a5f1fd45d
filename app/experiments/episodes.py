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
from .entrants import AGENT
from .experiment import Experiment, on_disk, opened
from .failures import FailureMemory, for_its_author
from .fairness import CoreMeter, probed_share

STATUSES = ("win", "loss", "crash", "overrun")
OVERRUN_SHARE = 1.25  # GVGAI allows 50 ms for a budget of 40
OVERRUN_SLACK_MS = 2.0  # so that a tiny budget is not overrun by the cost of the call
MAX_ERROR_CHARACTERS = 4000
MAX_COUNT = 2**63 - 1  # an agent may report any number of iterations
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
    cpu_share: float | None = None  # of a core, for a search under a time budget
    plan: int = 0  # in the journal: which of the folder's numberings `episode` is in


def run_episode(experiment: Experiment, number: int) -> Outcome:
    episode = experiment.episode(number)
    entrant, game = episode.entrant, load_cached(episode.level.source)
    if not entrant.is_submission:
        return _play_unedited(experiment, number, game)
    try:
        if entrant.error:
            raise RollscopeError(entrant.error)
        outcome = _play_unedited(experiment, number, game)
    except RollscopeError as error:
        summary, _, details = str(error).partition("\n\n")
        outcome = Outcome(number, error=summary[:MAX_ERROR_CHARACTERS], traceback=details[-MAX_ERROR_CHARACTERS:])
    outcome.error, outcome.traceback = (for_its_author(t, entrant.name) for t in (outcome.error, outcome.traceback))
    return outcome


def _play_unedited(experiment: Experiment, number: int, game: Game) -> Outcome:
    """If a controller's file is edited meanwhile, the episode is played again from a copy of what it was."""
    entrant = experiment.episode(number).entrant
    attached = experiment.attached(entrant, game)
    stamps = [each.stamps() for each in attached.values()]
    with on_disk(attached) as paths:
        outcome = _play_from(paths, experiment, number, game)
    if stamps != [each.stamps() for each in attached.values()]:
        experiment.failures.pop(entrant.label, None)
        with on_disk(attached, copied=True) as paths:
            outcome = _play_from(paths, experiment, number, game)
    is_copy = AGENT in paths and attached[AGENT].is_copy(paths[AGENT])
    if is_copy and entrant.is_submission:
        outcome.traceback = for_its_author(outcome.traceback, paths[AGENT])
    elif is_copy and any(name in outcome.error for name in _MISSING_FILE):
        raise RollscopeError(
            f"{outcome.error}\nIt was playing from a copy, since its own files were edited or are not on the worker. "
            "What it lacks may not be its fault, so the run stopped, and this is not stored as a crash."
        )
    return outcome


def _play_from(paths: Mapping[str, str], experiment: Experiment, number: int, game: Game) -> Outcome:
    level, entrant, _, seed = experiment.episode(number)
    memory = (
        experiment.failures.setdefault(entrant.label, FailureMemory()) if entrant.is_submission else FailureMemory()
    )
    state, outcome, meter = game.start(seed), Outcome(number), None
    codes: list[int] = []
    began = time.perf_counter()
    try:
        memory.check_loadable(level.game)
        with opened(entrant, game, seed, paths) as controller:
            if memory.has_hung:
                controller.configure(timeout_s=memory.timeout_s(entrant.settings["timeout_s"]))
            meter = CoreMeter()
            _play(controller, state, allowance_ms(entrant.budget_ms), experiment.conditions.disqualify, outcome, codes)
    except Exception as error:  # a controller's fault costs it one episode
        _note_error(outcome, error)
        if meter is None and isinstance(error, AgentError):
            memory.note_load_failure(level.game, error)
    outcome.ticks = len(codes)
    outcome.iterations = min(outcome.iterations, MAX_COUNT)
    outcome.simulated_ticks = min(outcome.simulated_ticks, MAX_COUNT)
    outcome.actions = "".join(ACTION_SYMBOLS[code] for code in codes)
    outcome.slowest_ms = round(outcome.slowest_ms, 2)
    outcome.seconds = round(time.perf_counter() - began, 4)
    if meter:
        memory.note_moves(outcome.slowest_ms, outcome.error)
        if entrant.thinks_by_the_clock and codes:
            is_this_thread = entrant.is_built_in and entrant.settings.get("threads", 1) == 1
            outcome.cpu_share = meter.share() if is_this_thread else probed_share()
    return outcome


def _note_error(outcome: Outcome, error: Exception) -> None:
    if isinstance(error, AgentTimeout):
        outcome.status, outcome.overruns = "overrun", outcome.overruns + 1
    if isinstance(error, AgentError):
        summary, details = error.summary, error.traceback
    else:
        summary, details = f"{type(error).__name__}: {error}", traceback.format_exc()
    outcome.error, outcome.traceback = summary[:MAX_ERROR_CHARACTERS], details[-MAX_ERROR_CHARACTERS:]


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
