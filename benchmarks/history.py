"""The memory and the seek time of a history of 10,000 ticks, with real search decisions and explanations.

    python benchmarks/history.py [--iterations N] [CASE ...]

A VGDL game ends after 2,001 ticks, and often much sooner, so its 10,000 ticks are branches that each play on from a
random earlier tick. A seek is all that scrubbing asks for: the state, its decision and a feature's weights so far.
Each case runs in a process of its own, and its memory is the growth of that process. `crowd` has 9,900 moving
sprites, which is about the most that a game can hold.
"""

import argparse
import gc
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from rollscope.controllers import make_controller
from rollscope.engine import Game, GameSource, load_game, load_source
from rollscope.engine.recording import Branch, Recording, load_recording, save_recording

TICKS = 10_000
SEEKS = 1_000
CASES = (
    "zelda:mcts-q",
    "rapid-roll-easy:mcts-q",
    "boulderdash:mcts-q",
    "survivezombies:mcts-es",
    "zelda:planner",
    "rapid-roll-easy:dqn",
    "crowd:random",
)
CROWD = """BasicGame
    SpriteSet
        walker > RandomNPC
    LevelMapping
        n > walker
    InteractionSet
        walker EOS > stepBack
        walker wall > stepBack
        walker avatar > stepBack
    TerminationSet
        Timeout limit=2000 win=True
"""


def record(game: Game, player: str, iterations: int, ticks: int) -> tuple[Recording, float]:
    """A recording, and the mean milliseconds of recording a move."""
    agent = make_controller(player, game, **({} if player in ("dqn", "fvi", "random") else {"iterations": iterations}))
    # Rapid Roll lasts 10,000 ticks only for a player that never dies, so there the search comments on scripted moves.
    guide = make_controller("scripted", game, reaction_ticks=0) if game.max_ticks >= TICKS else None
    agent.explain = True
    recording, state, rng, spent = Recording(game, 0), game.start(0), random.Random(0), 0.0
    for _ in range(ticks):
        if state.status != "running":
            state = recording.branch.state_at(rng.randrange(state.tick))
        decision = agent.decide(state)
        if guide:
            decision = type(decision)(**vars(decision) | {"action": guide.decide(state).action})
        began = time.process_time()
        state = recording.play(state.tick, decision, player)
        spent += time.process_time() - began
    return recording, spent / ticks * 1000


def resident_mb() -> float:
    gc.collect()  # of the controller, whose tables are no part of a history
    return psutil.Process().memory_info().rss / 1e6


def seek_ms(branch: Branch, tick: int) -> float:
    began = time.process_time()
    branch.state_at(tick)
    decision = branch.decision_at(tick)
    if decision and decision.weights and decision.weights.rows:
        branch.weight_history(branch.controller_at(tick) or "", decision.weights.rows[0], tick)
    return (time.process_time() - began) * 1000


def measure(case: str, iterations: int) -> str:
    name, player = case.split(":")
    crowd = GameSource("vgdl", "crowd", "0", CROWD, "\n".join(["n" * 100] * 99 + ["A" + "w" * 99]))
    game = load_source(crowd) if name == "crowd" else load_game(name)
    record(game, player, iterations, 1)  # loads the kernels
    before = resident_mb()
    recording, record_ms = record(game, player, iterations, TICKS)
    megabytes = resident_mb() - before
    longest, rng = max(recording.branches, key=lambda branch: branch.ticks), random.Random(1)
    ticks = [rng.randrange(longest.ticks) for _ in range(SEEKS)]
    seeks = [seek_ms(longest, tick) for tick in ticks]
    nodes = np.mean([len(move.tree.parent) if (move := longest.decision_at(t)) and move.tree else 0 for t in ticks])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "history.rollscope")
        save_recording(recording.snapshot(), path)
        began = time.process_time()
        load_recording(path)
        stored = f"{path.stat().st_size / 1e6:.0f} MB | {time.process_time() - began:.1f} s"
    return (
        f"| {case.replace(':', ', ')} | {len(recording.branches)} | {nodes:.0f} | {megabytes:.0f} MB "
        f"| {np.median(seeks):.2f} ms | {max(seeks):.2f} ms | {record_ms:.2f} ms | {stored} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, metavar="GAME:CONTROLLER")
    parser.add_argument("--iterations", type=int, default=400, help="enough to fill the tree that a decision keeps")
    arguments = parser.parse_args()
    print("| Game, controller | Branches | Tree nodes | Memory | Median seek | Slowest | Storing | File | Opening |")
    print("|---" * 9 + "|")
    for case in arguments.cases:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(measure, (case, arguments.iterations)), flush=True)


if __name__ == "__main__":
    main()
