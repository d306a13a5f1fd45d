"""The games that the learner plays to fill its memory."""

from collections.abc import Callable, Mapping

import numpy as np

from ...engine import Game
from ...engine.frames import GOING_ON, REST, Camera, GameBatch
from ...engine.frames.playing import step_games
from .layout import Layout
from .memory import Memory
from .sampling import NO_ACTION
from .settings import DqnSettings

TRAINING_SEEDS = 2**41  # each game's seed is drawn at random from above this, and so above every evaluation's


def memory_rows(settings: DqnSettings) -> int:
    """However small the memory, each game needs room for a stack, a step, a restart and the newest frame."""
    return max(-(-settings.memory // settings.games), settings.stack + 3)


class Actors:
    """A finished game rests for one step, so that the memory holds its last frame, and then starts on a new seed.

    Each game's seed and actions are kept, since that is how a checkpoint holds a game in progress.
    """

    def __init__(self, game: Game, layout: Layout, settings: DqnSettings, generator: np.random.Generator) -> None:
        count = settings.games
        self.memory = Memory(settings, count, memory_rows(settings))
        self._game = game
        self._generator = generator
        self._codes = np.array(
            [*(game.codes[action] for action in layout.actions), REST], np.uint8
        )  # [NO_ACTION] is REST
        self._games = GameBatch(Camera(game, settings.frame_view()), count, settings.repeat, settings.reward_limit)
        self._seeds = np.zeros(count, np.int64)
        self._lengths = np.zeros(count, np.int64)
        self._played = np.zeros((count, game.max_ticks // settings.repeat + 3), np.int8)
        self._restart(np.ones(count, bool))
        step_games.load()  # now, so that compiling takes none of a run's minutes

    def step(self, values: Callable[[np.ndarray], np.ndarray], epsilon: float) -> None:
        """Play one ε-greedy step in every game."""
        count, results = len(self._seeds), self._games.results
        greedy = values(self.memory.stacks()).argmax(1) if epsilon < 1 else np.full(count, NO_ACTION)
        chances = self._generator.random((2, count))
        actions = np.where(chances[0] < epsilon, (chances[1] * (len(self._codes) - 1)).astype(np.int64), greedy)
        over = results["outcome"] != GOING_ON
        actions[over] = NO_ACTION
        self._games.step(self._codes[actions])
        self._played[np.arange(count), self._lengths] = actions
        self._lengths += 1
        self.memory.record(actions, actions != greedy, results["reward"], results["outcome"] * ~over)
        self._restart(over)

    def arrays(self) -> dict[str, np.ndarray]:
        return {"seeds": self._seeds, "lengths": self._lengths, "played": self._played[:, : self._lengths.max()]}

    def restore(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Play each game again, up to where it was."""
        played = arrays["played"]
        self._seeds[:], self._lengths[:] = arrays["seeds"], arrays["lengths"]
        self._played[:, : played.shape[1]] = played
        for index, seed in enumerate(self._seeds.tolist()):
            self._games.put(index, self._game.start(seed))
        for step in range(self._lengths.max()):
            self._games.step(self._codes[np.where(step < self._lengths, played[:, step], NO_ACTION)])

    def _restart(self, over: np.ndarray) -> None:
        for index in over.nonzero()[0].tolist():
            seed = TRAINING_SEEDS + int(self._generator.random() * 2**53)
            self._played[index, : self._lengths[index]] = 0
            self._seeds[index], self._lengths[index] = seed, 0
            self._games.put(index, self._game.start(seed))
        self.memory.see(self._games.frames, over)
