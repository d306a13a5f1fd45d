"""DQN's measured figures, one subcommand each. See docs/dqn.md. The races need the `benchmarks` extra."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import dqn_race
import numpy as np
import psutil

from rollscope import assets
from rollscope.controllers import make_controller
from rollscope.engine import Action, Game, State, load_game
from rollscope.engine.loading import RAPID_ROLL_GAMES
from rollscope.engine.seeds import make_seeds
from rollscope.learners.demonstrations import Stretch, collect, record_game
from rollscope.learners.dqn import PRESETS, Policy, Trainer, memory_needed, play_games, preset_settings

HARD = "rapid-roll-hard"
TEST_SEEDS = make_seeds(100, "test")  # training and its evaluations use seeds from 2**40 up
SHARES = {
    "the default": {},
    "the full share": {"full_share_steps": 1},
    "none": {"demonstration_share": 0, "pretraining_updates": 0},
}


def train(trainer: Trainer, steps: int) -> None:
    for _ in trainer.run(steps):
        pass


def play_randomly(game: Game, seed: int) -> State:
    state, agent = game.start(seed), make_controller("random", game, seed)
    while state.status == "running":
        state.step(agent.decide(state).action)
    return state


def demonstrated(game: Game, player: str, games: int, **settings: int) -> tuple[Stretch, ...]:
    with tempfile.TemporaryDirectory() as folder:
        for seed in make_seeds(games, "demonstrations"):
            record_game(game, seed, make_controller(player, game, seed, **settings).decide, player, Path(folder))
        return collect(Path(folder), game).required().stretches


def mean(values: Sequence[float] | np.ndarray, digits: int = 1) -> str:
    """With its 95% interval."""
    return f"{np.mean(values):,.{digits}f} ± {1.96 * np.std(values, ddof=1) / len(values) ** 0.5:,.{digits}f}"


def race(arguments: argparse.Namespace) -> None:
    """Time to ten times random on hard, against Stable-Baselines3. It resumes from --out."""
    dqn_race.race(arguments.out, arguments.stop_seconds)


def environment_race(arguments: argparse.Namespace) -> None:
    """Time to pass Stable-Baselines3's best score on a MinAtar game."""
    dqn_race.score_race(arguments.game, arguments.settings, arguments.seeds, arguments.cpu_seconds)


def cartpole(arguments: argparse.Namespace) -> None:
    """Time until a default run's policy averages 475 over 100 other games, start-up included."""
    for seed in range(arguments.seeds):
        with contextlib.closing(dqn_race.tests_of("auto", seed, "gym:CartPole-v1", 600)) as tests:
            run = next(run for run in tests if run["score"] >= 475 or "stopped_s" in run)
        print(f"Seed {seed}: {run['score']:.0f} after {dqn_race.in_words(run)}", flush=True)


def shipped(arguments: argparse.Namespace) -> None:
    """How often the shipped weights reach the cap."""
    for name in RAPID_ROLL_GAMES:
        game = load_game(name)
        policy = Policy.load(assets.WEIGHTS / f"dqn-{name}.safetensors", game)
        results = play_games(game, policy, make_seeds(arguments.games, "test"))
        print(
            f"{name}: the cap in {results.wins[:100].sum()} of the first 100 games and {results.wins.sum()} of all "
            f"{arguments.games}; mean score {results.scores.mean():,.0f}"
        )


def demonstrations(arguments: argparse.Namespace) -> None:
    """No demonstrations, injection and DQfD on hard, with games by the scripted player."""
    game, checks = load_game(HARD), (5_120, 10_240, 15_360, 20_480, 40_960, 81_920)
    stretches = demonstrated(game, "scripted", arguments.games)
    print(f"{sum(len(stretch.actions) for stretch in stretches):,} ticks of demonstrations. Test score after", *checks)
    for method in (None, "injection", "dqfd"):
        settings = preset_settings(game, demonstration_method=method or "injection", evaluate_every=10**9)
        scores = np.zeros((arguments.seeds, len(checks)))
        for seed in range(arguments.seeds):
            trainer = Trainer(game, settings, seed)
            for stretch in stretches if method else ():
                trainer.demonstrate(*stretch)
            for column, steps in enumerate(checks):
                train(trainer, steps)
                scores[seed, column] = play_games(game, trainer.policy, TEST_SEEDS[:32]).scores.mean()
        print(f"{method or 'none':9}", *(mean(column, 0) for column in scores.T), sep=" | ", flush=True)


