"""Putting a student's agent in small situations whose right answers are known. It runs in a process of its own."""

import contextlib
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ... import assets
from ...controllers import AgentError, Controller, make_controller
from ...engine import Game, GameSource, load_source, play_episode
from ...engine.seeds import make_seeds

ASKINGS = 6  # of one question, so that a guess seldom passes
LEGEND = "A is the avatar, w a wall, c a coin (1 point), d a diamond (5), x a trap, b a coin on a trap and g the goal."
RULES = """\
BasicGame
    SpriteSet
        trap > Immovable
        coin > Passive
        diamond > Passive
        goal > Door
        avatar > MovingAvatar
    LevelMapping
        c > coin
        d > diamond
        x > trap
        b > trap coin
        g > goal
    InteractionSet
        avatar wall > stepBack
        coin avatar > killSprite scoreChange=1
        diamond avatar > killSprite scoreChange=5
        avatar trap > killSprite
        goal avatar > killSprite
    TerminationSet
        SpriteCounter stype=avatar limit=0 win=False
        SpriteCounter stype=goal limit=0 win=True
        Timeout limit={last_tick} win=False
"""

Judge = Callable[[Controller[Any]], str | None]
"""It says what the agent did wrong, or gives None."""


@dataclass(frozen=True)
class ExerciseCheck:
    title: str  # completes "Your agent ..."
    layout: str  # with / between its rows
    judge: Judge
    hint: str
    iterations: int = 1
    moves: int = 100  # after which the game is lost

    @property
    def picture(self) -> str:
        return self.layout.replace("/", "\n")

    def game(self) -> Game:
        """A level with no goal would be won at once, so one is walled in below."""
        width = self.layout.index("/")
        layout = self.picture if "g" in self.layout else f"{self.picture}\n{'g'.center(width, 'w')}"
        return load_source(GameSource("vgdl", "exercise", "0", RULES.format(last_tick=self.moves - 1), layout))


@dataclass(frozen=True)
class Exercise:
    name: str
    summary: str
    checks: tuple[ExerciseCheck, ...]  # in the order in which a student will get them to pass

    @property
    def file_name(self) -> str:
        return f"{self.name.replace('-', '_')}.py"

    def starter(self) -> bytes:
        return (assets.EXERCISES / f"{self.file_name}.txt").read_bytes()


class CheckResult(NamedTuple):
    title: str
    failure: str  # empty if it passed


def check_file(exercise: Exercise, file: Path) -> Iterator[CheckResult]:
    """Each check up to the first that fails, since the later ones build on it. **This runs the file's code.**"""
    for check, seed in zip(exercise.checks, make_seeds(len(exercise.checks), exercise.name), strict=True):
        try:
            with contextlib.closing(make_controller(file, check.game(), seed, iterations=check.iterations)) as agent:
                mistake = check.judge(agent)
        except AgentError as error:
            yield CheckResult(check.title, str(error))
            return
        if mistake:
            picture = textwrap.indent(check.picture, "    ")
            yield CheckResult(check.title, f"{mistake}\n\n{picture}\n\n{LEGEND}\n{check.hint}")
            return
        yield CheckResult(check.title, "")


def plays(*right: str) -> Judge:
    """Its first move must always be one of these."""

    def judge(agent: Controller[Any]) -> str | None:
        moves = (agent.decide(agent.game.start()).action for _ in range(ASKINGS))
        wrong = next((move for move in moves if move not in right), None)
        return wrong and f"It played {wrong} here, and should play {' or '.join(right)}."

    return judge


def wins(agent: Controller[Any]) -> str | None:
    state = agent.game.start()
    moves = [move.decision.action for move in play_episode(state, agent.decide)]
    return None if state.status == "win" else f"It lost this level, by playing {' '.join(moves)}."
