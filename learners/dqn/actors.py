"""The games that the learner plays to fill its memory."""

from collections.abc import Callable, Mapping

import numpy as np

from ...engine.frames import CUT, GOING_ON, REST
from ...engine.model import WIN
from .curriculum import Curriculum, Opening
from .layout import Layout
from .memory import Memory
from .sampling import NO_ACTION
from .settings import DqnSettings
from .sight import batch_for

TRAINING_SEEDS = 2**41  # each game's seed is drawn at random from above this, and so above every evaluation's


def memory_rows(settings: DqnSettings) -> int:
    """However small the memory, each game needs room for a stack, a step, a restart and the newest frame."""
    return max(-(-settings.memory // settings.games), settings.stack + 3)


class Actors:
    """A finished game rests for one step, so that the memory holds its last frame, and then starts again.

    Each game's seed and choices are kept, since that is how a checkpoint holds a game in progress.
    """

    def __init__(
        self, curriculum: Curriculum, layout: Layout, settings: DqnSettings, generator: np.random.Generator
    ) -> None:
        count, game = settings.games, curriculum.designed[0].game
        self.memory = Memory(settings, count, memory_rows(settings))
        self.settings = settings
        self.curriculum = curriculum
        self.failure: Opening | None = None  # a recent episode that was not won, with all of its choices
        self._generator = generator
        self._codes = np.array([*(game.codes[action] for action in layout.actions), REST], np.uint8)  # [NO_ACTION]
        self._games = batch_for(game, settings, count, settings.repeat, settings.reward_limit)
        self._openings = [Opening(curriculum.designed[0], 0, b"")] * count
        self._lengths, self._last_rewards = np.zeros((2, count), np.int64)
        self._played = np.zeros((count, game.max_ticks // settings.repeat + 3), np.int8)
        self._spread = np.linspace(0, 1, count)
        self._actions = self._greedy = np.zeros(count, np.int64)
        self._held = np.full(count, NO_ACTION)  # the random action that each game has just played
        self._over = np.ones(count, bool)
        self._rewards = self._outcomes = np.zeros(count)
        for index in range(count):
            self._restart(index)
        self._frames = self._games.frames
        self.memory.see(self._frames, fresh=True)

    def choose(self, values: Callable[[np.ndarray], np.ndarray], epsilon: float) -> None:
        """An ε-greedy action for every game. With a spread, each game has its own ε, as in Horgan et al. (2018)."""
        count = len(self._openings)
        self._greedy = values(self.memory.stacks()).argmax(1) if epsilon < 1 else np.full(count, NO_ACTION)
        chances = self._generator.random((2, count))
        explores = chances[0] < epsilon ** (1 + self.settings.epsilon_spread * self._spread)
        holds = (self._held != NO_ACTION) & (chances[1] < self.settings.exploration_hold)  # Dabney et al. (2021)
        drawn = np.where(explores, (chances[1] * (len(self._codes) - 1)).astype(np.int64), NO_ACTION)
        self._held = np.where(holds, self._held, drawn)
        self._actions = np.where(self._held == NO_ACTION, self._greedy, self._held)
        self._over = self._games.results["outcome"] != GOING_ON
        self._actions[self._over] = NO_ACTION

    def play(self) -> None:
        """Play the chosen actions, and start the games again that were resting.

        It does not touch the memory, so another thread may meanwhile learn from that.
        """
        results, playing = self._games.results, ~self._over
        self._games.step(self._codes[self._actions])
        self._played[np.arange(len(playing)), self._lengths] = self._actions
        self._lengths += playing
        np.copyto(self._last_rewards, self._lengths, where=playing & (results["reward"] > 0))
        self._cut_stalled_games()
        self._rewards, self._outcomes = results["reward"].copy(), results["outcome"] * playing
        for index in self._over.nonzero()[0].tolist():
            self._close(index)
            self._restart(index)
        self._frames = self._games.frames  # here, since it may wait for an environment, and fail

    def remember(self) -> None:
        """Put the step that has been played in the memory."""
        self.memory.record(self._actions, self._actions != self._greedy, self._rewards, self._outcomes)
        self.memory.see(self._frames, self._over)

    def arrays(self) -> dict[str, np.ndarray]:
        openings = [*self._openings, *filter(None, [self.failure])]
        packed, courses = self.curriculum.pack([opening.course for opening in openings])
        return {
            "curriculum": np.frombuffer(packed, np.uint8),
            "courses": np.array(courses, np.int64),
            "seeds": np.array([opening.seed for opening in openings], np.int64),
            "beginnings": np.array([len(opening.choices) for opening in self._openings], np.int64),
            "lengths": self._lengths,
            "last_rewards": self._last_rewards,
            "held": self._held,
            "outcomes": self._games.results["outcome"],
            "played": np.where(
                np.arange(longest := self._lengths.max()) < self._lengths[:, None], self._played[:, :longest], 0
            ),
            "failure": np.frombuffer(self.failure.choices if self.failure else b"", np.int8),
        }

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Play each game again, up to where it was. A checkpoint of format 1 has only seeds and choices."""
        count, played, seeds = len(self._openings), arrays["played"], arrays["seeds"].tolist()
        courses = self.curriculum.designed * len(seeds)
        if "curriculum" in arrays:
            numbered = self.curriculum.unpack(arrays["curriculum"].tobytes())
            courses = [numbered[number] for number in arrays["courses"].tolist()]
        self._lengths[:], self._last_rewards[:] = arrays["lengths"], arrays.get("last_rewards", 0)
        self._held[:] = arrays.get("held", NO_ACTION)
        self._played[:, : played.shape[1]] = played
        for index, began in enumerate(arrays.get("beginnings", np.zeros(count, int)).tolist()):
            self._openings[index] = Opening(courses[index], seeds[index], self._played[index, :began].tobytes())
            self._begin(index, self._played[index, : self._lengths[index]])
        self._games.results["outcome"][arrays.get("outcomes", np.zeros(count)) == CUT] = CUT
        self.failure = Opening(courses[-1], seeds[-1], arrays["failure"].tobytes()) if len(seeds) > count else None

    def _cut_stalled_games(self) -> None:
        if self.settings.patience is not None:
            outcomes = self._games.results["outcome"]
            outcomes[(outcomes == GOING_ON) & (self._lengths - self._last_rewards >= self.settings.patience)] = CUT

    def _close(self, index: int) -> None:
        opening, result = self._openings[index], self._games.results[index]
        choices, won = self._played[index, : self._lengths[index]].tobytes(), bool(result["status"] == WIN)
        self.curriculum.close(opening, choices, won, int(result["score"]), int(self._last_rewards[index]))
        if not won and index >= len(self._openings) // 2 and _need(opening) >= _need(self.failure):
            self.failure = opening._replace(choices=choices)

    def _restart(self, index: int) -> None:
        seed = TRAINING_SEEDS + int(self._generator.random() * 2**53)
        self._openings[index] = opening = self.curriculum.open(self.settings, seed)
        choices = np.frombuffer(opening.choices, np.int8)
        self._played[index, : len(choices)] = choices
        self._lengths[index] = self._last_rewards[index] = len(choices)
        self._begin(index, choices)

    def _begin(self, index: int, choices: np.ndarray) -> None:
        opening = self._openings[index]
        self._games.begin(index, opening.course.game, opening.seed, self._codes[choices])


def _need(failure: Opening | None) -> int:
    """Designed levels that have never been won are the first that the teacher should see."""
    if failure is None:
        return 0
    standing = failure.course.standing
    return int(not failure.course.is_variation and not (standing.route and standing.route.won) and standing.lessons < 8)
