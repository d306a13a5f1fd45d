"""A whole search in compiled code. It says what one iteration does; the loop, the budget and the seeds are here."""

import math
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ...engine import Game
from ...engine.kernels import Const, Span, Struct, clear, clock_ns, copy, entry, f64, flag, i64, inline, part, u8
from ...engine.kernels.rng import random_below, random_bits
from ...engine.model import RUNNING, advance, load, reseed, save
from ...learners.bias import Simulation
from ...learners.bias.parts import Part
from ..mcts.settings import MAX_DEPTH
from ..mcts.timer import SearchTimer, has_time, start_timer
from ..mcts.trails import Tracker, begin_tracking, trace_line, track

ARENA_BYTES = 64_000_000
MAX_SAVED = 1_000_000
MAX_REFUSALS = 10_000_000  # in one iteration, after which its loop is taken to be endless
MAX_IDLE_ITERATIONS = 100_000  # in a row without a tick, after which a search is taken to have finished


class SavedState(Struct):
    start: i64  # in the arena, where the state is followed by the moves that led to it
    size: i64
    depth: i64
    seed: i64


class SearchProgress(Struct):
    """All that is kept for a search during one move."""

    root: Span[u8]
    timer: SearchTimer
    ticks: i64
    stopped: flag

    moves: Span[u8]  # [MAX_DEPTH] the codes of the first moves since the root
    depth: i64  # how many moves there have been
    deepest: i64
    seed: i64  # of the fork that they were played on
    cut_short: flag  # whether the budget refused one
    refusals: i64  # calls of `play` in this iteration that played nothing

    reported: f64  # in this iteration, or NaN
    lowest: f64  # of all reports
    highest: f64
    line: Span[u8]  # [MAX_DEPTH] the moves of the highest
    line_length: i64
    reports: Span[i64]  # [action codes] by their first move
    best_reports: Span[f64]  # [action codes]

    arena: Span[u8]
    saved: Span[SavedState]
    saved_count: i64
    arena_used: i64

    explains: Const[flag]
    tracker: Tracker

    def __init__(self, game: Game, interrupted: np.ndarray) -> None:
        moves, line = np.zeros((2, MAX_DEPTH), np.uint8)
        super().__init__(timer=SearchTimer(interrupted=interrupted), tracker=Tracker(game.height, game.width))
        self.set(moves=moves, line=line, reports=np.zeros(len(game.codes), np.int64))
        # Not zeroed, so pages stay untouched until a search reaches them.
        self.set(arena=np.empty(ARENA_BYTES, np.uint8), saved=np.empty(MAX_SAVED, SavedState.dtype))
        self.set(best_reports=np.zeros(len(game.codes)))


class CompiledSearch(Part):
    """A subclass has a compiled method `iterate`, and may have `begin_move` and `choose`. Each starts at the root.

    An action is a position in `Game.actions`. What is learned lives in the fields that are not `Const`.
    """

    begin_move: Callable[[Self], None]
    iterate: Callable[[Self], None]
    choose: Callable[[Self], int]  # the move to play: by default the first of the best line that was reported

    simulation: Simulation
    actions: Const[i64]
    values: Span[f64]  # [actions] for the panel; one that is left NaN shows the best report that began with it
    progress: Const[SearchProgress]

    def __init__(self, **fields: Any) -> None:
        super().__init__(**{"choose": choose_best_reported} | fields)

    @inline
    def play(self, action: int) -> bool:
        """Simulate one tick, unless the game or the budget is over. False if either was, or if the game is now."""
        progress, simulation = self.progress, self.simulation
        code = simulation.codes[action]
        if progress.timer.expired or simulation.model.state.status != RUNNING:
            progress.cut_short |= simulation.model.state.status == RUNNING
            progress.refusals += 1
            if progress.refusals > MAX_REFUSALS:
                raise RuntimeError(
                    "this loop never ends. Leave it when play gives False, as the game or budget is over"
                )
            return False
        status = advance(simulation.model, code)
        simulation.version += 1
        if progress.depth < len(progress.moves):
            progress.moves[progress.depth] = code
        progress.depth += 1
        progress.deepest = max(progress.deepest, progress.depth)
        progress.ticks += 1
        if progress.explains:
            track(progress.tracker, simulation.model)
        has_time(progress.timer)
        return status == RUNNING

    @inline
    def restart(self) -> None:
        """Go back to the root, with new luck."""
        _restart(self)

    @inline
    def report(self, value: float) -> bool:
        """Say what the moves since the root are worth. False if that is ignored, since the budget cut them short."""
        progress = self.progress
        if progress.cut_short or progress.depth == 0:
            return False
        if math.isnan(value):
            raise ValueError("the value that is reported is NaN. Have some weights grown without bound?")
        first = progress.moves[0]
        progress.reported, progress.lowest = value, min(progress.lowest, value)
        if progress.reports[first] == 0 or value > progress.best_reports[first]:
            progress.best_reports[first] = value
        progress.reports[first] += 1
        if progress.line_length == 0 or value > progress.highest:
            progress.highest, progress.line_length = value, len(_moves(progress))
            copy(progress.line, _moves(progress))
        return True

    @inline
    def remember(self) -> int:
        """Keep the current state until the move ends, and return its number: 0, 1, 2 and on, or −1 if out of room."""
        progress, model = self.progress, self.simulation.model
        moves, number, start = _moves(progress), progress.saved_count, progress.arena_used
        if number == len(progress.saved) or start + model.state.size + len(moves) > len(progress.arena):
            return -1
        saved = progress.saved[number]
        saved.start, saved.size, saved.depth, saved.seed = start, model.state.size, progress.depth, progress.seed
        save(model, part(progress.arena, start, saved.size))
        copy(part(progress.arena, start + saved.size, len(moves)), moves)
        progress.saved_count, progress.arena_used = number + 1, start + saved.size + len(moves)
        return number

    @inline
    def recall(self, number: int) -> None:
        """Go on from a state that was remembered, with the luck that it had."""
        progress = self.progress
        saved = part(progress.saved, 0, progress.saved_count)[number]
        load(self.simulation.model, part(progress.arena, saved.start, saved.size))
        self.simulation.version += 1
        progress.depth, progress.seed, progress.cut_short = saved.depth, saved.seed, False
        copy(progress.moves, part(progress.arena, saved.start + saved.size, len(_moves(progress))))

    @inline
    def stop(self) -> None:
        """Make this iteration the move's last."""
        self.progress.stopped = True