def share(arguments: argparse.Namespace) -> None:
    """Few demonstrations, with a share of each batch that follows their amount and with the full share."""
    hard, zelda = load_game(HARD), load_game("zelda")
    cases = {
        f"zelda, {games} of the planner's games": (
            zelda,
            demonstrated(zelda, "planner", games, iterations=200),
            150_000,
        )
        for games in arguments.games
    } | {"hard, the last ten steps of a lost game": (hard, [dying(hard, ticks=20)], 20_480)}
    for case, (game, stretches, steps) in cases.items():
        print(f"{case}, {sum(len(stretch.actions) for stretch in stretches)} ticks, after {steps:,} steps")
        for name, changes in SHARES.items():
            tests = []
            for seed in range(arguments.seeds):
                trainer = Trainer(game, preset_settings(game, evaluate_every=10**9, **changes), seed)
                for stretch in stretches:
                    trainer.demonstrate(*stretch)
                train(trainer, steps)
                tests.append(play_games(game, trainer.policy, TEST_SEEDS[:32]))
            wins, scores = [100 * test.wins.mean() for test in tests], [test.scores.mean() for test in tests]
            print(f"  {name}: {mean(wins, 0)}% wins, score {mean(scores)}", flush=True)


def dying(game: Game, ticks: int) -> Stretch:
    """The end of a game in which nothing is pressed."""
    states = [game.start(TEST_SEEDS[-1])]
    while states[-1].status == "running":
        states.append(states[-1].copy())
        states[-1].step(Action.NIL)
    return Stretch("dying", states[-1 - ticks], [Action.NIL] * ticks)


def memory(arguments: argparse.Namespace) -> None:
    """The peak memory of `rollscope train` once the replay memory is full, and how long it takes to save and close."""
    game = load_game(HARD)
    for preset, steps in zip(PRESETS, (600_000, 200_500), strict=True):
        changes = {"observe_steps": 200_000, "evaluate_every": 10**9} if preset == "poster" else {}
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "rollscope.app", "train", "dqn", HARD, "--out", folder, "--preset", preset]
            command += ["--steps", str(steps), *(f"--set={name}={value}" for name, value in changes.items())]
            child, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
            while child.poll() is None:
                peak = max(peak, child.memory_info().rss)
                time.sleep(0.02)
            trainer = Trainer.resume(folder)
            trainer.configure(replay_ratio=0.01, epsilon_start=1, epsilon_end=1, evaluate_every=10**9)
            train(trainer, steps + min(200_000, 195_000_000 // trainer.settings.frame_view().pixels))
            began = time.perf_counter()
            trainer.close()
        estimate = memory_needed(game, preset_settings(game, preset, demonstration_limit=0))
        print(
            f"{preset}: peak {peak / 1e9:.2f} GB, against an estimate of {estimate / 1e9:.2f} GB; "
            f"the longest save takes {time.perf_counter() - began:.1f} s",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    option = {}
    for function in (race, environment_race, cartpole, shipped, demonstrations, share, memory):
        command = commands.add_parser(function.__name__, help=function.__doc__)
        command.set_defaults(run=function)
        option[function] = command.add_argument
    option[race]("--out", type=Path, default=Path("dqn-race.json"), help="keeps finished runs, to resume from")
    option[race]("--stop-seconds", type=float, default=25 * 60)
    option[environment_race]("--game", default="gym:MinAtar/Breakout-v1")
    option[environment_race]("--settings", type=int, nargs="+", default=list(dqn_race.RIVAL_SETTINGS))
    option[environment_race]("--seeds", type=int, nargs="+", default=[11, 12, 13], help="0 to 2 were tuned on")
    option[environment_race]("--cpu-seconds", type=float, default=25, help="for each run")
    option[cartpole]("--seeds", type=int, default=5)
    option[shipped]("--games", type=int, default=1000)
    option[demonstrations]("--games", type=int, default=10)
    option[demonstrations]("--seeds", type=int, default=10)
    option[share]("--games", type=int, nargs="*", default=[1, 3])
    option[share]("--seeds", type=int, default=12)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
