"""Griddly's steps a second, for `environments.py`, which runs this with a Python that has Griddly."""

import itertools
import sys
import time

from griddly import GymWrapper, gd  # pyright: ignore[reportMissingImports]


def steps_a_second(game: str, count: int, seconds: float) -> float:
    """Its bare environments, with their symbolic observer, in a loop. It has no vector environment of its own."""
    observers = {"player_observer_type": gd.ObserverType.VECTOR, "global_observer_type": gd.ObserverType.VECTOR}
    envs = [GymWrapper(f"Single-Player/GVGAI/{game}.yaml", level=0, max_steps=2_000, **observers) for _ in range(count)]
    for env in envs:
        env.reset()
    actions = [envs[0].action_space.sample() for _ in range(10_007)]
    turns = zip(itertools.cycle(envs), itertools.cycle(actions))
    steps, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        for env, action in itertools.islice(turns, 1_000):
            if env.step(action)[2]:
                env.reset()
        steps += 1_000
    return steps / (time.process_time() - began)


if __name__ == "__main__":
    print(steps_a_second(sys.argv[1], int(sys.argv[2]), float(sys.argv[3])))
