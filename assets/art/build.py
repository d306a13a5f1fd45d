"""Turn the grids in this folder into PNG files: `python -m rollscope.assets.art.build`.

`zelda.txt` makes `sprites/zelda/*.png`. A sprite is a line `= name options` followed by its rows, one letter of
`PALETTE` to a pixel. `1` to `4` are shades of its tint and `.` is clear. A grid under 16 pixels a side is centred.

    tint=RRGGBB   the colour of 1 to 4; it holds for the rest of the file unless it is given again
    from=NAME     take the pixels of an earlier sprite (`folder/name` for another file's); rows are drawn over them
    mirror        the rows are the left half
    repeat        tile the rows over the whole sprite
    soft          keep the shades close together, as floors do, and fill clear pixels with the tint
    outline       add a dark outline
    stand         add an outline and a shadow, and put the sprite on the ground
    flip, turn=N  mirror the result, or turn it N degrees clockwise
"""

from pathlib import Path

import numpy as np
from PIL import Image

from .. import SPRITES
from .tints import SOFT, ramp

SIDE = 16
PALETTE = {
    "k": "1c1626", "K": "3d3854", "g": "6f7794", "G": "aeb8cf", "W": "f8f6f0",
    "s": "f6cba2", "S": "d9946c", "t": "dcb070", "n": "a0663a", "N": "613c2c",
    "r": "e5483f", "R": "992b3d", "o": "f78f30", "O": "c85c2a", "y": "ffe05c", "Y": "eaa927",
    "l": "a4e05f", "e": "54ad4c", "E": "2d6e44", "c": "9aeaf7", "b": "4494ec", "B": "2e4c9c",
    "p": "f791bd", "P": "8d54c4", ",": "100c1c", "'": "ffffff", ".": "000000",
}  # fmt: skip
OPACITY = {",": 80, "'": 110, ".": 0}
LETTERS = "1234" + "".join(PALETTE)
SHADOW = ("...,,,,,,,,,,...", "..,,,,,,,,,,,,..", "...,,,,,,,,,,...")

Options = dict[str, str]


def read_sources() -> dict[str, tuple[Options, list[str]]]:
    sprites = {}
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        tint = ""
        for entry in path.read_text(encoding="utf-8").removeprefix("= ").split("\n= "):
            head, *rows = entry.strip().splitlines()
            name, *words = head.split()
            options = {"tint": tint} | {key: value for key, _, value in (word.partition("=") for word in words)}
            tint = options["tint"]
            if len({len(row) for row in rows}) > 1:
                raise ValueError(f"{path.name}: the rows of {name} differ in length")
            sprites[f"{path.stem}/{name}"] = options, rows
    return sprites


def lay_out(name: str, sources: dict[str, tuple[Options, list[str]]]) -> np.ndarray:
    """A sprite's letters, [16, 16]."""
    options, rows = sources[name]
    grid = np.full((SIDE, SIDE), ".")
    if rows:
        own = np.array([list(row + row[::-1] if "mirror" in options else row) for row in rows])
        if "repeat" in options:
            own = np.tile(own, (SIDE, SIDE))[:SIDE, :SIDE]
        height, width = own.shape
        top = SIDE - 1 - height if "stand" in options else (SIDE - height) // 2
        grid[top : top + height, (SIDE - width) // 2 : (SIDE + width) // 2] = own
    if "outline" in options or "stand" in options:
        solid = np.pad(~np.isin(grid, list(OPACITY)), 1)
        beside = solid[:-2, 1:-1] | solid[2:, 1:-1] | solid[1:-1, :-2] | solid[1:-1, 2:]
        grid[beside & (grid == ".")] = "k"
    under = np.full((SIDE, SIDE), "2" if "soft" in options else ".")
    if "stand" in options:
        under[-len(SHADOW) :] = [list(row) for row in SHADOW]
    if base := options.get("from"):
        under = lay_out(base if "/" in base else f"{name.partition('/')[0]}/{base}", sources)
    grid = np.where(grid == ".", under, grid)
    return np.rot90(grid[:, ::-1] if "flip" in options else grid, -int(options.get("turn", 0)) // 90)


def make_images() -> dict[str, Image.Image]:
    """Every sprite, by name, as a palette image whose first four colours are its tint's."""
    sources = read_sources()
    images = {}
    for name, (options, _) in sources.items():
        image = Image.frombytes("P", (SIDE, SIDE), bytes(map(LETTERS.index, lay_out(name, sources).flat)))
        shades = ramp(options["tint"], SOFT if "soft" in options else 1.0)
        image.putpalette(shades + bytes.fromhex("".join(PALETTE.values())))
        image.info["transparency"] = bytes(OPACITY.get(letter, 255) for letter in LETTERS)
        images[name] = image
    return images


if __name__ == "__main__":
    for sprite_name, sprite in make_images().items():
        target = SPRITES / f"{sprite_name}.png"
        target.parent.mkdir(parents=True, exist_ok=True)
        sprite.save(target, optimize=False)
