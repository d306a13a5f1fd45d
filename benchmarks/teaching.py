"""What a little demonstrated play is worth to DQN. The play is scripted, not a person's. See docs/teaching.md.

    python benchmarks/teaching.py five portals:4 sokoban:3     five games against none, in a minute of one core
    python benchmarks/teaching.py corrections zelda frogs      corrections against as many ticks of fresh play

Each result is added to --out as it comes, and is not measured again.
"""

import argparse
import collections
import contextlib
import functools
import itertools
import json
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rollscope.app.experiments.statistics import mean_interval
from rollscope.controllers import make_controller
from rollscope.engine import Action, Decision, Game, State, load_game, load_source, play_episode
from rollscope.engine.seeds import make_seeds
from rollscope.learners.dqn import DqnTrainer, play_games

HESITATION, MISTAKES = 0.2, 0.03  # the shares of ticks in which the stand-in waits, and presses a key at random
MOST_RETRIES = 20
TEST_GAMES = 100
ROUNDS, ROUND_STEPS, ROUND_TICKS = 4, 102_400, 200
REWIND, CORRECTION_TICKS = 10, 40
STUCK_AFTER = 150  # ticks: a person does not watch a longer failure to its end


def stand_in(start: State, seed: int, most_ticks: int = 2000) -> tuple[list[str], State]:
    """The planner, made slow and careless. After a loss it drags the timeline back, as a person can.

    It gives its actions and where they led.
    """
    rng, states, actions = random.Random(seed), [start.copy()], []
    with contextlib.closing(make_controller("planner", start.game, seed, iterations=1000)) as planner:

        def decide(now: State) -> Decision:
            chance = rng.random()
            if chance < HESITATION + MISTAKES:
                return Decision(Action.NIL if chance < HESITATION else rng.choice(now.game.actions))
            return planner.decide(now)

        for retry in range(MOST_RETRIES):
            kept = max(0, len(actions) - REWIND * retry)
            del actions[kept:], states[kept + 1 :]
            state = states[-1].copy()
            for move in itertools.islice(play_episode(state, decide), most_ticks - kept):
                actions.append(move.decision.action)
                states.append(state.copy())
            if state.status != "loss":
                break
    return actions, states[-1]


def win_rate(trainer: DqnTrainer, levels: list[Game], policy: Any) -> float:
    seeds = make_seeds(TEST_GAMES, "test", trainer.seed)
    return float(np.mean([play_games(level, policy, seeds).wins for level in levels]))


def one_minute(name: str, level: str, games: int, seed: int) -> dict[str, float]:
    game = load_game(name, level)
    trainer, won, ticks = DqnTrainer(game, DqnTrainer.preset(game, threads=1), seed), 0, 0
    for each in make_seeds(games, "demonstrations", seed):
        actions, end = stand_in(game.start(each), each)
        trainer.demonstrate(str(each), game.start(each), actions)
        won, ticks = won + (end.status == "win"), ticks + len(actions)
    began = time.process_time()
    collections.deque(itertools.takewhile(lambda _: time.process_time() - began < 60, trainer.run()), maxlen=0)
    return {"wins": win_rate(trainer, [game], trainer.best_policy), "demonstrated_wins": won, "ticks": ticks}


def correction_starts(trainer: DqnTrainer, rng: random.Random) -> Iterator[tuple[State, int]]:
    for lost in itertools.cycle(rng.sample(trainer.lost_games, len(trainer.lost_games))):
        state = load_source(lost.source).start(lost.seed)
        for action in lost.actions[: min(max(0, len(lost.actions) - REWIND), STUCK_AFTER)]:
            state.step(action)
        yield state, CORRECTION_TICKS


def fresh_starts(trainer: DqnTrainer, rng: random.Random) -> Iterator[tuple[State, int]]:
    while True:
        yield rng.choice(trainer.levels.training).start(rng.getrandbits(63)), ROUND_TICKS


def in_rounds(name: str, arm: str, seed: int) -> dict[str, float]:
    """Train on levels 0 to 2. After each round but the last, the stand-in plays `ROUND_TICKS` ticks."""
    levels, rng = [load_game(name, level) for level in range(3)], random.Random(seed)
    settings = DqnTrainer.preset(levels[0], threads=1, evaluate_every=ROUND_STEPS, evaluation_share=None)
    trainer, given = DqnTrainer(levels[0], settings, seed, levels=levels), 0
    starts = {"none": lambda *_: (), "corrections": correction_starts, "fresh": fresh_starts}[arm]
    for number in range(1, ROUNDS + 1):
        collections.deque(trainer.run(number * ROUND_STEPS), maxlen=0)
        for state, most in starts(trainer, rng):
            if not (left := number * ROUND_TICKS - given):
                break
            actions, _ = stand_in(state, rng.getrandbits(63), min(most, left))
            trainer.demonstrate(str(given), state, actions)
            given += len(actions)
    collections.deque(trainer.run((ROUNDS + 1) * ROUND_STEPS), maxlen=0)
    return {"wins": win_rate(trainer, levels, trainer.policy), "ticks": given}


def measured(out: Path, measure: Callable[..., dict[str, float]], *arguments: Any) -> dict[str, float]:
    results, key = json.loads(out.read_text()) if out.exists() else {}, " ".join(map(str, arguments))
    if key not in results:
        results[key] = measure(*arguments)
        out.write_text(json.dumps(results, indent=1))
    return results[key]


def five(games: list[str], seeds: range, out: Path) -> None:
    print("| Game | Level | Seed | Alone | With five games | The stand-in won | Ticks |\n" + "|---" * 7 + "|")
    for (name, level), seed in itertools.product((game.rsplit(":", 1) for game in games), seeds):
        alone, shown = (measured(out, one_minute, name, level, count, seed) for count in (0, 5))
        cells = f"{alone['wins']:.0%} | {shown['wins']:.0%} | {shown['demonstrated_wins']} | {shown['ticks']:,}"
        print(f"| {Path(name).stem} | {level} | {seed} | {cells} |", flush=True)


def corrections(games: list[str], seeds: range, out: Path) -> None:
    print("| Game | No play | Fresh play | Corrections |\n" + "|---" * 4 + "|")
    measure, gains = functools.partial(measured, out, in_rounds), []
    for name in games:
        wins = np.array([[measure(name, arm, s)["wins"] for s in seeds] for arm in ("none", "fresh", "corrections")])
        gains += list(wins[2] - wins[1])
        print(f"| {Path(name).stem} | {' | '.join(f'{mean:.0%}' for mean in wins.mean(axis=1))} |", flush=True)
    gain, low, high = (100 * each for each in mean_interval(np.array(gains)))
    print(f"\nCorrections less fresh play, over {len(gains)} pairs: {gain:+.1f} points ({low:+.1f} to {high:+.1f}).")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("question", choices=("five", "corrections"))
    parser.add_argument("games", nargs="+")
    parser.add_argument("--seeds", type=int, default=1, help="runs for each game and arm")
    parser.add_argument("--out", type=Path, default=Path("teaching.json"))
    arguments = parser.parse_args()
    {"five": five, "corrections": corrections}[arguments.question](
        arguments.games, range(arguments.seeds), arguments.out
    )


if __name__ == "__main__":
    main()
