"""Seeded games of every controller and short seeded training runs, to show that a change alters no behaviour.

    python benchmarks/playthroughs.py before.json

The first run writes the file. Later runs compare with it, and name what differs. Use one machine for both, since the
searches and learners round as its C library and processor do.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from rollscope.controllers import make_controller
from rollscope.engine import BUNDLED_GAMES, Decision, load_game, make_seeds

RAPID_ROLL = [name for name in BUNDLED_GAMES if name.startswith("rapid-roll")]
TICKS = 120
SEARCHES: list[tuple[str, dict[str, Any]]] = [
    *((name, {}) for name in ("mcts", "mcts-es", "mcts-es4", "mcts-q", "mcts-linear-q", "mcts-path", "planner")),
    ("mcts", {"threads": 2, "ending_weight": None}),
    ("mcts-es", {"threads": 2, "knowledge": False, "restart_ticks": 5}),
    ("mcts-es", {"evolution": False, "distance_unit": "cell"}),
    ("mcts-q", {"threads": 2, "start_spread": 1}),
    ("mcts-linear-q", {"knowledge": False, "memory": 20}),
]
TRAINING = [
    "dqn rapid-roll-hard --steps 30000",
    "dqn zelda --steps 20000",
    "dqn rapid-roll-easy --steps 6000 --set backend=torch",
    "fvi rapid-roll-hard --set iterations=4",
]


def digest(*values: Any) -> str:
    return hashlib.sha256(repr([np.asarray(value).tolist() for value in values]).encode()).hexdigest()[:16]


def reasons(decision: Decision) -> list[Any]:
    tables = [table.values for table in (decision.values, decision.weights, decision.knowledge) if table]
    tree = list(vars(decision.tree).values())[:4] if decision.tree else []
    return [decision.action, decision.simulated_ticks, decision.line, decision.path, *tables, *tree]


def play(name: str, game_name: str, settings: dict[str, Any]) -> str:
    """Every move and its reasons, with a second opinion now and then."""
    game, (game_seed, seed) = load_game(game_name), make_seeds(2, name, game_name)
    controller, state, moves = make_controller(name, game, seed, **settings), game.start(game_seed), []
    while state.status == "running" and state.tick < TICKS:
        controller.explain = state.tick % 2 == 0
        if state.tick % 25 == 10:
            moves.append(digest(*reasons(controller.analyse(state))))
        decision = controller.decide(state)
        moves.append(digest(*reasons(decision)))
        state.step(decision.action)
    controller.close()
    return f"score {state.score} at tick {state.tick}, {digest(moves)}"


def train(arguments: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "rollscope.app", "train", *arguments.split(), "--seed", "5", "--out", folder]
        subprocess.run(command, check=True, capture_output=True)
        return digest(*(array for _, array in sorted(load_file(Path(folder, "weights.safetensors")).items())))


def cases() -> dict[str, Callable[[], str]]:
    games = [(name, game, {"iterations": 60} | settings) for name, settings in SEARCHES for game in BUNDLED_GAMES]
    games += [("random", game, {}) for game in BUNDLED_GAMES]
    games += [(name, game, {}) for name in ("human", "scripted", "fvi", "dqn") for game in RAPID_ROLL]
    plays = {f"play {name} {game} {settings}": partial(play, name, game, settings) for name, game, settings in games}
    return plays | {f"train {arguments}": partial(train, arguments) for arguments in TRAINING}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--only", default="", help="just the cases whose names begin so, such as 'play mcts'")
    arguments = parser.parse_args()
    results = {name: run() for name, run in cases().items() if name.startswith(arguments.only)}
    if not arguments.file.exists():
        arguments.file.write_text(json.dumps(results, indent=1), "utf-8")
        print(f"Recorded {len(results)} cases.")
        return 0
    recorded = json.loads(arguments.file.read_text("utf-8"))
    different = [name for name, result in results.items() if result != recorded.get(name)]
    for name in different:
        print(f"{name}: was {recorded.get(name)}, and is {results[name]}")
    print(f"{len(results) - len(different)} of {len(results)} cases are as recorded.")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
