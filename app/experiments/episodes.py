"""Playing one episode, or the two of a match. This is all that a worker does."""

import contextlib
import functools
import string
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...controllers import AgentError, AgentTimeout, Controller
from ...engine import Action, Decision, Game, RollscopeError, State, load_source, play_episode
from ...engine.episodes import Move, controller_seed
from ...engine.state import as_score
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
    """How an episode went. One that crashed, was disqualified or was won by forfeit has no score."""

    episode: int
    status: str = "crash"
    score: int | float | None = None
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
    second: "Outcome | None" = None  # player 1's, while a match's two are kept together

    @property
    def sides(self) -> "tuple[Outcome, ...]":
        return (self, self.second) if self.second else (self,)


def run_episode(experiment: Experiment, number: int) -> Outcome:
    """With two players this plays the whole match, and gives player 0's outcome, which holds the other's.

    If a controller's file is edited meanwhile, the game is played again from a copy of what it was.
    """
    numbers = experiment.schedule.match(number)
    players = _play(experiment, numbers, copied=False)
    if edited := [player for player in players if player.was_edited]:
        for player in edited:
            experiment.failures.pop(player.entrant.label, None)
        players = _play(experiment, numbers, copied=True)
    return paired([player.conclude() for player in players])


def paired(outcomes: Sequence[Outcome]) -> Outcome:
    """The outcomes of a match as one, which is stored whole or not at all."""
    first, *rest = outcomes
    first.second = rest[0] if rest else None
    return first


def allowance_ms(budget_ms: float | None) -> float:
    """The longest that a move may take without being an overrun."""
    return float("inf") if budget_ms is None else max(budget_ms * OVERRUN_SHARE, budget_ms + OVERRUN_SLACK_MS)


