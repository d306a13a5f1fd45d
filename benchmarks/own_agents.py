"""Users' agents beside the like built-in ones, and what starting one costs.

    python benchmarks/own_agents.py [speed] [starts] [--ticks N]

Speed is the CPU time of a simulated tick, learning included, in the best of a few rounds over the states of a game.
"Copied" means the built-in's own source as a user's file, so that only the checks differ.
"""

import argparse
import contextlib
import importlib
import itertools
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import reference

from rollscope.controllers import make_controller
from rollscope.engine import Game, load_game, play_episode

ROOT = Path(__file__).parents[1]
ROUNDS, STATES, STARTS = 3, 20, 10

LINEAR_Q = """
from rollscope.controllers import kit
from rollscope.controllers.mcts import MctsLinearQ
from rollscope.learners.bias import KnowledgeBase, KnowledgeReward
from copied_q import QLearning

class Copied(MctsLinearQ):
    def new_parts(self):
        base = KnowledgeBase(kit.Distances(self.game))
        features = kit.Offsets(base.distances)
        return QLearning(features, self.actions, KnowledgeReward(base), True), KnowledgeReward(base)
"""
IDLE = "class Idle:\n    def decide(self, state):\n        return 'NIL'\n"


def write_agents(folder: Path) -> None:
    page = (ROOT / "docs" / "compiled-agents.md").read_text("utf-8")
    files = {block.split()[1]: block for block in re.findall(r"```python\n(# \w+\.py\n.*?)```", page, re.DOTALL)}
    files["copied_rhea.py"] = as_users("controllers/rhea.py")
    files["copied_q.py"] = as_users("learners/bias/q_learning.py")
    files["copied_linear_q.py"] = LINEAR_Q
    for name, code in files.items():
        (folder / name).write_text(code, "utf-8")


def as_users(path: str) -> str:
    package = ["rollscope", *path.split("/")]
    code = (ROOT / path).read_text("utf-8")
    return re.sub(r"^from (\.+)", lambda dots: f"from {'.'.join(package[: -len(dots[1])])}.", code, flags=re.M)


def tick_ns(controller: Any, game: Game, ticks: int) -> float:
    start = game.start(1)
    moves = play_episode(start, make_controller("mcts", game, iterations=50).decide)
    states = [game.start(1), *(start.copy() for _ in itertools.islice(moves, STATES) if start.status == "running")]
    agent, rounds = make_controller(controller, game, sim_ticks=ticks), []
    for _ in range(ROUNDS):
        began = time.process_time()
        played = sum(agent.decide(state).simulated_ticks for state in states)
        rounds.append((time.process_time() - began) / played * 1e9)
    return min(rounds)


def speed(folder: Path, ticks: int) -> None:
    sys.path.insert(0, str(folder))
    pairs = {
        "The tutorial's Sarsa(λ)": ("sarsa.SarsaMcts", "mcts-linear-q"),
        "The learner of `mcts-linear-q`, copied": ("copied_linear_q.Copied", "mcts-linear-q"),
        "The tutorial's flat Monte Carlo": ("flat.FlatMonteCarlo", "mcts"),
        "`rhea`, copied": ("copied_rhea.Rhea", "rhea"),
    }
    games = {"zelda": load_game("zelda")}
    if (reference.GVGAI / "games").is_dir():
        games["GVGAI's pacman"] = load_game(reference.official_file("pacman"))
    print(f"| A user's file | Beside | {' | '.join(games)} |\n{'|---' * (len(games) + 2)}|")
    for label, (location, built_in) in pairs.items():
        module, name = location.split(".")
        kinds = getattr(importlib.import_module(module), name), built_in
        times = [[tick_ns(kind, game, ticks) for kind in kinds] for game in games.values()]
        cells = [f"{own:.0f} ns against {ours:.0f}: {own / ours:.2f} times" for own, ours in times]
        print(f"| {label} | `{built_in}` | {' | '.join(cells)} |", flush=True)


def starts(folder: Path) -> None:
    (folder / "idle.py").write_text(IDLE)
    (folder / "with_torch.py").write_text(f"import torch\n{IDLE}")
    game = load_game("zelda")
    print("| From `make_controller` to `close`, with one move | The first | Later ones, median |\n|---|---|---|")
    for name in ("idle.py", "with_torch.py", "sarsa.py"):
        seconds = []
        for seed in range(STARTS):
            began = time.perf_counter()
            with contextlib.closing(make_controller(folder / name, game, seed, iterations=1, timeout_s=60)) as agent:
                agent.decide(game.start())
            seconds.append(time.perf_counter() - began)
        print(f"| {name} | {seconds[0]:.2f} s | {statistics.median(seconds[1:]) * 1000:.0f} ms |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=["speed", "starts"])
    parser.add_argument("--ticks", type=int, default=5000, help="for each move")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_agents(Path(folder))
        if "speed" in arguments.parts:
            speed(Path(folder), arguments.ticks)
        if "starts" in arguments.parts:
            starts(Path(folder))


if __name__ == "__main__":
    main()
