"""What each type of sprite looks like, at any size and facing any way."""

import math
from dataclasses import dataclass, field

from PIL import Image, ImageDraw

HEADINGS = 32  # a heading counts clockwise from RIGHT, in this many steps to a full turn
SIDES = ("right", "down", "left", "up")


@dataclass(frozen=True)
class SpriteImages:
    """A type's RGBA images."""

    variants: tuple[Image.Image, ...]  # for tiles, of which each cell shows one; the first is the usual look
    joined: Image.Image | None = None  # shown where a sprite of the same type lies directly below: a wall's top
    sides: dict[str, Image.Image] = field(default_factory=dict)  # for each of SIDES that has its own image
    rotates: bool = False  # it is drawn facing right, and turns with the sprite
    pointer: bool = False  # it cannot show which way the sprite faces, so an arrowhead does

    @property
    def shows_heading(self) -> bool:
        return bool(self.sides) or self.rotates or self.pointer

    def render(self, size: tuple[int, int], variant: int = 0, heading: int | None = None) -> Image.Image:
        """The image at this size. Variant -1 is the joined one."""
        image = self.joined if variant < 0 and self.joined else self.variants[variant]
        if heading is None:
            return resize(image, size)
        quarters, rest = divmod(heading, HEADINGS // 4)
        if not self.rotates:
            image = resize(self.sides.get(SIDES[round(heading * 4 / HEADINGS) % 4], image), size)
            return _with_pointer(image, heading) if self.pointer else image
        if rest:
            return resize(resize(image, (128, 128)).rotate(-heading * 360 / HEADINGS), size)
        is_left = SIDES[quarters] == "left"  # mirrored, so that it is not upside down
        return resize(
            image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_left else image.rotate(-90 * quarters), size
        )


def heading_of(dx: float, dy: float) -> int | None:
    """The heading nearest to an orientation, if it has one."""
    if not (dx or dy) or math.isnan(dx) or math.isnan(dy):
        return None
    return round(math.atan2(dy, dx) / math.tau * HEADINGS) % HEADINGS


def resize(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Scale so that pixels stay square-edged and even: up by a whole factor, then down by averaging."""
    whole = (image.width * math.ceil(size[0] / image.width), image.height * math.ceil(size[1] / image.height))
    scaled = image.resize(whole, Image.Resampling.NEAREST)
    return scaled if whole == size else scaled.resize(size, Image.Resampling.HAMMING)


def _with_pointer(image: Image.Image, heading: int) -> Image.Image:
    side = 128
    angle = heading * math.tau / HEADINGS
    corners = [
        (side / 2 * (1 + reach * math.cos(angle + turn)), side / 2 * (1 + reach * math.sin(angle + turn)))
        for reach, turn in ((1.0, 0.0), (0.68, 0.52), (0.68, -0.52))
    ]
    pointer = Image.new("RGBA", (side, side))
    ImageDraw.Draw(pointer).polygon(corners, fill="white", outline="#181425", width=5)
    return Image.alpha_composite(image, resize(pointer, image.size))
