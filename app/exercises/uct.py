"""Monte Carlo tree search with UCB1. The checks read the root's visits and mean rewards, which the starter reports."""

from collections.abc import Callable
from typing import Any

from ...controllers import Controller
from .checking import Exercise, ExerciseCheck, Judge, wins

ITERATIONS = 400
WIN_OR_LOSE = "wwwww/wxAgw/wwwww"  # RIGHT wins at once, and LEFT loses


def root_has(is_right: Callable[[dict[str, int], dict[str, float]], bool]) -> Judge:
    """`is_right` is given each action's visits and its mean reward."""

    def judge(agent: Controller[Any]) -> str | None:
        root = agent.decide(agent.game.start()).values
        if root is None or root.visits is None:
            return "It did not report its visits. Keep the starter's `decide` and `report`."
        visits, means = (dict(zip(root.actions, each.tolist(), strict=True)) for each in (root.visits, root.values))
        if visits.keys() == set(agent.game.actions) and is_right(visits, means):
            return None
        found = ", ".join(f"{action} {visits[action]:,} ({means[action]:.2f})" for action in visits)
        return f"After {agent.settings.iterations:,} iterations, the visits (and mean rewards) were: {found}."

    return judge


EXERCISE = Exercise(
    "uct",
    "Write the four steps of Monte Carlo tree search: select, expand, roll out and back up.",
    (
        ExerciseCheck(
            "tries every action, and counts each iteration once",
            WIN_OR_LOSE,
            root_has(lambda visits, _: min(visits.values()) > 0 and sum(visits.values()) == ITERATIONS),
            "`expand` adds a child for an action that has none, and `back_up` adds a visit to each node of the path.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "values a win at 1 and a loss at 0",
            WIN_OR_LOSE,
            root_has(lambda _, means: (round(means["RIGHT"], 6), round(means["LEFT"], 6)) == (1, 0)),
            "`back_up` adds the reward to each node's total.",
            ITERATIONS,
        ),
        ExerciseCheck(
            "spends most of its time on the best action",
            WIN_OR_LOSE,
            root_has(lambda visits, _: visits["RIGHT"] > ITERATIONS / 2),
            "The first term of UCB1 is the child's mean reward, and `select` takes the child with the largest sum.",
            ITERATIONS,
            moves=1,
        ),
        ExerciseCheck(
            "keeps exploring as much as UCB1 does",
            WIN_OR_LOSE,
            root_has(lambda visits, _: 6 <= visits["LEFT"] <= 12),
            "With C = √2, UCB1 tries a sure loss about 9 times here. Check the logarithm and the square root.",
            ITERATIONS,
            moves=1,
        ),
        ExerciseCheck(
            "rolls out beyond its tree",
            "wxxxw/x...x/x.A.x/x...x/wxxxw",
            root_has(lambda _, means: min(means.values()) < 0.25),
            "No first move loses, but random moves soon do. `roll_out` must play on until the game or the depth ends.",
            iterations=8,
        ),
        ExerciseCheck(
            "grows a tree",
            "wxxxww/wA..gw/wxxxww",
            root_has(lambda _, means: means["RIGHT"] > 0.6),
            "Only RIGHT RIGHT RIGHT wins in time. Random moves after the first find that once in 16; a tree learns it.",
            iterations=1000,
            moves=3,
        ),
        ExerciseCheck(
            "wins a whole level",
            "wwwwww/wA.x.w/wx..xw/w.x.gw/wwwwww",
            wins,
            "The game is lost after five moves, so none may be wasted.",
            iterations=2000,
            moves=5,
        ),
    ),
)