class EpisodePlayer:
    """One controller in one game. Its fault costs it that episode, and from then on it plays NIL."""

    def __init__(self, experiment: Experiment, number: int, game: Game) -> None:
        self._level, self.entrant, _, seed = experiment.episode(number)
        self.side = experiment.schedule.fixture(number).player
        self._game = game.side(self.side)
        self._seed = controller_seed(game, self.side, seed)
        self.outcome, self.has_failed = Outcome(number), False
        self._codes: list[int] = []
        self._allowed_ms, self._disqualifies = allowance_ms(self.entrant.budget_ms), experiment.conditions.disqualify
        memories = experiment.failures if self.entrant.is_submission else {}
        self._memory = memories.setdefault(self.entrant.label, FailureMemory())
        self._attached = experiment.attached(self.entrant, self._game)
        self._stamps = [each.stamps() for each in self._attached.values()]
        self._paths: Mapping[str, str] = {}
        self._controller: Controller[Any] | None = None

    @property
    def was_edited(self) -> bool:
        return self._stamps != [each.stamps() for each in self._attached.values()]

    @property
    def is_in_this_thread(self) -> bool:
        return self.entrant.is_built_in and self.entrant.settings.get("threads", 1) == 1

    def open(self, stack: contextlib.ExitStack, copied: bool) -> None:
        try:
            if self.entrant.error:
                raise RollscopeError(self.entrant.error)
            self._paths = stack.enter_context(on_disk(self._attached, copied))
        except RollscopeError as error:
            if not self.entrant.is_submission:
                raise
            summary, _, details = str(error).partition("\n\n")
            self._stop("crash", summary, details)
            return
        try:
            self._memory.check_loadable(self._level.game)
            controller = stack.enter_context(opened(self.entrant, self._game, self._seed, self._paths))
            if self._memory.has_hung:
                controller.configure(timeout_s=self._memory.timeout_s(self.entrant.settings["timeout_s"]))
            self._controller = controller
        except Exception as error:
            self.fail(error)
            if isinstance(error, AgentError):
                self._memory.note_load_failure(self._level.game, error)

    def decide(self, state: State) -> Decision:
        if self._controller and not self.has_failed:
            try:
                return self._controller.decide(state)
            except Exception as error:
                self.fail(error)
        return Decision(Action.NIL)

    def time(self, move: Move) -> None:
        outcome = self.outcome
        if self.has_failed:
            return
        if move.elapsed_ms > outcome.slowest_ms:
            outcome.slowest_ms = move.elapsed_ms
        if move.elapsed_ms > self._allowed_ms:
            outcome.overruns += 1
            if self._disqualifies:
                took = f"The move at tick {move.tick} took {move.elapsed_ms:.1f} ms"
                self._stop("overrun", f"{took}; {self._allowed_ms:g} are allowed.")

    def count(self, decision: Decision) -> None:
        self.outcome.iterations += int(decision.iterations)
        self.outcome.simulated_ticks += int(decision.simulated_ticks)
        self._codes.append(self._game.codes[decision.action])

    def fail(self, error: Exception) -> None:
        is_hang = isinstance(error, AgentTimeout)
        self.outcome.overruns += is_hang
        if isinstance(error, AgentError):
            self._stop("overrun" if is_hang else "crash", error.summary, error.traceback)
        else:
            self._stop("crash", f"{type(error).__name__}: {error}", traceback.format_exc())

    def note_time(self, seconds: float, measure_share: Callable[[], float]) -> None:
        outcome = self.outcome
        outcome.slowest_ms, outcome.seconds = round(outcome.slowest_ms, 2), round(seconds, 4)
        if self._controller:
            self._memory.note_moves(outcome.slowest_ms, outcome.error)
            if self.entrant.thinks_by_the_clock and self._codes:
                outcome.cpu_share = measure_share()

    def conclude(self) -> Outcome:
        outcome, entrant, paths = self.outcome, self.entrant, self._paths
        outcome.ticks, outcome.actions = len(self._codes), "".join(ACTION_SYMBOLS[code] for code in self._codes)
        outcome.iterations = min(outcome.iterations, MAX_COUNT)
        outcome.simulated_ticks = min(outcome.simulated_ticks, MAX_COUNT)
        is_copy = AGENT in paths and self._attached[AGENT].is_copy(paths[AGENT])
        if entrant.is_submission:
            details = for_its_author(outcome.traceback, paths[AGENT]) if is_copy else outcome.traceback
            outcome.error, outcome.traceback = (for_its_author(t, entrant.name) for t in (outcome.error, details))
        elif is_copy and any(name in outcome.error for name in _MISSING_FILE):
            raise RollscopeError(
                f"{outcome.error}\nIt was playing from a copy, since its own files were edited or are not on the "
                "worker. What it lacks may not be its fault, so the run stopped, and this is not stored as a crash."
            )
        return outcome

    def _stop(self, status: str, summary: str, details: str = "") -> None:
        self.has_failed, self.outcome.status = True, status
        self.outcome.error, self.outcome.traceback = summary[:MAX_ERROR_CHARACTERS], details[-MAX_ERROR_CHARACTERS:]


def _play(experiment: Experiment, numbers: Sequence[int], copied: bool) -> list[EpisodePlayer]:
    level, _, _, seed = experiment.episode(numbers[0])
    game = load_cached(level.source)
    players = [EpisodePlayer(experiment, number, game) for number in numbers]
    state, began = game.start(seed), time.perf_counter()
    with contextlib.ExitStack() as stack:
        for player in players:
            player.open(stack, copied)
        meter = CoreMeter()
        try:
            _play_out(state, players)
        except Exception as error:  # of a game that is written in Python, or of a move that is no action
            for player in players:
                if not player.has_failed:
                    player.fail(error)
    measure_share = meter.share if all(player.is_in_this_thread for player in players) else probed_share
    for player in players:
        player.note_time(time.perf_counter() - began, measure_share)
    return players


def _play_out(state: State, players: list[EpisodePlayer]) -> None:
    """A player who fails forfeits the game to a rival, which then has no score. A partner plays on alone."""
    playing = [player for player in players if not player.has_failed]
    enough = 1 if state.game.is_cooperative else len(players)
    for played in play_episode(state, *(each.decide for each in players)) if len(playing) >= enough else ():
        moves = (played,) if isinstance(played, Move) else played
        for player in playing:
            player.time(moves[player.side])
        counted = [player for player in playing if not player.has_failed]
        if len(counted) >= enough:
            for player in playing:
                player.count(moves[player.side].decision)
        if len(playing := counted) < enough:
            break
    for player in playing:
        if len(playing) < enough:
            player.outcome.status = "win"
        else:
            player.outcome.status = state.outcomes[player.side]
            player.outcome.score = as_score(state.scores[player.side])
