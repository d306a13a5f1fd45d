"""What the public `State` costs from plain Python on zelda, and what asking an agent in a child process adds.

    python benchmarks/python_api.py

The states are those of random games on level 0. A figure is their mean CPU time, in the median of several rounds.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
import reference

from rollscope.controllers import make_controller
from rollscope.engine import Action, Game, State, load_game

STATES, ROUNDS = 2_000, 15


def copy_step_score(state: State, action: Action) -> int:
    future = state.copy()
    future.step(action)
    return future.score


CALLS: dict[str, Callable[[State, Action], object]] = {
    "`copy`, `step` and `score`": copy_step_score,
    "`fork`": lambda state, _: state.fork(1),
    "`avatar`": lambda state, _: state.avatar,
    "`observe`": lambda state, _: state.observe(),
    "`grid`": lambda state, _: state.grid(),
}


def moves(game: Game) -> list[tuple[State, Action]]:
    rng, state, found = random.Random(0), game.start(0), []
    while len(found) < STATES:
        found.append((state.copy(), rng.choice(game.actions)))
        state.step(found[-1][1])
        if state.status != "running":
            state = game.start(len(found))
    return found


def microseconds(call: Callable[[State, Action], object], cases: list[tuple[State, Action]]) -> float:
    rounds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        for state, action in cases:
            call(state, action)
        rounds.append((time.process_time() - began) / len(cases) * 1e6)
    return statistics.median(rounds)


def cpu_seconds() -> float:
    """Of this process and the agent's."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


def asking_microseconds(game: Game, cases: list[tuple[State, Action]]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "idle.py")
        file.write_text("class Idle:\n    def decide(self, state):\n        return 'NIL'\n", encoding="utf-8")
        agent = make_controller(file, game)
        try:
            agent.decide(cases[0][0])
            began = cpu_seconds()
            for state, _ in cases:
                agent.decide(state)
            return (cpu_seconds() - began) / len(cases) * 1e6
        finally:
            agent.close()


def main() -> None:
    games = {"Our zelda": load_game("zelda")}
    if (reference.GVGAI / "games").is_dir():
        games["GVGAI's zelda"] = load_game(reference.official_file("zelda"))
    cases = [moves(game) for game in games.values()]
    rows = {name: [microseconds(call, each) for each in cases] for name, call in CALLS.items()}
    rows["Asking an agent for a move"] = list(map(asking_microseconds, games.values(), cases))
    print(f"| | {' | '.join(games)} |\n{'|---' * (len(games) + 1)}|")
    for name, times in rows.items():
        print(f"| {name} | {' | '.join(f'{each:.1f} µs' for each in times)} |")


if __name__ == "__main__":
    main()
