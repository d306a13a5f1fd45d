"""One move of the planner: which of its parts run, in what order, and on what share of the budget."""

import math
import random

from ...engine import Game, State
from ...engine.actions import NIL
from ...engine.kernels import array_of
from ...learners.mapping.tuning import FORGET_INTERVAL
from ..other_player import OtherPlayerModel
from . import tuning
from .best_first import BestFirstSearch, explore
from .budget import MoveBudget
from .deliberation import Deliberation, choose_style, clear_tree
from .dynamics import DynamicsProbe, find_period, idle, probe_dynamics
from .macro_search import MacroSearch, explore_macros
from .plans import MovePlan, PlanEvaluator
from .racing import EVALUATE, IMPROVE, OFFER, Race, run_race
from .risk import RiskEstimator, sample_risks
from .safety import SafetyFilter
from .settings import PlannerSettings
from .simulator import Simulator, bytes_of
from .targets import TargetSelector, select_target
from .tree import SOLVED, LineTree, line_holds

_ENTRIES = probe_dynamics, idle, find_period, select_target, sample_risks, run_race, explore, explore_macros, line_holds


class PlannerState:
    """All that the planner keeps from move to move. After `think`, its parts hold the reasons for the move."""

    def __init__(self, game: Game) -> None:
        for entry in _ENTRIES:
            entry.load()
        self.game = game
        self.sim = Simulator(game)
        self.other = OtherPlayerModel(game, self.sim.model)
        self.probe = DynamicsProbe(len(game.types))
        self.targets = TargetSelector(game, self.sim)
        self.tree = LineTree(self.sim)
        self.search = BestFirstSearch(self.tree, self.targets, self.probe.self_moving)
        self.budget = MoveBudget(self.sim)
        self.safety = SafetyFilter(RiskEstimator(len(game.all_actions)), self.sim, self.budget)
        self.race = Race(PlanEvaluator(self.sim, self.targets), len(game.all_actions))
        self.deliberation = Deliberation(self.search, MacroSearch(self.tree, game), self.probe, self.budget)
        self.mode = ""
        self.stochastic = False
        self._rng = random.Random()
        self._expected: State | None = None  # a fork of the last state, after the last move
        self._reset(0)

    def think(self, state: State, settings: PlannerSettings, seed: int) -> int:
        """The code of the move for `state`, within the budget that has been opened."""
        self._rng.seed(f"{seed} {state.tick}")
        self.sim.rng.state = self._new_seed()
        state.load_into(self.sim.model)
        self.other.configure(settings)
        self.other.observe()
        self.sim.root = bytes_of(state)
        self.race.checked = False
        self._shift_plan(state, settings)
        if self.deliberation.search_root is None:
            self._probe_and_select_target(state, settings)
        self._set_parameters(state, settings)
        self._screen_moves(state, settings)
        self._plan(state, settings)
        action = int(array_of(self.race.best.moves)[0]) if self.race.best.length else NIL
        self._expected = state.fork(self._new_seed())
        self._expected.step(self.game.all_actions[action])
        self.sim.ticks += 1
        return action

    def copy_from(self, other: "PlannerState") -> None:
        """Copy the knowledge and the plan of `other`, but not a search that it has under way."""
        self._reset(0)
        for mine, theirs in zip(self.sim.knowledge.variables(), other.sim.knowledge.variables(), strict=True):
            mine[:] = theirs
        for mine, theirs in zip(self.other.learned, other.other.learned, strict=True):
            mine[:] = theirs
        array_of(self.targets.visits)[:] = array_of(other.targets.visits)
        array_of(self.targets.give_ups)[:] = array_of(other.targets.give_ups)
        array_of(self.safety.estimator.escapes)[:] = array_of(other.safety.estimator.escapes)
        self._follow(other.race.best)
        self.mode, self.committed, self._expected = other.mode, other.committed, other._expected
        self._stochastic_until, self._progress_tick = other._stochastic_until, other._progress_tick
        self._best_so_far, self._resources = other._best_so_far, other._resources

    def _reset(self, tick: int) -> None:
        self.race.best.length = 0
        self.targets.has_target = False
        array_of(self.targets.visits)[:] = array_of(self.targets.give_ups)[:] = 0
        array_of(self.sim.knowledge.avatar_types_seen)[:] = False
        self.deliberation.reset()
        self.committed = 0  # moves of the plan that are to be played whatever candidates promise
        self._next_probe = self._next_exploration = self._stochastic_until = self._progress_tick = tick
        self._search_interval = 1
        self._progress_rate = 0.0  # the recent share of ticks that brought progress
        self._safe_ticks = self.race.safe_ticks = 0.0
        self._best_so_far = (-math.inf, 0, 0)  # score, resources, avatar types seen
        self._resources: dict[str, int] = {}

    def _shift_plan(self, state: State, settings: PlannerSettings) -> None:
        """Move the plan on by a tick, or drop it if `state` is not what the last move led to."""
        expected, plan = self._expected, self.race.best
        if expected is None or (state.tick, state.last_action) != (expected.tick, expected.last_action):
            self._reset(state.tick)
        else:
            if state.fingerprint() != expected.fingerprint():
                self._stochastic_until, self.committed = state.tick + tuning.STOCHASTIC_MEMORY, 0
            self.committed = max(0, self.committed - 1)
            plan.length = max(0, plan.length - 1) if settings.plan_reuse or self.committed else 0
            array_of(plan.moves)[: plan.length] = array_of(plan.moves)[1 : plan.length + 1]
        self._note_progress(state)

    def _note_progress(self, state: State) -> None:
        knowledge, resources = self.sim.knowledge, state.resources
        array_of(knowledge.avatar_types_seen)[self.sim.model.state.avatar_type] = True
        now = (state.score, sum(resources.values()), int(array_of(knowledge.avatar_types_seen).sum()))
        best = (max(now[0], self._best_so_far[0]), max(now[1], self._best_so_far[1]), now[2])
        self._progress_rate += tuning.PROGRESS_STEP * ((best != self._best_so_far) - self._progress_rate)
        if best != self._best_so_far:
            self._best_so_far, self._progress_tick = best, state.tick
        tries = array_of(knowledge.stats)["tries"]
        if resources != self._resources:  # a type that did nothing before may react to the new resources
            self._resources, tries[:] = resources, 0
        if state.tick % FORGET_INTERVAL == 0:
            tries //= 2
            array_of(self.targets.give_ups)[:] *= tuning.GIVE_UP_DECAY

    def _probe_and_select_target(self, state: State, settings: PlannerSettings) -> None:
        if state.tick >= self._next_probe:
            self._next_probe = state.tick + tuning.PROBE_INTERVAL
            self.budget.grant(tuning.PROBE_SHARE)
            probe_dynamics(self.probe, self.sim, _clamp(self.budget.ticks / tuning.PROBE_WORK, *tuning.PROBE_LENGTHS))
            if self.probe.stochastic:
                self._stochastic_until = state.tick + tuning.STOCHASTIC_MEMORY
        self.budget.grant(tuning.TARGET_SHARE)
        select_target(self.targets, self.sim, settings.targets)

    def _set_parameters(self, state: State, settings: PlannerSettings) -> None:
        """Split the budget between looking far, sampling often and trying many plans."""
        evaluator, size = self.race.evaluator, math.sqrt(self.budget.ticks)
        self.stochastic = state.tick < self._stochastic_until
        stalled, usual = state.tick - self._progress_tick, _clamp(tuning.HORIZON_SCALE * size, *tuning.USUAL_HORIZONS)
        # With nothing to gain, look as far as plans stay clear of harm: slow dangers close in unseen otherwise.
        self._safe_ticks += tuning.SAFE_TICKS_RATE * (self.race.safe_ticks - self._safe_ticks)
        farthest = usual
        if stalled > tuning.STRETCH_STALL:
            farthest = _clamp(self.budget.ticks / tuning.STRETCH_WORK, usual, tuning.MAX_HORIZON)
        evaluator.horizon = settings.horizon or _clamp(tuning.STRETCH_FACTOR * self._safe_ticks, usual, farthest)
        samples = size / tuning.ROOT_WORK_PER_SAMPLE * math.sqrt(usual / evaluator.horizon)
        evaluator.samples = _clamp(samples, tuning.MIN_SAMPLES, tuning.MAX_SAMPLES) if self.stochastic else 1
        escape = usual / tuning.HORIZON_PER_ESCAPE_TICK
        self.safety.estimator.depth = _clamp(escape, tuning.MIN_ESCAPE, tuning.MAX_ESCAPE)
        evaluator.caution = max(tuning.MIN_CAUTION, 1 / (1 + stalled / tuning.CAUTION_STALL))
        going_well = self._progress_rate >= tuning.HIGH_PROGRESS_RATE
        self.race.setback_window = evaluator.horizon // 2 if going_well else evaluator.horizon
        self._set_rewards(stalled, settings)
        self.search.exact, self.search.by_novelty = not self.stochastic, settings.novelty
        self.deliberation.allows_macros = settings.macros

    def _set_rewards(self, stalled: int, settings: PlannerSettings) -> None:
        """When points have not led to a win, value other things."""
        sim, has_stalled = self.sim, self.stochastic and stalled > tuning.ROAM_STALL
        sim.loss_weight = 1.0 if stalled < tuning.STALL_LIMIT or self.game.is_won_on_points else 0.0
        sim.new_cell_gain = tuning.NEW_CELL_GAIN if has_stalled and settings.targets else 0.0
        sim.ammunition_cost = tuning.AMMUNITION_COST if has_stalled else 0.0
        to_goal = self.stochastic and self.targets.has_target and self.targets.is_goal
        sim.gain_scale = tuning.GOAL_GAIN_SCALE if to_goal else 1.0
        self.race.evaluator.approach_discount = tuning.GOAL_DISCOUNT if to_goal else tuning.APPROACH_DISCOUNT

    def _screen_moves(self, state: State, settings: PlannerSettings) -> None:
        self.safety.clear()
        if settings.safety:
            overdue = max(0, state.tick - self._progress_tick - tuning.TOLERANCE_DELAY)
            self.safety.screen(self.race.best, self.stochastic, 1 + overdue / tuning.TOLERANCE_RAMP)
        self.race.evaluator.allowed = self.safety.allowed

    def _plan(self, state: State, settings: PlannerSettings) -> None:
        race, deliberation = self.race, self.deliberation
        may_wait = settings.deliberation and settings.exploration and NIL not in self.safety.unsafe
        if deliberation.search_root is not None:
            if not may_wait:
                deliberation.cancel(state.tick)
            else:
                return self._deliberate(state)
        if self.committed and int(race.best.moves[0]) not in self.safety.unsafe:
            return
        self.committed = 0
        self.budget.grant(1.0)
        run_race(race, EVALUATE, 0)
        if not race.checked:
            self.mode = "following a plan that it had no time to check"
            return
        if not self._is_winning():
            if settings.exploration and state.tick >= self._next_exploration:
                self._explore(state)
            if may_wait and race.wins == 0:
                deliberation.consider(state, self.stochastic, state.tick - self._progress_tick, self._new_seed())
                if deliberation.search_root is not None:
                    return self._deliberate(state)
        self._improve(settings.safety and self.stochastic)
        self.mode = self._describe_mode()

    def _improve(self, confirm: bool) -> None:
        """Race candidates. If more samples then rule the winner's first move out, begin again without that move."""
        race = self.race
        while race.checked:
            self.budget.grant(tuning.IMPROVE_SHARE if confirm else 1.0)
            patience = tuning.WINNING_PATIENCE if self._is_winning() else tuning.PATIENCE
            run_race(race, IMPROVE, int(patience * max(1.0, self.budget.ticks / tuning.PATIENCE_WORK)))
            if not confirm or self.safety.confirm(race.best):
                return
            race.evaluator.allowed = self.safety.allowed
            self.budget.grant(1.0)
            run_race(race, EVALUATE, 0)

    def _is_winning(self) -> bool:
        return self.race.wins == self.race.evaluator.samples

    def _explore(self, state: State) -> None:
        """Search from the present, and offer the best line. Each rejection doubles the time to the next search."""
        affordable = self.budget.ticks / (tuning.SEARCH_WORK * self.race.evaluator.samples)
        depth = _clamp(affordable, tuning.MIN_SEARCH_DEPTH, tuning.MAX_PLAN)
        clear_tree(self.tree, state, self._new_seed(), depth, lasting=False)
        choose_style(self.search, 0)
        self.budget.grant(tuning.SEARCH_SHARE)
        explore(self.search, self.race.candidate)
        self.budget.grant(1.0)
        longer = min(2 * self._search_interval, tuning.MAX_SEARCH_INTERVAL)
        self._search_interval = tuning.SEARCH_INTERVAL if run_race(self.race, OFFER, 0) else longer
        self._next_exploration = state.tick + self._search_interval

    def _deliberate(self, state: State) -> None:
        """Carry the long search on, and wait unless it ends with a line to follow."""
        line = self.race.candidate
        self.race.checked = False
        if self.deliberation.continue_search(state, line, self.stochastic):
            self._follow(line)
            self.committed = 0 if self.stochastic else line.length
            self.mode = "following a solution" if self.tree.status == SOLVED else "following the best line found"
        else:
            self.race.best.length = 0
            self.mode = "waiting to think"

    def _follow(self, line: MovePlan) -> None:
        array_of(self.race.best.moves)[: line.length] = array_of(line.moves)[: line.length]
        self.race.best.length = line.length

    def _describe_mode(self) -> str:
        if self.race.wins:
            return "going for the win"
        if self.race.losses:
            return "getting out of danger"
        return "heading for a target" if self.targets.has_target else "looking for gains"

    def _new_seed(self) -> int:
        return self._rng.getrandbits(63)


def _clamp(value: float, low: int, high: int) -> int:
    return min(max(int(value), low), high)
