"""Standing still for a while, to carry one search over many ticks.

The search starts from the state that the wait will end in, so it stays valid in a world that moves meanwhile.
"""

from ...engine import State
from ...engine.actions import NIL
from ...engine.kernels import array_of
from ...engine.model import RUNNING, WIN
from .allowance import Allowance
from .climate import Climate, idle
from .explorer import EXHAUSTED, SEARCHING, SOLVED, Explorer, explore, line_holds
from .memory import bytes_of
from .plans import LONGEST_PLAN, Plan

FIRST_WAIT, GROWTH = 10, 4  # each attempt that fails makes the next this many times as long
SHORTEST_WAIT = 4
SHARE_OF_LIFE = 0.2  # the most that one attempt may use of the time that waiting leaves
LONGEST_WAIT_IN_CHANCE = 24
# A line that gains but does not win may ruin a puzzle. It is taken only after this many attempts, and only when this
# share of the time is left or every style has had a long turn.
FEWEST_ATTEMPTS, LIFE_TO_SETTLE = 4, 0.4
STALL = 60  # ticks without progress after which a moving world is thought over too
STYLES = ((False, 1.0), (True, 2.0), (False, 6.0), (True, 0.3), (False, 0.0), (True, 12.0))  # by census, and greed
SMALL_TABLES = 1 << 17  # slots for a search of one tick: few enough to stay in the processor's cache


def restart(explorer: Explorer, start: State, seed: int, most_depth: int, style: int, lasting: bool) -> None:
    """Make the explorer's next call begin a new search."""
    explorer.start = bytes_of(start)
    explorer.seed, explorer.node_count, explorer.most_depth = seed, 0, most_depth
    explorer.novelty.by_census, explorer.greed = STYLES[style % len(STYLES)]
    for tally in (explorer.seen, explorer.novelty.counts):
        tally.mask = (len(tally.slots) if lasting else min(len(tally.slots), SMALL_TABLES)) - 1


class Deliberation:
    def __init__(self, explorer: Explorer, climate: Climate, allowance: Allowance) -> None:
        self._explorer, self._climate, self._allowance = explorer, climate, allowance
        self.anchor: State | None = None  # where the wait ends; None while there is none
        self._attempts = 0
        self._not_before = 0
        self._last_chance = False

    def reset(self) -> None:
        self.anchor, self._attempts, self._not_before = None, 0, 0

    def break_off(self, tick: int) -> None:
        self.anchor, self._not_before = None, tick + STALL

    def consider(self, state: State, chancy: bool, stalled: int, seed: int) -> None:
        """Begin to wait, if the world is a puzzle or nothing else has worked, and if waiting does no harm."""
        climate, sim = self._climate, self._explorer.sim
        puzzle = not chancy and (climate.still or self._attempts == 0)
        if state.tick < self._not_before or not (puzzle or stalled >= STALL):
            return
        self._allowance.grant(0.6)
        idle(climate, sim, seed, LONGEST_PLAN)
        wait = min(FIRST_WAIT * GROWTH ** min(self._attempts, 8), int(SHARE_OF_LIFE * climate.idle_ticks))
        wait = min(wait, LONGEST_WAIT_IN_CHANCE) if chancy else wait
        if wait < SHORTEST_WAIT or climate.idle_status == WIN or (climate.idle_gain < 0 and not climate.still):
            self.break_off(state.tick)
            return
        life = None if climate.idle_status == RUNNING else climate.idle_ticks
        self._allowance.grant(1.0)
        idle(climate, sim, seed, wait)
        self.anchor = state.game.current_state(sim.model)
        restart(self._explorer, self.anchor, seed, LONGEST_PLAN - wait, self._attempts, lasting=True)
        self._attempts += 1
        end = state.game.max_ticks if life is None else state.tick + life
        late = self._attempts >= FEWEST_ATTEMPTS and end - self.anchor.tick < LIFE_TO_SETTLE * end
        self._last_chance = late or self._attempts >= FEWEST_ATTEMPTS + len(STYLES)

    def ponder(self, state: State, line: Plan, chancy: bool) -> bool:
        """Search on. Return whether that ended with a `line` to be followed from `state`."""
        assert self.anchor is not None
        explorer, wait = self._explorer, self.anchor.tick - state.tick
        self._allowance.grant(0.9 if wait <= 0 else 1.0)
        status = explore(explorer, line)
        if status == SEARCHING and wait > 0:
            return False
        if wait > 0 and not (state.fingerprint() == self.anchor.fingerprint() and line_holds(explorer, line)):
            moves = array_of(line.moves)
            moves[: wait + line.length] = [NIL] * wait + moves[: line.length].tolist()
            line.length += wait
        self.anchor = None
        if status == SOLVED:
            return True
        puzzle = self._climate.still and not chancy
        if puzzle and status != EXHAUSTED and not self._last_chance:
            return False
        if array_of(explorer.nodes)["gain"][explorer.best] > 0:
            self._not_before = state.tick + line.length + (0 if puzzle else STALL)
            return True
        self._not_before = state.tick + STALL * (1 if puzzle else self._attempts)
        return False
