"""Play-testing a level: an agent plays it several times, and we note how each game ended."""

import contextlib
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...controllers import Controller, make_controller
from ...engine import Game, State, play_episode
from ...engine.episodes import controller_seed
from ...engine.recording.track import sides_of
from ...engine.seeds import make_seeds
from ...engine.state import Status
from .painting import Cell

# Those that need no training.
GENERAL_AGENTS = ("planner", "mcts-path", "mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "random")
_LISTED_CAUSES = 4
_RESULTS: dict[tuple[Status, ...], str] = {
    ("win", "loss"): "player 0 won",
    ("loss", "win"): "player 1 won",
    ("win", "win"): "both won",
    ("loss", "loss"): "both lost",
}


class Trial(NamedTuple):
    seed: int
    outcomes: tuple[Status, ...]  # one for each player
    scores: tuple[int, ...]
    ticks: int
    ending: str
    death: Cell | None  # where the avatar died, if it did; of two, the first to die
    touching: tuple[str, ...]  # the types that it collided with in that tick

    @property
    def won(self) -> bool:
        """By any player."""
        return "win" in self.outcomes

    @property
    def score(self) -> int:
        return self.scores[0]


class LevelTest:
    """Plays on whichever thread calls `run`. Other threads may read `trials` and call `stop`.

    The seeds are independent, and the same in every test, so that two versions of a level compare. In a
    two-player game, a copy of the agent plays each side.
    """

    def __init__(self, game: Game, controller: str, settings: Mapping[str, Any], games: int) -> None:
        self.game = game
        self.games = games
        self.trials: tuple[Trial, ...] = ()
        self.tick = 0  # of the game under way
        self._name, self._settings = controller, settings
        self._stopping = threading.Event()
        self._controllers: list[Controller[Any]] = []

    def run(self) -> None:
        for seed in make_seeds(self.games, "level test"):
            with contextlib.ExitStack() as stack:
                players = range(self.game.players)
                self._controllers = [stack.enter_context(contextlib.closing(self._make(n, seed))) for n in players]
                trial = self._play(seed)
            if trial is None:
                return
            self.trials += (trial,)

    def stop(self) -> None:
        """End soon. The game under way is not counted."""
        self._stopping.set()
        for controller in self._controllers:
            controller.interrupt()

    def _make(self, player: int, seed: int) -> Controller[Any]:
        seed = controller_seed(self.game, player, seed)
        return make_controller(self._name, self.game, seed, player=player, **self._settings)

    def _play(self, seed: int) -> Trial | None:
        state = self.game.start(seed)
        death, touching = None, ()
        for _ in play_episode(state, *(controller.decide for controller in self._controllers)):
            if self._stopping.is_set():
                return None
            self.tick = state.tick
            if death is None and (dead := next((side for side in sides_of(state) if not side.avatar.alive), None)):
                death = _cell_of_avatar(dead)
                touching = tuple(dict.fromkeys(hit.passive_type for hit in dead.events() if not hit.from_avatar))
        return Trial(seed, state.outcomes, state.scores, state.tick, state.ending or "", death, touching)


def deaths(trials: Sequence[Trial]) -> Counter[Cell]:
    return Counter(trial.death for trial in trials if trial.death is not None)


def summarise(trials: Sequence[Trial]) -> list[str]:
    """A headline, then the commonest ways of losing."""
    if not trials:
        return []
    if len(trials[0].outcomes) > 1:
        return _summarise_pairs(trials)
    wins = [trial for trial in trials if trial.won]
    headline = f"Won {len(wins)} of {len(trials)} · mean score {sum(t.score for t in trials) / len(trials):.1f}"
    if wins:
        headline += f" · fastest win {min(trial.ticks for trial in wins)} ticks"
    return [headline, *_commonest(Counter(_cause(trial) for trial in trials if not trial.won))]


def _summarise_pairs(trials: Sequence[Trial]) -> list[str]:
    """Who won how often, which shows whether a level is fair, and then the commonest endings."""
    results = Counter(trial.outcomes for trial in trials)
    tally = ", ".join(f"{words} {results[outcomes]}" for outcomes, words in _RESULTS.items() if results[outcomes])
    means = " : ".join(f"{sum(scores) / len(trials):.1f}" for scores in zip(*(t.scores for t in trials), strict=True))
    return [f"Of {len(trials)}, {tally} · mean score {means}", *_commonest(Counter(map(_cause, trials)))]


def _commonest(causes: Counter[str]) -> list[str]:
    lines = [f"{count} × {cause}" for cause, count in causes.most_common(_LISTED_CAUSES)]
    others = sum(count for _, count in causes.most_common()[_LISTED_CAUSES:])
    return [*lines, *([f"{others} × other causes"] if others else [])]


def _cause(trial: Trial) -> str:
    if trial.death is None:
        return trial.ending.removesuffix(".")
    return f"died touching {', '.join(trial.touching)}" if trial.touching else "died"


def _cell_of_avatar(state: State) -> Cell:
    """The cell under its centre, or the nearest one if it has left the level."""
    game, avatar = state.game, state.avatar
    column, row = ((side + game.block // 2) // game.block for side in (avatar.x, avatar.y))
    return min(max(column, 0), game.width - 1), min(max(row, 0), game.height - 1)
