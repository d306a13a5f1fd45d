"""The last tick at which a death, or a loss by another rule, could be avoided."""

import dataclasses
from collections.abc import Iterator

from ...engine import State
from ...engine.recording import Branch
from .analyst import Analyst
from .bisection import last_tick_where
from .findings import BetterLine, Grade, MoveFinding
from .forks import line_of, own_state
from .survival import Survival

HORIZONS_BEYOND = 4  # a death is avoided by living for this many of the game's horizons beyond it
FIRST_FORKS, FORKS = 4, 32  # the rest are searched only if some move lives in one of the first
TICKS_PER_HORIZON = 400  # the limit of one search, for each tick of the game's horizon
PROOF_TICKS = 300_000  # the limit where chance plays no part
SAFE, FAIR = (
    0.95,
    0.5,
)  # shares of forks: a move that lives so often is a way out; the second if it beats the played one
PLANNER_FORKS = 4  # in which the planner plays on; it may lose one


def losses(branch: Branch, last_running_tick: int) -> list[tuple[int, int]]:
    """For each death or loss, the tick since which the avatar had lived, and its own. Time running out is not one."""
    if branch.status == "win":
        return []
    found, alive_since = [], 0
    for tick in branch.mark_ticks("death").tolist():
        found.append((alive_since, tick))
        later = (state.side(branch.player) for state in branch.states(tick, branch.ticks))
        alive_since = next((state.tick for state in later if state.avatar.alive), -1)
    if branch.status == "loss" and 0 <= alive_since < branch.ticks:
        found.append((alive_since, branch.ticks))
    return [(start, end) for start, end in found if end <= last_running_tick]


class DeathReview:
    """Of the loss that shows in the state at `end`, which is traced back no further than `start`."""

    def __init__(self, analyst: Analyst, branch: Branch, start: int, end: int) -> None:
        self._analyst, self._branch, self._start, self._end = analyst, branch, start, end
        self._until = min(end + HORIZONS_BEYOND * branch.game.horizon, analyst.last_running_tick)
        self._name = f"the {'loss' if own_state(branch, end).avatar.alive else 'death'} at tick {end:,}"
        self._survivals: dict[int, Survival] = {}
        self._planner_lines: dict[int, dict[int, list[str]]] = {}  # by tick and by fork

    def findings(self) -> Iterator[MoveFinding]:
        """The finding as soon as it is known, and again once the planner has tried the better move."""
        tick = last_tick_where(self._has_way_out, self._start, self._end - 1, growth=2)
        if tick is None:
            yield self._unavoidable()
        elif tick in self._planner_lines:
            yield self._found_by_planner(tick)
        else:
            yield (finding := self._found_by_search(tick))
            yield self._tried_by_planner(finding)

    def _played(self, tick: int) -> str:
        return own_state(self._branch, tick + 1).last_action

    def _has_way_out(self, tick: int) -> bool:
        state, played = own_state(self._branch, tick), self._played(tick)
        survival = self._survivals[tick] = self._search(state)
        safest = survival.safest()
        share = survival.lives(safest) / survival.forks
        if share >= SAFE or (share >= FAIR and survival.is_clearly_safer(safest, played)):
            return True
        return survival.gave_up and self._planner_lives(state, PLANNER_FORKS if survival.chance else 1)

    def _search(self, state: State) -> Survival:
        limit = TICKS_PER_HORIZON * state.game.horizon + self._until - state.tick
        survival = self._analyst.survival(state, self._until, FIRST_FORKS, limit)
        if not survival.chance and survival.gave_up:
            return self._analyst.survival(state, self._until, 1, PROOF_TICKS)
        if survival.lines:
            self._analyst.add_forks(survival, state, FORKS, limit)
        return survival

    def _planner_lives(self, state: State, forks: int) -> bool:
        """Where there are too many lines to try them all, the planner may know which to try."""
        lines: dict[int, list[str]] = {}
        for fork in range(forks):
            if moves := self._analyst.play_on(state, self._until, fork):
                lines[fork] = moves
            elif fork - len(lines) >= 1 or forks == 1:
                return False
        self._planner_lines[state.tick] = lines
        return True

    def _found_by_search(self, tick: int) -> MoveFinding:
        state, played, survival = own_state(self._branch, tick), self._played(tick), self._survivals[tick]
        better = survival.safest(self._analyst.best_line(state)[0], other_than=played)
        fork, moves = survival.lines[better]
        grade, summary = Grade.BLUNDER, f"{played} missed the last way to avoid {self._name}."
        is_clear = survival.is_clearly_safer(better, played) or survival.lives(played) < FAIR * survival.lives(better)
        if not is_clear:
            grade, summary = Grade.UNLUCKY, f"Chance brought {self._name}: no move was clearly safer than {played}."
        elif survival.lives(played) >= FAIR * survival.forks:
            grade, summary = (
                Grade.MISTAKE,
                f"{played} took a risk that led to {self._name}. No later tick had a safe move.",
            )
        evidence = survival.evidence(played, better)
        if better == played:
            summary = f"Chance brought {self._name}, though {played} was the safest move."
            evidence = f"it lives until tick {self._until:,} in {survival.lives(played)} of {survival.forks} forks."
        return MoveFinding(
            tick, grade, summary, survival.proves_fatal(played), evidence, self._line(state, moves, fork)
        )

    def _tried_by_planner(self, finding: MoveFinding) -> MoveFinding:
        """A search of one fork knows that fork's luck, and the planner does not."""
        if finding.better is None or not self._survivals[finding.tick].chance:
            return finding
        state, first = own_state(self._branch, finding.tick), finding.better.moves[0]
        tries = {fork: self._analyst.play_on(state, self._until, fork, first) for fork in range(PLANNER_FORKS)}
        lived = [self._line(state, moves, fork) for fork, moves in tries.items() if moves]
        evidence = f"{finding.evidence} Playing on after {first}, the planner lived in {len(lived)} of {PLANNER_FORKS}."
        return dataclasses.replace(finding, evidence=evidence, better=next(iter(lived), finding.better))

    def _line(self, state: State, moves: list[str], fork: int) -> BetterLine:
        """With chance, moves far beyond the loss would only suit that one fork."""
        shown = self._end - state.tick + state.game.horizon // 2
        return line_of(state, moves[:shown] if self._survivals[state.tick].chance else moves, fork)

    def _found_by_planner(self, tick: int) -> MoveFinding:
        lines, forks = self._planner_lines[tick], PLANNER_FORKS if self._survivals[tick].chance else 1
        fork, moves = next(iter(lines.items()))
        summary = f"This is the last tick at which a way to avoid {self._name} was found."
        evidence = (
            f"from here the planner lived until tick {self._until:,} in {len(lines)} of {forks} forks. It failed from "
            "the next tick, where there are too many lines to try them all."
        )
        return MoveFinding(
            tick, Grade.MISTAKE, summary, False, evidence, self._line(own_state(self._branch, tick), moves, fork)
        )

    def _unavoidable(self) -> MoveFinding:
        survival = self._survivals[self._start]
        if all(map(survival.proves_fatal, survival.results)):
            evidence = f"chance plays no part, and every line from here loses by tick {self._until:,}."
            return MoveFinding(self._start, Grade.LOST, f"Nothing could avoid {self._name}.", True, evidence)
        evidence = (
            f"from here the safest move lived until tick {self._until:,} in {survival.lives(survival.safest())} of "
            f"{survival.forks} forks, and the later ticks that were tried had no safe move either."
        )
        return MoveFinding(self._start, Grade.LOST, f"No safe way to avoid {self._name} was found.", False, evidence)
