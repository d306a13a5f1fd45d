"""CPU time to draw a frame about 1,000 pixels wide, and memory over many games: python benchmarks/drawing.py"""

import gc
import random
import time

import psutil

from rollscope.engine import load_game
from rollscope.engine.drawing import Renderer
from rollscope.engine.loading import VGDL_GAMES

WIDTH_PX = 1000
FRAMES = 100


def frame_ms(name: str, level: int, frames: int) -> tuple[float, float]:
    """Of a new renderer's first frame, and the mean of later ones in random play."""
    game, rng = load_game(name, level), random.Random(0)
    states = [game.start()]
    for _ in range(frames):
        states.append(states[-1].copy())
        states[-1].step(rng.choice(game.actions))
    began = time.process_time()
    renderer = Renderer(game, WIDTH_PX // game.width)
    renderer.draw(states[0])
    first = time.process_time()
    for state in states[1:]:
        renderer.draw(state)
    return 1000 * (first - began), 1000 * (time.process_time() - first) / frames


if __name__ == "__main__":
    for name in VGDL_GAMES:
        print("{:16} first frame {:5.1f} ms, later ones {:4.2f} ms".format(name, *frame_ms(name, 4, FRAMES)))
    for count in range(1, 301):
        frame_ms(VGDL_GAMES[count % 10], count // 10 % 5, 1)
        if count % 100 == 0:
            gc.collect()
            print(f"after {count} games: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
