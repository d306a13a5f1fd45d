"""Play-testing a level: an agent plays it several times, and we note how each game ended."""

import contextlib
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...controllers import Controller, make_controller
from ...engine import Game, State, play_episode
from ...engine.seeds import make_seeds
from .painting import Cell

# Those that need no training.
GENERAL_AGENTS = ("planner", "mcts-path", "mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "random")
_LISTED_CAUSES = 4


class Trial(NamedTuple):
    seed: int
    won: bool
    score: int
    ticks: int
    ending: str
    death: Cell | None  # where the avatar died, if it did
    touching: tuple[str, ...]  # the types that it collided with in that tick


class LevelTest:
    """Plays on whichever thread calls `run`. Other threads may read `trials` and call `stop`.

    The seeds are independent, and the same in every test, so that two versions of a level compare.
    """

    def __init__(self, game: Game, controller: str, settings: Mapping[str, Any], games: int) -> None:
        self.game = game
        self.games = games
        self.trials: tuple[Trial, ...] = ()
        self.tick = 0  # of the game under way
        self._name, self._settings = controller, settings
        self._stopping = threading.Event()
        self._controller: Controller[Any] | None = None

    def run(self) -> None:
        for seed in make_seeds(self.games, "level test"):
            with contextlib.closing(make_controller(self._name, self.game, seed, **self._settings)) as controller:
                self._controller = controller
                trial = self._play(controller, seed)
            if trial is None:
                return
            self.trials += (trial,)

    def stop(self) -> None:
        """End soon. The game under way is not counted."""
        self._stopping.set()
        if self._controller is not None:
            self._controller.interrupt()

    def _play(self, controller: Controller[Any], seed: int) -> Trial | None:
        state = self.game.start(seed)
        death, touching = None, ()
        for _ in play_episode(state, controller.decide):
            if self._stopping.is_set():
                return None
            self.tick = state.tick
            if death is None and not state.avatar.alive:
                death = _cell_of_avatar(state)
                touching = tuple(dict.fromkeys(hit.passive_type for hit in state.events() if not hit.from_avatar))
        return Trial(seed, state.status == "win", state.score, state.tick, state.ending or "", death, touching)


def deaths(trials: Sequence[Trial]) -> Counter[Cell]:
    return Counter(trial.death for trial in trials if trial.death is not None)


def summarise(trials: Sequence[Trial]) -> list[str]:
    """A headline, then the commonest ways of losing."""
    if not trials:
        return []
    wins = [trial for trial in trials if trial.won]
    headline = f"Won {len(wins)} of {len(trials)} · mean score {sum(t.score for t in trials) / len(trials):.1f}"
    if wins:
        headline += f" · fastest win {min(trial.ticks for trial in wins)} ticks"
    causes = Counter(_cause(trial) for trial in trials if not trial.won)
    lines = [f"{count} × {cause}" for cause, count in causes.most_common(_LISTED_CAUSES)]
    others = sum(count for _, count in causes.most_common()[_LISTED_CAUSES:])
    return [headline, *lines, *([f"{others} × other causes"] if others else [])]


def _cause(trial: Trial) -> str:
    if trial.death is None:
        return trial.ending.removesuffix(".")
    return f"died touching {', '.join(trial.touching)}" if trial.touching else "died"


def _cell_of_avatar(state: State) -> Cell:
    """The cell under its centre, or the nearest one if it has left the level."""
    game, avatar = state.game, state.avatar
    column, row = ((side + game.block // 2) // game.block for side in (avatar.x, avatar.y))
    return min(max(column, 0), game.width - 1), min(max(row, 0), game.height - 1)
