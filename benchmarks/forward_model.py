"""Ticks a second of the forward model, on every official game, against GVGAI's recorded speed.

The method is the reference's: level 0 after 20 NIL ticks; a rollout is one copy and up to 10 random ticks; the best of
several runs, in CPU time. With two players both move at random, NIL included, and a tick is one joint move.
"""

import argparse
import statistics
import time

import numpy as np
import reference

from rollscope.engine import Game, GameSource, load_game, load_source
from rollscope.engine.kernels import Span, entry, u8
from rollscope.engine.kernels.rng import Rng, random_below, random_bits
from rollscope.engine.model import NO_FIXED, RUNNING, Model, advance, load, reseed

DEPTH = 10
RUN_S = 0.02


@entry
def roll_out(model: Model, root: Span[u8], rng: Rng, rollouts: int) -> int:
    ticks = 0
    for _ in range(rollouts):
        load(model, root)
        reseed(model, random_bits(rng))
        for _ in range(DEPTH):
            ticks += 1
            if advance(model, model.actions[random_below(rng, len(model.actions))]) != RUNNING:
                break
    return ticks


def measure(game: Game, runs: int) -> tuple[float, int]:
    """Ticks a second, and the number of sprites that are not fixed in place."""
    state = game.start(0)
    for _ in range(20):
        state.step(("NIL", "NIL") if game.is_joint else "NIL")
    if state.status != "running":
        state = game.start(0)
    model, root, rng = game.new_model(), np.frombuffer(state.data, np.uint8), Rng()
    roll_out(model, root, rng, 1)
    best, rollouts = 0.0, 20
    for _ in range(runs + 1):
        began = time.process_time()
        ticks = roll_out(model, root, rng, rollouts)
        spent = time.process_time() - began
        best, rollouts = max(best, ticks / spent), max(1, int(rollouts * RUN_S / spent))
    return best, len(state.look(NO_FIXED))


def compare(names: list[str], runs: int, players: int) -> None:
    recorded = reference.ticks_per_second(players)
    yardstick = reference.yardstick_s()
    scale = (reference.RECORDED_YARDSTICK_S if players == 1 else reference.TWO_PLAYER_YARDSTICK_S) / yardstick
    print(f"Yardstick: {yardstick:.2f} s\n\n| Game | Ticks a second | Times GVGAI |\n|---|---|---|")
    ratios = {}
    for name in names or sorted(recorded):
        rate, _ = measure(load_game(reference.official_file(name, players)), runs)
        ratios[name] = rate / (recorded[name] * scale)
        print(f"| {name} | {rate:,.0f} | {ratios[name]:.0f} |", flush=True)
    slowest = min(ratios, key=ratios.__getitem__)
    mean = statistics.geometric_mean(ratios.values())
    print(f"\nGeometric mean of {len(ratios)} games: {mean:.0f} times. Least: {slowest}, {ratios[slowest]:.0f} times.")


def tiled(game: Game, across: int, down: int) -> Game:
    """The level repeated, with the same block size. The engine removes the spare avatars."""
    rows = [row.ljust(game.width) * across for row in game.source.layout.splitlines()[: game.height]] * down
    first, _, rest = game.source.rules.partition("\n")
    return load_source(
        GameSource("vgdl", game.name, "tiled", f"{first} square_size={game.block}\n{rest}", "\n".join(rows))
    )


def scaling(runs: int) -> None:
    print("| Game | Moving sprites | At ten times the area | Tick time grows by |\n|---|---|---|---|")
    for name in reference.rollouts_in_40_ms():
        game = load_game(reference.official_file(name))
        (rate, sprites), (large_rate, large_sprites) = measure(game, runs), measure(tiled(game, 5, 2), runs)
        print(f"| {name} | {sprites} | {large_sprites} | {rate / large_rate:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", help="official games (default: all)")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--players", type=int, choices=(1, 2), default=1, help="which set of games (default: 1)")
    parser.add_argument(
        "--scaling", action="store_true", help="compare each of the ten with a level of ten times the area"
    )
    arguments = parser.parse_args()
    reference.require_gvgai()
    if arguments.scaling:
        scaling(arguments.runs)
    else:
        compare(arguments.games, arguments.runs, arguments.players)


if __name__ == "__main__":
    main()
