"""The planner's verdict on a level: whether it was won, and how hard it is."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...engine import Game
from .trials import LevelTest, Trial

GRADES = {10: "Easy", 60: "Medium", 400: "Hard"}  # by the fewest iterations a move at which the planner mostly wins
PLANNER_GAMES, RANDOM_GAMES = 3, 20


class Stopped(Exception):
    """The user no longer wants the result."""


class TrialSeries:
    """Level tests, one after another on one thread. Other threads may read `progress` and call `stop`."""

    def __init__(self) -> None:
        self._stopping = threading.Event()
        self._test: LevelTest | None = None
        self._doing = ""

    @property
    def progress(self) -> str:
        if (test := self._test) is None:
            return "Starting…"
        game = f", game {min(len(test.trials) + 1, test.games)} of {test.games}" * (test.games > 1)
        return f"{self._doing}{game}, tick {test.tick}"

    def play(self, doing: str, game: Game, controller: str, games: int, **settings: Any) -> tuple[Trial, ...]:
        test = LevelTest(game, controller, settings, games)
        self._doing, self._test = doing, test
        if not self._stopping.is_set():
            test.run()
        if self._stopping.is_set():
            raise Stopped
        return test.trials

    def stop(self) -> None:
        self._stopping.set()
        if self._test is not None:
            self._test.stop()


class Verdict(NamedTuple):
    planner: dict[int, Sequence[Trial]]  # by iterations a move, rising as far as was needed
    random: Sequence[Trial]

    @property
    def wins(self) -> list[Trial]:
        return [trial for trials in (*self.planner.values(), self.random) for trial in trials if trial.won]

    @property
    def grade(self) -> str | None:
        """None if it was never won."""
        if _mostly_won(self.random):
            return "Very easy"
        grades = (GRADES[iterations] for iterations, trials in self.planner.items() if _mostly_won(trials))
        return next(grades, "Very hard" if self.wins else None)

    @property
    def headline(self) -> str:
        if self.grade is None:
            return "Not won, which is no proof that it cannot be won"
        return f"It can be won · {self.grade} · fastest win {min(trial.ticks for trial in self.wins):,} ticks"

    @property
    def evidence(self) -> str:
        results = [f"{_wins(trials)} of {len(trials)} at {iterations}" for iterations, trials in self.planner.items()]
        results[0] += " iterations a move"
        text = f"The planner won {', '.join(results)}. Random play won {_wins(self.random)} of {len(self.random)}."
        is_pair = any(len(trial.outcomes) > 1 for trial in self.random)
        return text + " Each played both sides, and a win for either side counts." * is_pair


def judge(game: Game, tests: TrialSeries) -> Verdict:
    """Budgets are counted in iterations, so a level gets the same verdict on any machine."""
    planner: dict[int, Sequence[Trial]] = {}
    for iterations in GRADES:
        doing = f"The planner at {iterations} iterations a move"
        planner[iterations] = tests.play(doing, game, "planner", PLANNER_GAMES, iterations=iterations)
        if _mostly_won(planner[iterations]):
            break
    return Verdict(planner, tests.play("Random play", game, "random", RANDOM_GAMES))


def _wins(trials: Sequence[Trial]) -> int:
    return sum(trial.won for trial in trials)


def _mostly_won(trials: Sequence[Trial]) -> bool:
    return 2 * _wins(trials) > len(trials)
