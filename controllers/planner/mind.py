"""One move of the planner: which of its parts run, in what order, and on what share of the budget."""

import math
import random

from ...engine import Game, State
from ...engine.actions import ACTIONS, NIL
from ...engine.kernels import array_of
from . import memory
from .allowance import Allowance
from .climate import idle, sense
from .contest import IMPROVE, OFFER, REVIEW, hold
from .deliberation import Deliberation, restart
from .explorer import SOLVED, explore, line_holds
from .guard import MOST_DEPTH, assess
from .plans import LONGEST_PLAN, MOST_SAMPLES, Plan
from .safety import Safety
from .settings import PlannerSettings
from .targets import take_bearings

SENSE_EVERY = 12  # ticks
CHANCE_MEMORY = 100  # ticks for which a game is taken to throw dice after it was seen to
LONGEST_REST = 16  # ticks between explorations that bring nothing
PATIENCE, PATIENCE_WHEN_WINNING = 60, 10  # failed drafts
AMPLE_TICKS = 250_000  # a larger budget buys more patience
LONGEST_HORIZON = 240
QUIET_SPELL = 25  # ticks without progress
PLENTY = 0.25  # with progress in this share of ticks, a setback in the far half of the horizon can wait
DESPAIR = 200  # ticks without progress after which lost points no longer count: the way on may have a price
FORGET_EVERY = 40  # ticks after which tried types and given-up targets become a little more inviting


