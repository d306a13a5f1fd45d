"""A hand-written Rapid Roll player with a person's reaction time: the yardstick for difficulty, and a demonstrator."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

from ..engine import Action, Decision, Game, State
from ..engine.model import NO_PERMANENT
from ..engine.rapid_roll import RAPID_ROLL_RULES
from ..engine.rapid_roll.layout import exits
from ..engine.rapid_roll.world import BALL_SIZE, PLATFORM, PLATFORM_WIDTH, ROLL_SPEED
from ..engine.settings import setting
from .base import Controller

MIDDLE = (PLATFORM_WIDTH - BALL_SIZE) // 2
MAX_REACTION_TICKS = 30


@dataclass(frozen=True)
class ScriptedSettings:
    reaction_ticks: int = setting(6, "How many ticks late it sees the screen. Six are 200 ms.", 0, MAX_REACTION_TICKS)


class Observation(NamedTuple):
    """What the player takes from one picture, and where its own keys had put the ball by then."""

    tick: int
    ball_x: int
    resting: bool
    platforms: list[int]  # the x of each safe one that the ball is on or above, from the top down


class Scripted(Controller[ScriptedSettings]):
    """Rolls off towards the next safe platform as soon as it has seen both that platform and its own landing.

    It sees the screen `reaction_ticks` late, but knows which keys it has pressed since, so it never overshoots.
    It lands near the middle, where hearts are, one step towards the end by which it will leave.
    """

    Settings = ScriptedSettings
    needs = (RAPID_ROLL_RULES,)

    def __init__(self, game: Game, seed: int, settings: ScriptedSettings) -> None:
        super().__init__(game, seed, settings)
        self._observations: deque[Observation] = deque(maxlen=MAX_REACTION_TICKS + 1)

    def decide(self, state: State) -> Decision:
        self._observations = self._with(state)
        return self._react(self._observations)

    def analyse(self, state: State, effort: float = 1.0) -> Decision:
        return self._react(self._with(state))

    def _with(self, state: State) -> deque[Observation]:
        """The recent observations that lead up to `state`, and one of it."""
        observations = self._observations.copy()
        while observations and observations[-1].tick >= state.tick:
            observations.pop()
        if observations and observations[-1].tick != state.tick - 1:
            observations.clear()
        observations.append(_observe(state))
        return observations

    def _react(self, observations: deque[Observation]) -> Decision:
        recent = list(observations)[-1 - self.settings.reaction_ticks :]
        x = recent[-1].ball_x
        goal = _goal(recent[0], [observation.ball_x for observation in recent])
        return Decision(Action.LEFT if goal < x else Action.RIGHT if goal > x else Action.NIL)


def _observe(state: State) -> Observation:
    *things, ball = state.look(NO_PERMANENT)[["type", "x", "y"]].tolist()
    bottom = ball[2] + BALL_SIZE
    below = [(x, y) for kind, x, y in things if kind == PLATFORM and y >= bottom]
    resting = bool(below) and below[0][1] == bottom and _holds(below[0][0], ball[1])
    return Observation(state.tick, ball[1], resting, [x for x, y in below if resting or y > bottom])


def _holds(platform_x: int, ball_x: int) -> bool:
    return -BALL_SIZE < ball_x - platform_x < PLATFORM_WIDTH


def _goal(seen: Observation, track: list[int]) -> int:
    """Where to steer, from an old picture and the ball's x in each tick since."""
    platforms, x = seen.platforms, track[-1]
    if seen.resting and len(platforms) > 1:
        if all(_holds(platforms[0], past) for past in track):
            return min(exits(platforms[0], platforms[1]), key=lambda end: abs(end - x))
        platforms = platforms[1:]
    if not platforms:
        return x
    middle = platforms[0] + MIDDLE
    if len(platforms) == 1:
        return middle
    return middle + (ROLL_SPEED if exits(platforms[0], platforms[1])[0] > middle else -ROLL_SPEED)
