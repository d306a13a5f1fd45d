"""Rapid Roll's art, which is not on the 16-pixel grid: `python -m rollscope.assets.art.rapid_roll`.

One pixel here is one of the game's. The letters are `build.PALETTE`'s, and `1` to `4` are the platforms' shades.
"""

import random

import numpy as np
from PIL import Image

from .. import SPRITES
from .build import OPACITY, PALETTE

COLORS = PALETTE | {"1": "17606e", "2": "2595a0", "3": "45c9c6", "4": "c4fbef"}

BALL = """
.....kkkkkk.....
...kkyyyyyykk...
..kyWWWyyyyyYk..
.kyWWWWyyyyyyYk.
.kyWWWyyyyyyyYk.
kyyyWyyyyyyyyYYk
kyyyykWyykWyyYYk
kyyyykkyykkyyYYk
kyyyykkyykkyyYok
kYyooyyyyyyooYok
kYyyyyNyyNyyYYok
.kYyyyyNNyyYYok.
.kYYYyyyyYYYook.
..koYYYYYYoook..
...kkooooookk...
.....kkkkkk.....
"""
HEART = """
................
..kkkk....kkkk..
.kppppk..kppppk.
kpWWpppkkppppprk
kpWpppppppppprrk
kppppppppppprrrk
kppppppppprrrrrk
krppppprrrrrrrRk
.krrrrrrrrrrrRk.
..krrrrrrrrrRk..
...krrrrrrrRk...
....krrrrRRk....
.....kRrRRk.....
......kRRk......
.......kk.......
................
"""
# The left end, and a piece that repeats. The right end is the left one's mirror image.
PLATFORM = """
.kkkkkkk kkkkkkkk
k4444444 44444444
k4333333 33333333
k3333333 33333333
k2222222 22222222
k22W2221 32222221
k2212221 32222221
k1222221 22222221
.k111111 11111111
..kkkKKK kkkkkkkk
....kKck ........
.....kk. ........
"""
SPIKES = """
...WG... ...WG...
...WG... ...WG...
..kWGk.. ..kWGk..
..WWGg.. ..WWGg..
.kWWGgk. .kWWGgk.
.WWGGgg. .WWGGgg.
kWWGGggk kWWGGggk
kkkkkkkk kkkkkkkk
krrrrrrr rrrrrrrr
krrkkrrR RrrkkrrR
kRRRRRRR RRRRRRRR
.kkkkkkk kkkkkkkk
"""
CEILING = """
KKKKKKKKKKKKKKKK
KgKKKKKKKKKKKKgK
KKKKKKKKKKKKKKKK
kkkkkkkkkkkkkkkk
rrrrrrrrrrrrrrrr
RrrkkrrRRrrkkrrR
RRRRRRRRRRRRRRRR
kkkkkkkkkkkkkkkk
kWWGGggkkWWGGggk
kWWGGggkkWWGGggk
kkWGGgkkkkWGGgkk
kkWWGgkkkkWWGgkk
,kkWGkk,,kkWGkk,
,,kWGk,,,,kWGk,,
.,,WG,,..,,WG,,.
...WG......WG...
"""

WIDTH, HEIGHT = 240, 384
SKY = ("0f1230", "13173b", "181c47", "1e2152", "27265c", "322a64", "3f2f69", "4e356c")  # from the top down
RIDGES = (("2c2355", 318, 26), ("1f1a43", 346, 18), ("15122f", 370, 10))  # colour, mean height, swing; far to near
STARS = ("3a4180", "555da3", "8189c9")
DITHER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]]) / 16


def letters(text: str) -> np.ndarray:
    return np.array([list(row) for row in text.strip().splitlines()])


def bar(text: str) -> np.ndarray:
    """A platform's 64 columns."""
    end, piece = letters(text)[:, :8], letters(text)[:, 9:]
    return np.hstack([end, np.tile(piece, 6), end[:, ::-1]])


def paint(grid: np.ndarray) -> Image.Image:
    pixels = b"".join(bytes.fromhex(COLORS[letter]) + bytes([OPACITY.get(letter, 255)]) for letter in grid.flat)
    return Image.frombytes("RGBA", (grid.shape[1], grid.shape[0]), pixels)


def rgb(color: str) -> list[int]:
    return list(bytes.fromhex(color))


def backdrop() -> Image.Image:
    """A dithered night sky over hills, kept dim so that nothing in it can be taken for a platform."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    band = rows / 330 * (len(SKY) - 1)
    band = np.floor(band) + (3 * (band % 1) - 2 > DITHER[rows % 4, columns % 4])
    pixels = np.array([rgb(color) for color in SKY], np.uint8)[np.minimum(band, len(SKY) - 1).astype(int)]
    rng = random.Random(1)
    for _ in range(110):
        x, y = 1 + int(rng.random() * (WIDTH - 2)), 20 + int(rng.random() ** 1.5 * 250)
        size = int(rng.random() ** 2.5 * len(STARS))
        if size == len(STARS) - 1:
            pixels[y - 1 : y + 2, x] = pixels[y, x - 1 : x + 2] = rgb(STARS[0])
        pixels[y, x] = rgb(STARS[size])
    for number, (color, mean, swing) in enumerate(RIDGES):
        peaks = np.abs((columns + 37 * number) % (97 - 14 * number) / (97 - 14 * number) - 0.5) * 4 - 1
        crags = np.abs((columns + 11 * number) % 34 / 34 - 0.5) * 4 - 1
        pixels[rows > mean + swing * (0.75 * peaks + 0.25 * crags)] = rgb(color)
    return Image.fromarray(pixels)


def make_images() -> dict[str, Image.Image]:
    grids = {
        "ball": letters(BALL),
        "heart": letters(HEART),
        "platform": bar(PLATFORM),
        "spikes": bar(SPIKES),
        "ceiling": np.tile(letters(CEILING), WIDTH // 16),
    }
    images = {name: paint(grid) for name, grid in grids.items()} | {"backdrop": backdrop()}
    return {f"rapid-roll/{name}": image for name, image in images.items()}


if __name__ == "__main__":
    (SPRITES / "rapid-roll").mkdir(exist_ok=True)
    for sprite_name, sprite in make_images().items():
        sprite.save(SPRITES / f"{sprite_name}.png", optimize=True)
