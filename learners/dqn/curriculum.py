"""Which level each episode is played on, and where in it the episode begins.

Levels. A share of the episodes is played on a pool of variations. One that is always won, or never, teaches little and
is replaced. Some replacements vary a level that is sometimes won, as in ACCEL (Parker-Holder et al., 2022).

Starts. Each level keeps its best episode, its *route*. While a level is seldom won, episodes may begin part of the way
along that: nearer the start after a win and nearer the end after a loss (Salimans and Chen, 2018), or, until there is a
win, near the last reward (Ecoffet et al., 2021).
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec

from ...engine import Game
from .levels import RunLevels
from .settings import DqnSettings

WIN_RATE_STEP = 0.2  # how far one episode moves a level's win rate
MASTERED_WINS = 3  # a variation is replaced after this many wins in a row,
HOPELESS_LOSSES = 8  # or this many losses in a row,
MOST_EPISODES = 32  # or this many episodes in all
BRED_SHARE = 0.25  # of new variations, which are made from another one
ROUTE_PARTS = 12  # a start moves along a route by one part in this


@dataclass
class Route:
    seed: int
    choices: bytes  # for each step, a position among the network's actions
    won: bool
    score: int
    start: int  # the step at which the next episode along it begins


@dataclass
class Standing:
    """How the learner is doing on one level."""

    win_rate: float = 0.0  # recently, of episodes from its very start
    episodes: int = 0
    streak: int = 0  # wins in a row or, if negative, losses
    route: Route | None = None
    lessons: int = 0  # that the teacher has given on it


@dataclass(eq=False)
class Course:
    """One level that is trained on."""

    game: Game
    is_variation: bool
    standing: Standing

    @property
    def is_spent(self) -> bool:
        standing = self.standing
        return standing.episodes >= MOST_EPISODES or not -HOPELESS_LOSSES < standing.streak < MASTERED_WINS


class Opening(NamedTuple):
    course: Course
    seed: int
    choices: bytes  # to be played before the episode begins


class Curriculum:
    def __init__(self, levels: RunLevels, seed: int) -> None:
        self.designed = [Course(game, False, Standing()) for game in levels.training]
        self.pool: list[Course] = []
        self.variations_made = 0
        self.rng = random.Random(f"curriculum {seed}")
        self._levels = levels

    def open(self, settings: DqnSettings, seed: int) -> Opening:
        """The next episode. It is on `seed` unless it follows a route."""
        course = self._choose_course(settings)
        route = course.standing.route
        if (
            route is None
            or course.game.opponent
            or self.rng.random() >= settings.restart_share * (1 - course.standing.win_rate)
        ):
            return Opening(course, seed, b"")
        reach = max(2, len(route.choices) // ROUTE_PARTS) if route.won else route.start // 2 + 1
        return Opening(course, route.seed, route.choices[: max(0, route.start - self.rng.randrange(reach))])

    def close(self, opening: Opening, choices: bytes, won: bool, score: int, last_reward: int) -> None:
        """Learn from an episode. `choices` includes the opening's, and `last_reward` is a position in them."""
        standing, route = opening.course.standing, opening.course.standing.route
        standing.episodes += 1
        if not opening.choices:
            standing.win_rate += WIN_RATE_STEP * (won - standing.win_rate)
            standing.streak = max(standing.streak, 0) + 1 if won else min(standing.streak, 0) - 1
        elif route and route.won:
            stride = max(2, len(route.choices) // ROUTE_PARTS)
            route.start = min(max(route.start + (-stride if won else stride // 2), 0), len(route.choices) - 1)
        self.offer_route(opening.course, opening.seed, choices, won, score, len(opening.choices), last_reward)

    def offer_route(
        self, course: Course, seed: int, choices: bytes, won: bool, score: int, began: int, last_reward: int
    ) -> None:
        """Keep the shortest win or, until there is one, the highest score."""
        route = course.standing.route
        if won and (route is None or not route.won or len(choices) < len(route.choices)):
            start = min(began, len(choices) - 1) if began else len(choices) * 3 // 4
            course.standing.route = Route(seed, choices, True, score, start)
        elif not won and last_reward > began and (route is None or (not route.won and score > route.score)):
            course.standing.route = Route(seed, choices[:last_reward], False, score, min(last_reward, len(choices) - 1))

    def _choose_course(self, settings: DqnSettings) -> Course:
        if not self._levels.varies or self.rng.random() >= settings.variation_share:
            if len(self.designed) == 1:
                return self.designed[0]
            return self.rng.choices(self.designed, [1.2 - each.standing.win_rate for each in self.designed])[0]
        place = self.rng.randrange(settings.variations)
        if place >= len(self.pool):
            self.pool.append(self._new_variation())
            return self.pool[-1]
        if self.pool[place].is_spent:
            self.pool[place] = self._new_variation()
        return self.pool[place]

    def _new_variation(self) -> Course:
        parent, strength = self.rng.choice(self.designed), None
        if self.pool and self.rng.random() < BRED_SHARE:
            rival = max(self.rng.choices(self.pool, k=4), key=_learnability)
            parent, strength = (rival, 0.3) if _learnability(rival) else (parent, None)
        self.variations_made += 1
        return Course(self._levels.variation(parent.game, self.rng.getrandbits(63), strength), True, Standing())

    def pack(self, in_play: Sequence[Course]) -> tuple[bytes, list[int]]:
        """All of it as JSON, and the number there of each course `in_play`, which may have left the pool."""
        numbers = {
            course: number for number, course in enumerate(dict.fromkeys([*self.designed, *self.pool, *in_play]))
        }
        layouts = [course.game.source.layout for course in numbers if course.is_variation]
        standings = [course.standing for course in numbers]
        stored = StoredCurriculum(layouts, standings, len(self.pool), self.variations_made, self.rng.getstate())
        return msgspec.json.encode(stored), [numbers[course] for course in in_play]

    def unpack(self, packed: bytes) -> list[Course]:
        """Go on from what `pack` gave, and return the courses by their numbers."""
        stored, first = msgspec.json.decode(packed, type=StoredCurriculum), self.designed[0].game
        courses = self.designed + [
            Course(first.with_level(text, "variation"), True, Standing()) for text in stored.layouts
        ]
        for course, standing in zip(courses, stored.standings, strict=True):
            course.standing = standing
        self.pool, self.variations_made = courses[len(self.designed) :][: stored.pooled], stored.variations_made
        self.rng.setstate(stored.rng)
        return courses


@dataclass
class StoredCurriculum:
    layouts: list[str]
    standings: list[Standing]
    pooled: int
    variations_made: int
    rng: tuple[int, tuple[int, ...], float | None]


def _learnability(course: Course) -> float:
    return course.standing.win_rate * (1 - course.standing.win_rate) * (course.standing.streak < MASTERED_WINS - 1)
