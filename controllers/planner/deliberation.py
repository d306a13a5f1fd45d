"""Standing still for a while, to carry one search over many ticks.

The search starts from the state that the wait will end in, so it stays valid in a world that moves meanwhile. A world
that repeats comes back to any state, so there the macro search starts early and the wait lasts only as long as it must.
"""

from ...engine import State
from ...engine.actions import NIL
from ...engine.kernels import array_of
from ...engine.model import RUNNING, WIN
from . import tuning
from .best_first import BestFirstSearch, explore
from .budget import MoveBudget
from .dynamics import DynamicsProbe, find_period, idle
from .macro_search import MacroSearch, explore_macros
from .plans import MovePlan
from .simulator import bytes_of
from .tree import EXHAUSTED, SEARCHING, SOLVED, LineTree, line_holds


def clear_tree(tree: LineTree, start: State, seed: int, max_depth: int, lasting: bool) -> None:
    """Make the next call of either search begin anew. It is `lasting` if it is to go on over many ticks."""
    tree.start = bytes_of(start)
    tree.seed, tree.node_count, tree.max_depth = seed, 0, max_depth
    for table in (tree.seen, tree.counts):
        table.mask = (len(table.slots) if lasting else min(len(table.slots), tuning.SHORT_SEARCH_SLOTS)) - 1


def choose_style(search: BestFirstSearch, style: int) -> None:
    search.novelty.by_type_counts, search.greed = tuning.SEARCH_STYLES[style % len(tuning.SEARCH_STYLES)]


