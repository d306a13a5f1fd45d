"""The rollout-bias paper's question asked again: the ES against Q-learning, for each set of features."""

from collections.abc import Generator, Mapping
from pathlib import Path

from ....engine.loading import VGDL_GAMES
from ...controller_choices import ControllerChoice
from ...level_lists import ALL_LEVELS
from ..documents import TextTable, p_value, with_interval
from ..pace import StageProgress
from ..pools import Pool
from ..request import Conditions, Request
from ..results import ExperimentResults
from ..summary import compare, summarise
from .rollout_bias import ES, LINEAR_Q, VANILLA, Q, describe_games
from .subject import Findings, Games

PATH = "mcts-path"
LEARNERS = {ES: "mcts-es", Q: "mcts-q", LINEAR_Q: "mcts-linear-q"}
SETUPS = (  # features, and the knowledge reward; the first is the paper's
    ("distances", "straight"),
    ("offsets", "straight"),
    ("path", "straight"),
    ("path", "walking"),
    ("path", "progress"),
)


def label(learner: str, features: str, reward: str) -> str:
    return f"{learner}, {features}, {reward}"


def controllers() -> tuple[ControllerChoice, ...]:
    return (
        ControllerChoice("mcts", {}, VANILLA),
        *(
            ControllerChoice(name, {"features": (features,), "reward": (reward,)}, label(learner, features, reward))
            for features, reward in SETUPS
            for learner, name in LEARNERS.items()
        ),
        ControllerChoice(PATH, {}, PATH),
    )


class FeatureSets:
    def __init__(self, folder: Path, gvgai: str | None, conditions: Conditions) -> None:
        self._is_official = gvgai is not None
        self._games = Games(folder / "games", Request(VGDL_GAMES, controllers(), (ALL_LEVELS,), gvgai, conditions))

    def run(self, pool: Pool) -> Generator[StageProgress, None, None]:
        return self._games.run(pool)

    def findings(self) -> Findings:
        results = self._games.results()
        summary = summarise(results.experiment, results.cube)
        totals = zip(summary.controllers, summary.totals, strict=True)
        wins = {controller: with_interval(total.win_rate, 100) for controller, total in totals}
        tables = {"wins": _wins(wins), "questions": _questions(results)}
        return Findings("Features", describe_games(results, summary, self._is_official), tables, [])


def _wins(wins: Mapping[str, str]) -> TextTable:
    rows = [(*setup, *(wins[label(learner, *setup)] for learner in LEARNERS)) for setup in SETUPS]
    note = (
        "Win % over all games, with 95% Wilson intervals. The first row is the paper's. "
        f"Vanilla MCTS wins {wins[VANILLA]}, and {PATH} {wins[PATH]}."
    )
    return TextTable("Wins by features and learner", ("Features", "Reward", *LEARNERS), rows, 2, note)


def _questions(results: ExperimentResults) -> TextTable:
    rivals = (Q, LINEAR_Q)
    pairs = [(label(rival, *setup), label(ES, *setup)) for setup in SETUPS for rival in rivals]
    answers = {
        each.first: (with_interval(each.difference, 100, sign="+"), p_value(each.corrected_p))
        for each in compare(results.experiment, results.cube, pairs)
        if each.game is None
    }
    rows = [
        (*setup, *(text for rival in rivals for text in answers.get(label(rival, *setup), ("", ""))))
        for setup in SETUPS
    ]
    header = ("Features", "Reward", *(text for rival in rivals for text in (f"{rival} - ES (95%)", f"{rival}: p")))
    note = (
        "Differences in win % over all games, paired on the same seeds. McNemar's test, with Holm's correction for "
        "all these comparisons. Intervals are not corrected."
    )
    return TextTable("The ES against Q-learning", header, rows, 2, note)