class Mind:
    """All that the planner knows and intends. After `think`, its parts hold the reasons for the move."""

    def __init__(self, game: Game) -> None:
        for entry in (sense, idle, take_bearings, assess, hold, explore, line_holds):
            entry.load()
        self.game = game
        self.sim = memory.new_simulator(game)
        self.compass = memory.new_compass(game)
        self.climate = memory.new_climate(game)
        self.explorer = memory.new_explorer(self.sim, self.compass, self.climate)
        self.allowance = Allowance(self.sim)
        self.safety = Safety(memory.new_guard(), self.sim, self.allowance)
        self.contest = memory.new_contest(self.sim, self.compass)
        self.deliberation = Deliberation(self.explorer, self.climate, self.allowance)
        self.mode = ""
        self.chancy = False
        self._rng = random.Random()
        self._expected: State | None = None  # a fork of the last state, after the last move
        self._start_afresh(0)

    def think(self, state: State, settings: PlannerSettings, seed: int) -> int:
        """The code of the move for `state`, within the allowance that has been opened."""
        self._rng.seed(f"{seed} {state.tick}")
        self.sim.rng.state = self._new_seed()
        state.load_into(self.sim.model)
        self.sim.root = memory.bytes_of(state)
        self.contest.checked = False
        self._catch_up(state, settings)
        if self.deliberation.anchor is None:
            self._look_around(state, settings)
        self._set_terms(state, settings)
        self._rule_out(state, settings)
        self._plan(state, settings)
        action = int(array_of(self.contest.best.moves)[0]) if self.contest.best.length else NIL
        self._expected = state.fork(self._new_seed())
        self._expected.step(ACTIONS[action])
        return action

    def take_after(self, other: "Mind") -> None:
        """Know and intend what `other` does, apart from a search that it has under way."""
        self._start_afresh(0)
        mine, theirs = self.sim.knowledge, other.sim.knowledge
        for name in ("lessons", "links", "worn"):
            getattr(mine, name)[:] = getattr(theirs, name)
        mine.link_count = theirs.link_count
        for name in ("footprints", "shunned"):
            getattr(self.compass, name)[:] = getattr(other.compass, name)
        array_of(self.safety.guard.escapes)[:] = array_of(other.safety.guard.escapes)
        self._follow(other.contest.best)
        self.mode = other.mode
        self._expected, self._chance_until, self.committed = other._expected, other._chance_until, other.committed
        self._progress_tick, self._best_so_far, self._stock = other._progress_tick, other._best_so_far, other._stock

    def _start_afresh(self, tick: int) -> None:
        self.contest.best.length = 0
        self.compass.aiming = False
        array_of(self.compass.footprints)[:] = array_of(self.compass.shunned)[:] = 0
        array_of(self.sim.knowledge.worn)[:] = False
        self.deliberation.reset()
        self.committed = 0  # moves of the plan that are to be played whatever drafts promise
        self._next_sense = self._next_exploration = self._chance_until = self._progress_tick = tick
        self._rest = 1
        self._plenty = 0.0  # the recent share of ticks that brought progress
        self._clear_run = self.contest.clear_run = 0.0
        self._best_so_far = (-math.inf, 0, 0)  # score, resources, forms
        self._stock: dict[str, int] = {}

    def _catch_up(self, state: State, settings: PlannerSettings) -> None:
        """Move the plan on by a tick, or drop it if `state` is not what the last move led to."""
        expected, plan = self._expected, self.contest.best
        if expected is None or (state.tick, state.last_action) != (expected.tick, expected.last_action):
            self._start_afresh(state.tick)
        else:
            if state.fingerprint() != expected.fingerprint():
                self._chance_until, self.committed = state.tick + CHANCE_MEMORY, 0
            self.committed = max(0, self.committed - 1)
            plan.length = max(0, plan.length - 1) if settings.plan_reuse or self.committed else 0
            array_of(plan.moves)[: plan.length] = array_of(plan.moves)[1 : plan.length + 1]
        self._note_progress(state)

    def _note_progress(self, state: State) -> None:
        knowledge, stock = self.sim.knowledge, state.resources
        array_of(knowledge.worn)[self.sim.model.state.avatar_type] = True
        now = (state.score, sum(stock.values()), int(array_of(knowledge.worn).sum()))
        best = (max(now[0], self._best_so_far[0]), max(now[1], self._best_so_far[1]), now[2])
        self._plenty += 0.02 * ((best != self._best_so_far) - self._plenty)
        if best != self._best_so_far:
            self._best_so_far, self._progress_tick = best, state.tick
        tries = array_of(knowledge.lessons)["tries"]
        if stock != self._stock:  # what did nothing before may answer to it
            self._stock, tries[:] = stock, 0
        if state.tick % FORGET_EVERY == 0:
            tries //= 2
            array_of(self.compass.shunned)[:] *= 0.8

    def _look_around(self, state: State, settings: PlannerSettings) -> None:
        if state.tick >= self._next_sense:
            self._next_sense = state.tick + SENSE_EVERY
            self.allowance.grant(0.3)
            sense(self.climate, self.sim, _within(self.allowance.ticks / 30, 3, 40))
            if self.climate.chance:
                self._chance_until = state.tick + CHANCE_MEMORY
        self.allowance.grant(0.5)
        take_bearings(self.compass, self.sim, settings.targets)

    def _set_terms(self, state: State, settings: PlannerSettings) -> None:
        """Split the budget between looking far, sampling often and trying many plans."""
        judge, size = self.contest.judge, math.sqrt(self.allowance.ticks)
        self.chancy = state.tick < self._chance_until
        stalled, usual = state.tick - self._progress_tick, _within(0.45 * size, 4, 100)
        # With nothing to gain, look as far as plans stay clear of harm: slow dangers close in unseen otherwise.
        self._clear_run += 0.1 * (self.contest.clear_run - self._clear_run)
        farthest = _within(self.allowance.ticks / 20, usual, LONGEST_HORIZON) if stalled > QUIET_SPELL else usual
        judge.horizon = settings.horizon or _within(2 * self._clear_run, usual, farthest)
        judge.samples = _within(size / 16 * math.sqrt(usual / judge.horizon), 2, MOST_SAMPLES) if self.chancy else 1
        self.safety.guard.depth = _within(usual / 3, 3, MOST_DEPTH)
        judge.caution = max(0.1, 1 / (1 + stalled / 100))
        self.contest.notice = judge.horizon // 2 if self._plenty >= PLENTY else judge.horizon
        self.sim.thrift = 1.0 if stalled < DESPAIR else 0.0
        self.explorer.exact, self.explorer.by_novelty = not self.chancy, settings.novelty

    def _rule_out(self, state: State, settings: PlannerSettings) -> None:
        self.safety.clear()
        if settings.safety:
            boldness = 1 + max(0, state.tick - self._progress_tick - 200) / 100
            self.safety.screen(self.contest.best, self.chancy, boldness)
        self.contest.judge.allowed = self.safety.allowed

    def _plan(self, state: State, settings: PlannerSettings) -> None:
        contest, deliberation = self.contest, self.deliberation
        may_wait = settings.deliberation and settings.exploration and NIL not in self.safety.unsafe
        if deliberation.anchor is not None:
            if not may_wait:
                deliberation.break_off(state.tick)
            else:
                return self._deliberate(state)
        if self.committed and int(contest.best.moves[0]) not in self.safety.unsafe:
            return
        self.committed = 0
        self.allowance.grant(1.0)
        hold(contest, REVIEW, 0)
        if not contest.checked:
            self.mode = "following a plan that it had no time to check"
            return
        if not self._is_winning():
            if settings.exploration and state.tick >= self._next_exploration:
                self._explore(state)
            if may_wait and contest.wins == 0:
                deliberation.consider(state, self.chancy, state.tick - self._progress_tick, self._new_seed())
                if deliberation.anchor is not None:
                    return self._deliberate(state)
        self._improve(settings.safety and self.chancy)
        self.mode = self._describe_mode()

    def _improve(self, confirm: bool) -> None:
        """Race drafts. If a harder look then rules the winner's first move out, begin again without that move."""
        contest = self.contest
        while contest.checked:
            self.allowance.grant(0.75 if confirm else 1.0)
            patience = PATIENCE_WHEN_WINNING if self._is_winning() else PATIENCE
            hold(contest, IMPROVE, int(patience * max(1.0, self.allowance.ticks / AMPLE_TICKS)))
            if not confirm or self.safety.confirm(contest.best):
                return
            contest.judge.allowed = self.safety.allowed
            self.allowance.grant(1.0)
            hold(contest, REVIEW, 0)

    def _is_winning(self) -> bool:
        return self.contest.wins == self.contest.judge.samples

    def _explore(self, state: State) -> None:
        """Search from the present, and offer the best line. The more often that is turned down, the rarer it gets."""
        depth = _within(self.allowance.ticks / (25 * self.contest.judge.samples), 10, LONGEST_PLAN)
        restart(self.explorer, state, self._new_seed(), depth, 0, lasting=False)
        self.allowance.grant(0.6)
        explore(self.explorer, self.contest.draft)
        self.allowance.grant(1.0)
        self._rest = 2 if hold(self.contest, OFFER, 0) else min(2 * self._rest, LONGEST_REST)
        self._next_exploration = state.tick + self._rest

    def _deliberate(self, state: State) -> None:
        """Carry the long search on, and wait unless it ends with a line to follow."""
        line = self.contest.draft
        self.contest.checked = False
        if self.deliberation.ponder(state, line, self.chancy):
            self._follow(line)
            self.committed = 0 if self.chancy else line.length
            self.mode = "following a solution" if self.explorer.status == SOLVED else "following the best line found"
        else:
            self.contest.best.length = 0
            self.mode = "waiting to think"

    def _follow(self, line: Plan) -> None:
        array_of(self.contest.best.moves)[: line.length] = array_of(line.moves)[: line.length]
        self.contest.best.length = line.length

    def _describe_mode(self) -> str:
        if self.contest.wins:
            return "going for the win"
        if self.contest.losses:
            return "getting out of danger"
        return "heading for a target" if self.compass.aiming else "looking for gains"

    def _new_seed(self) -> int:
        return self._rng.getrandbits(63)


def _within(value: float, low: int, high: int) -> int:
    return min(max(int(value), low), high)
