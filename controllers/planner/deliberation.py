"""Standing still for a while, to carry one search over many ticks.

The search starts from the state that the wait will end in, so it stays valid in a world that moves meanwhile.
"""

from ...engine import State
from ...engine.actions import NIL
from ...engine.kernels import array_of
from ...engine.model import RUNNING, WIN
from . import tuning
from .best_first import EXHAUSTED, SEARCHING, SOLVED, BestFirstSearch, explore, line_holds
from .budget import MoveBudget
from .dynamics import DynamicsProbe, idle
from .plans import MovePlan
from .simulator import bytes_of


def restart(search: BestFirstSearch, start: State, seed: int, max_depth: int, style: int, lasting: bool) -> None:
    """Make the next call of `explore` begin a new search, which is `lasting` if it is to go on over many ticks."""
    search.start = bytes_of(start)
    search.seed, search.node_count, search.max_depth = seed, 0, max_depth
    search.novelty.by_type_counts, search.greed = tuning.SEARCH_STYLES[style % len(tuning.SEARCH_STYLES)]
    for table in (search.seen, search.novelty.counts):
        table.mask = (len(table.slots) if lasting else min(len(table.slots), tuning.SHORT_SEARCH_SLOTS)) - 1


class Deliberation:
    def __init__(self, search: BestFirstSearch, probe: DynamicsProbe, budget: MoveBudget) -> None:
        self._search, self._probe, self._budget = search, probe, budget
        self._may_settle = False
        self.reset()

    def reset(self) -> None:
        self.search_root: State | None = None  # where the wait ends; None while there is none
        self._attempts = self._not_before = 0

    def cancel(self, tick: int) -> None:
        self.search_root, self._not_before = None, tick + tuning.WAIT_STALL

    def consider(self, state: State, stochastic: bool, stalled: int, seed: int) -> None:
        """Begin to wait, if the world is a puzzle or nothing else has worked, and if waiting does no harm."""
        probe, sim = self._probe, self._search.sim
        puzzle = not stochastic and (probe.static or self._attempts == 0)
        if state.tick < self._not_before or not (puzzle or stalled >= tuning.WAIT_STALL):
            return
        self._budget.grant(tuning.WAIT_CHECK_SHARE)
        idle(probe, sim, seed, tuning.MAX_PLAN)
        wait = min(tuning.FIRST_WAIT * tuning.WAIT_GROWTH**self._attempts, int(tuning.WAIT_FRACTION * probe.idle_ticks))
        wait = min(wait, tuning.MAX_STOCHASTIC_WAIT) if stochastic else wait
        if wait < tuning.MIN_WAIT or probe.idle_status == WIN or (probe.idle_gain < 0 and not probe.static):
            self.cancel(state.tick)
            return
        life = None if probe.idle_status == RUNNING else probe.idle_ticks
        self._budget.grant(1.0)
        idle(probe, sim, seed, wait)
        self.search_root = state.game.current_state(sim.model)
        restart(self._search, self.search_root, seed, tuning.MAX_PLAN - wait, self._attempts, lasting=True)
        self._attempts += 1
        end = state.game.max_ticks if life is None else state.tick + life
        late = self._attempts >= tuning.SETTLE_ATTEMPTS and end - self.search_root.tick < tuning.SETTLE_TIME_LEFT * end
        self._may_settle = late or self._attempts >= tuning.SETTLE_ATTEMPTS + len(tuning.SEARCH_STYLES)

    def continue_search(self, state: State, line: MovePlan, stochastic: bool) -> bool:
        """Search on. Return whether that ended with a `line` to be followed from `state`."""
        assert self.search_root is not None
        search, wait = self._search, self.search_root.tick - state.tick
        self._budget.grant(tuning.LAST_TICK_SHARE if wait <= 0 else 1.0)
        status = explore(search, line)
        if status == SEARCHING and wait > 0:
            return False
        looks_ready = wait > 0 and state.fingerprint() == self.search_root.fingerprint()
        # With chance, no line plays out the same from another tick, and waiting for it would never end.
        if wait > 0 and not (looks_ready and (stochastic or line_holds(search, line))):
            moves = array_of(line.moves)
            moves[: wait + line.length] = [NIL] * wait + moves[: line.length].tolist()
            line.length += wait
        self.search_root = None
        if status == SOLVED:
            return True
        puzzle = self._probe.static and not stochastic
        if puzzle and status != EXHAUSTED and not self._may_settle:
            return False
        if array_of(search.nodes)["gain"][search.best] > 0:
            self._not_before = state.tick + line.length + (0 if puzzle else tuning.WAIT_STALL)
            return True
        self._not_before = state.tick + tuning.WAIT_STALL * (1 if puzzle else self._attempts)
        return False
