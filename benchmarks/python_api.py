"""What the public `State` costs from plain Python, and what asking an agent in a child process adds.

    python benchmarks/python_api.py

The states are those of random games on level 0. A figure is their mean CPU time, in the median of several rounds.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import forward_model
import numpy as np
import psutil
import reference

from rollscope.controllers import make_controller
from rollscope.engine import Action, Game, State, load_game
from rollscope.engine.kernels.rng import Rng

STATES, ROUNDS = 500, 7
PLANS = (200, forward_model.DEPTH)


def copy_step_score(state: State, action: Action) -> int:
    future = state.copy()
    future.step(action)
    return future.score


CALLS: dict[str, Callable[[State, Action], object]] = {
    "`copy`, `step` and `score`": copy_step_score,
    "`fork`": lambda state, _: state.fork(1),
    "`avatar`": lambda state, _: state.avatar,
    "`observe`": lambda state, _: state.observe(),
    "`sprites`": lambda state, _: state.sprites(),
    "`sprite_array`": lambda state, _: state.sprite_array(),
    "`nearest`": lambda state, _: state.nearest(),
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


def tick_microseconds(cases: list[tuple[State, Action]], play: Callable[[State], int]) -> float:
    """`play` gives the ticks that it simulated."""
    rounds = []
    for _ in range(ROUNDS):
        began = time.process_time()
        ticks = sum(play(state) for state, _ in cases[::20])
        rounds.append((time.process_time() - began) / ticks * 1e6)
    return statistics.median(rounds)


def simulating(game: Game) -> Callable[[State], int]:
    rng = np.random.default_rng(0)
    return lambda state: int(state.simulate(rng.integers(len(game.actions), size=PLANS), 0).ticks.sum())


def in_compiled_loop(game: Game) -> Callable[[State], int]:
    model, rng = game.new_model(), Rng()
    return lambda state: forward_model.roll_out(model, np.frombuffer(state.data, np.uint8), rng, PLANS[0])


def cpu_seconds() -> float:
    """Of this process and the agent's."""
    return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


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


def reference_games() -> dict[str, Path]:
    return {name: reference.official_file(name) for name in ("zelda", "pacman")}


def main() -> None:
    games = {"Our zelda": load_game("zelda")}
    if (reference.GVGAI / "games").is_dir():
        games |= {f"GVGAI's {name}": load_game(path) for name, path in reference_games().items()}
    cases = [moves(game) for game in games.values()]
    rows = {name: [microseconds(call, each) for each in cases] for name, call in CALLS.items()}
    for name, way in (("A tick of `simulate`", simulating), ("A tick of the engine alone", in_compiled_loop)):
        rows[name] = list(map(tick_microseconds, cases, map(way, games.values())))
    rows["Asking an agent for a move"] = list(map(asking_microseconds, games.values(), cases))
    print(f"| | {' | '.join(games)} |\n{'|---' * (len(games) + 1)}|")
    for name, times in rows.items():
        print(f"| {name} | {' | '.join(f'{each:.3g} µs' for each in times)} |")


if __name__ == "__main__":
    main()