class Deliberation:
    def __init__(self, search: BestFirstSearch, macros: MacroSearch, probe: DynamicsProbe, budget: MoveBudget) -> None:
        self._search, self._macros, self._probe, self._budget = search, macros, probe, budget
        self._tree, self._sim = search.tree, search.sim
        self.allows_macros = True
        self._by_macros = self._may_settle = self._needs_win = False  # these describe the search under way
        self._wait_until = self._game_end = 0
        self.reset()

    def reset(self) -> None:
        self.search_root: State | None = None  # where the search starts; None while there is none
        self._attempts = self._not_before = 0
        self._retry_until = 0  # attempts: if a solution fails by chance, the next ones do not wait for a stall
        self._period = 0  # of the idle world, or 0 if it does not repeat
        self._repeats_in_truth = True  # until a line fails in a state that looks the same as its start

    def cancel(self, tick: int) -> None:
        self.search_root, self._not_before = None, tick + tuning.WAIT_STALL

    def consider(self, state: State, stochastic: bool, stalled: int, seed: int) -> None:
        """Begin to wait, if the world is a puzzle or nothing else has worked, and if waiting does no harm."""
        probe, sim = self._probe, self._sim
        is_first = self._attempts == 0 and not (stochastic and sim.model.has_other)
        is_due = stalled >= tuning.WAIT_STALL or self._is_puzzle(stochastic) or self._attempts < self._retry_until
        if state.tick < self._not_before or not (is_due or is_first):
            return
        self._needs_win = stochastic and stalled < tuning.WAIT_STALL
        if self._needs_win and self._attempts == 0:  # one look at the game as a puzzle, before any move can ruin it
            self._attempts = 1
        self._by_macros = self.allows_macros and self._attempts % 2 == 1
        self._period, repeating = 0, state
        if not stochastic and self._repeats_in_truth and (self._by_macros or not probe.static):
            self._budget.grant(tuning.WAIT_CHECK_SHARE)
            self._period, repeating = find_period(probe, sim, seed), state.game.current_state(sim.model)
        self._budget.grant(tuning.WAIT_CHECK_SHARE)
        idle(probe, sim, seed, tuning.MAX_PLAN)
        self._game_end = state.game.max_ticks if probe.idle_status == RUNNING else state.tick + probe.idle_ticks
        wait = self._length_of_wait(state.tick, stochastic)
        is_urgent = self._needs_win and probe.idle_ticks < tuning.LEISURE
        if (
            wait < tuning.MIN_WAIT
            or probe.idle_status == WIN
            or is_urgent
            or (probe.idle_gain < 0 and not probe.static)
        ):
            self.cancel(state.tick)
        elif self._is_open_ended:
            self._begin(state.tick, repeating, max(state.tick + wait, repeating.tick), seed)
        else:
            self._budget.grant(1.0)
            idle(probe, sim, seed, wait)
            self._begin(state.tick, state.game.current_state(sim.model), state.tick + probe.idle_ticks, seed)

    def continue_search(self, state: State, line: MovePlan, stochastic: bool) -> bool:
        """Search on. Return whether that ended with a `line` to be followed from `state`."""
        assert self.search_root is not None
        tree, root, is_last = self._tree, self.search_root, state.tick >= self._wait_until
        if self._is_open_ended:
            tree.max_depth = min(tree.max_depth, self._game_end - state.tick - self._period)
        self._budget.grant(tuning.LAST_TICK_SHARE if state.tick == self._wait_until else float(not is_last))
        status = explore_macros(self._macros, line) if self._by_macros else explore(self._search, line)
        if status == SEARCHING and not is_last:
            return False
        puzzle = self._is_puzzle(stochastic)
        unfinished = self._needs_win or (puzzle and not self._may_settle and (self._by_macros or status != EXHAUSTED))
        if status != SOLVED and (unfinished or array_of(tree.nodes)["gain"][tree.best] <= 0):
            pause = 0 if unfinished else tuning.WAIT_STALL * (1 if puzzle else self._attempts)
            self.search_root, self._not_before = None, state.tick + pause
            return False
        self._budget.grant(1.0)
        if not self._is_open_ended:
            self._pad(state, root, line, stochastic)
        elif not self._is_time_for(state, root, line):
            return False
        self.search_root = None
        if status == SOLVED:
            self._retry_until = self._attempts + tuning.RETRIES
        else:
            self._not_before = state.tick + line.length + (0 if puzzle else tuning.WAIT_STALL)
        return True

    @property
    def _is_open_ended(self) -> bool:
        """Whether the search starts from a state that the world keeps coming back to."""
        return self._by_macros and self._period > 0

    def _is_puzzle(self, stochastic: bool) -> bool:
        return not stochastic and (self._probe.static or self._period > 0)

    def _length_of_wait(self, tick: int, stochastic: bool) -> int:
        harmless = self._game_end - tick if self._is_puzzle(stochastic) else self._probe.idle_ticks
        longest = int(harmless * (tuning.OPEN_WAIT_FRACTION if self._is_open_ended else tuning.WAIT_FRACTION))
        wait = min(tuning.FIRST_WAIT * tuning.WAIT_GROWTH**self._attempts, longest)
        return min(wait, tuning.MAX_STOCHASTIC_WAIT) if stochastic else wait

    def _begin(self, now: int, root: State, wait_until: int, seed: int) -> None:
        self.search_root, self._wait_until = root, wait_until
        clear_tree(self._tree, root, seed, tuning.MAX_PLAN - (root.tick - now), lasting=True)
        choose_style(self._search, self._attempts // 2 if self.allows_macros else self._attempts)
        self._macros.macros.period = max(self._period, 1)
        array_of(self._macros.ignored)[:] = array_of(self._probe.self_moving) & (self._period == 0)
        self._attempts += 1
        time_left = self._game_end - wait_until
        late = self._attempts >= tuning.SETTLE_ATTEMPTS and time_left < tuning.SETTLE_TIME_LEFT * self._game_end
        self._may_settle = late or self._attempts >= tuning.LAST_ATTEMPT

    def _is_time_for(self, state: State, root: State, line: MovePlan) -> bool:
        """In a world that repeats: whether the line can begin now. If it fails when it is due, it is dropped."""
        late_by = state.tick - root.tick
        if state.fingerprint() == root.fingerprint() and line_holds(self._tree, line):
            return True
        if late_by < 0 or late_by % self._period:
            return False
        if self._sim.work >= self._sim.work_limit:  # the line is too long to be checked in one move
            return True
        self.search_root, self._repeats_in_truth = None, False
        return False

    def _pad(self, state: State, root: State, line: MovePlan, stochastic: bool) -> None:
        """Put what is left of the wait before the line, unless the line will do as it is."""
        wait = root.tick - state.tick
        looks_ready = wait > 0 and state.fingerprint() == root.fingerprint()
        # With chance, no line plays out the same from another tick, and waiting for it would never end.
        if wait > 0 and not (looks_ready and (stochastic or line_holds(self._tree, line))):
            moves = array_of(line.moves)
            moves[: wait + line.length] = [NIL] * wait + moves[: line.length].tolist()
            line.length += wait
