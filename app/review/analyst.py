"""The searches that a review asks about positions, each on a fixed amount of work, so that a review repeats."""

from collections.abc import Callable
from typing import NamedTuple

from ...controllers import make_controller
from ...controllers.planner import best_first, tree, tuning
from ...controllers.planner.deliberation import choose_style, clear_tree
from ...controllers.planner.dynamics import probe_dynamics
from ...controllers.planner.planning import PlannerState
from ...controllers.planner.settings import PlannerSettings
from ...controllers.planner.simulator import bytes_of
from ...engine import Game, State
from ...engine.kernels import array_of
from .clock import ignores_clock, last_running_tick
from .exhaustive import ANY_WIN, EXHAUSTED, FOUND, MAX_SLOTS, ExhaustiveSearch, search_lines
from .forks import after, fork_seed, has_lost
from .survival import Survival

PLANNER_ITERATIONS = 200  # for a move
_PROBE_TICKS = 40
_SLOTS_PER_TICK = 4


class ReviewStopped(Exception):
    pass


class WinSearch(NamedTuple):
    moves: list[str] | None  # that win
    is_exhausted: bool  # whether it ran out of positions to try
    size: int  # in positions for the planner's search, and in ticks for the exhaustive one


class Analyst:
    """One thread uses it. Once `interrupt` has been called from any thread, every search raises `ReviewStopped`."""

    def __init__(self, game: Game, effort: float, give_way: Callable[[], object] = lambda: None) -> None:
        self.game, self._effort, self._give_way = game, effort, give_way
        self.last_running_tick = last_running_tick(game)
        iterations = max(1, round(PLANNER_ITERATIONS * effort))
        self._planner = make_controller("planner", game, iterations=iterations, deliberation=False)
        self._solver = PlannerState(game)
        self._search = ExhaustiveSearch(game)

    def interrupt(self) -> None:
        self._search.interrupted = self._solver.sim.interrupted = True
        self._planner.interrupt()

    def best_line(self, state: State) -> tuple[str, ...]:
        """The moves that the planner would make."""
        decision = self._planner.decide(state)
        self._check()
        return decision.line or (decision.action,)

    def play_on(self, state: State, until: int, fork: int, first: str | None = None) -> list[str] | None:
        """The moves by which the planner wins or is alive at `until`, if it does. It does not know the fork's luck."""
        moves: list[str] = []
        while state.status == "running" and state.tick < until and not has_lost(state):
            moves.append(first if first and not moves else self.best_line(state)[0])
            state = after(state, moves[-1], fork)
        return None if has_lost(state) else moves

    def survival(self, state: State, until: int, forks: int, tick_limit: int) -> Survival:
        """Search after each move that the avatar has for a way to be alive at `until`."""
        actions = [self.game.all_actions[code] for code in array_of(self._search.actions).tolist()]
        survival = Survival(until, {move: [] for move in actions if after(state, move).last_action == move})
        self.add_forks(survival, state, forks, tick_limit)
        return survival

    def add_forks(self, survival: Survival, state: State, forks: int, tick_limit: int) -> None:
        """Bring it up to that many forks, unless the first showed that chance plays no part."""
        self._set_goal(survival.until, tick_limit)
        while survival.forks < (forks if survival.chance else 1):
            fork = survival.forks
            for move, results in survival.results.items():
                results.append(self._run(state, move, fork))
                survival.chance |= bool(self._search.chance)
                survival.ticks += self._search.ticks
                if results[-1] == FOUND and move not in survival.lines:
                    survival.lines[move] = fork, self._found_moves()

    def looks_deterministic(self, state: State) -> bool:
        """By the planner's probe: whether random walks end alike on different forks."""
        self._open_solver(state, 100 * _PROBE_TICKS)
        probe_dynamics(self._solver.probe, self._solver.sim, _PROBE_TICKS)
        self._check()
        return not self._solver.probe.stochastic

    def find_win(self, state: State, work: int, style: int = 0) -> WinSearch:
        """By the planner's best-first search, for which positions that look alike are one."""
        self.looks_deterministic(state)  # the search needs to know what moves by itself
        search, line = self._solver.search, self._solver.race.candidate
        search.exact = search.by_novelty = True
        self._open_solver(state, round(work * self._effort))
        clear_tree(search.tree, state, fork_seed(0), tuning.MAX_PLAN, lasting=True)
        choose_style(search, style)
        status = best_first.explore(search, line)
        self._check()
        moves = [self.game.all_actions[code] for code in array_of(line.moves)[: line.length].tolist()]
        return WinSearch(moves if status == tree.SOLVED else None, status == tree.EXHAUSTED, search.tree.node_count)

    def try_every_line(self, state: State, first: str, tick_limit: int) -> WinSearch:
        """Search exhaustively for a win after the move `first`. It counts as exhausted only if that is a proof."""
        self._set_goal(ANY_WIN, tick_limit, ignores_clock(self.game))
        result = self._run(state, first, 0)
        if result == FOUND and self._search.ignores_clock:  # there may be no time for that win
            self._set_goal(ANY_WIN, tick_limit)
            result = self._run(state, first, 0)
        is_proof = result == EXHAUSTED and not self._search.chance
        return WinSearch(self._found_moves() if result == FOUND else None, is_proof, self._search.ticks)

    def _set_goal(self, until: int, tick_limit: int, ignore_clock: bool = False) -> None:
        search, limit = self._search, max(1, round(tick_limit * self._effort))
        search.until, search.tick_limit, search.ignores_clock = until, limit, ignore_clock
        search.seen.mask = min(1 << (_SLOTS_PER_TICK * limit).bit_length(), MAX_SLOTS) - 1

    def _run(self, state: State, first: str, fork: int) -> int:
        result = search_lines(self._search, bytes_of(state), self.game.codes[first], fork_seed(fork))
        self._check()
        return result

    def _found_moves(self) -> list[str]:
        codes = array_of(self._search.levels)["action"][: self._search.depth]
        return [self.game.all_actions[code] for code in codes.tolist()]

    def _open_solver(self, state: State, work: int) -> None:
        state.load_into(self._solver.sim.model)
        self._solver.sim.root = bytes_of(state)
        self._solver.budget.open(PlannerSettings(iterations=max(1, work // tuning.TICKS_PER_ITERATION)), 1.0)
        self._solver.budget.grant(1.0)

    def _check(self) -> None:
        if self._search.interrupted:
            raise ReviewStopped
        self._give_way()