@inline
def _moves(progress: SearchProgress) -> Span[u8]:
    return part(progress.moves, 0, min(progress.depth, len(progress.moves)))


@inline
def _restart(search: CompiledSearch) -> None:
    progress, simulation = search.progress, search.simulation
    progress.depth, progress.seed, progress.cut_short = 0, random_bits(simulation.rng), False
    load(simulation.model, progress.root)
    reseed(simulation.model, progress.seed)
    simulation.version += 1


@entry
def begin_search(search: CompiledSearch, max_ticks: int, deadline_ns: int) -> None:
    """Start a move from `progress.root`."""
    progress = search.progress
    progress.ticks = progress.deepest = progress.line_length = progress.saved_count = progress.arena_used = 0
    progress.refusals = 0
    progress.lowest, progress.highest, progress.stopped = math.inf, -math.inf, False
    clear(progress.reports)
    for action in range(search.actions):
        search.values[action] = math.nan
    start_timer(progress.timer, deadline_ns, max_ticks)
    _restart(search)
    if progress.explains:
        begin_tracking(progress.tracker, search.simulation.model)
    search.begin_move(search)


@entry
def run_iterations(search: CompiledSearch, iterations: int) -> int:
    """Returns how many there was budget for."""
    progress, timer = search.progress, search.progress.timer
    done = idle = 0
    while done < iterations and not (timer.expired or progress.stopped):
        ticks, progress.reported, progress.refusals = progress.ticks, math.nan, 0
        _restart(search)
        search.iterate(search)
        done += 1
        idle = idle + 1 if progress.ticks == ticks else 0
        if idle:
            timer.expired |= timer.interrupted[0] or clock_ns() >= timer.deadline_ns
            progress.stopped |= idle == MAX_IDLE_ITERATIONS
    return done


@entry
def conclude_search(search: CompiledSearch) -> int:
    """The action to play. If the game has it, `progress.line` then starts with it."""
    progress = search.progress
    _restart(search)
    action, seed = search.choose(search), progress.seed
    if not 0 <= action < search.actions:
        return action
    if progress.line_length == 0 or progress.line[0] != search.simulation.codes[action]:
        progress.line[0], progress.line_length = search.simulation.codes[action], 1
    if progress.explains:
        load(search.simulation.model, progress.root)
        reseed(search.simulation.model, seed)
        trace_line(progress.tracker, search.simulation.model, part(progress.line, 0, progress.line_length))
    return action


@entry
def choose_best_reported(search: CompiledSearch) -> int:
    for action in range(search.actions):
        if search.progress.line_length and search.simulation.codes[action] == search.progress.line[0]:
            return action
    return random_below(search.simulation.rng, search.actions)
