"""Pictures for the types that have no image."""

from PIL import Image, ImageDraw

from ..game import Category, Game
from .colors import type_colors
from .pictures import Picture


def stand_ins(game: Game, numbers: list[int]) -> dict[int, Picture]:
    """A picture for each of these types, no two alike."""
    colors = type_colors(game).tolist()
    pictures = {}
    for number in numbers:
        kind, image = game.types[number], Image.new("RGBA", (64, 64))
        if kind.category == Category.IMMOVABLE:
            image.paste(tuple(colors[number]), (0, 0, 64, 64))
        else:
            ImageDraw.Draw(image).regular_polygon((32, 32, 30), 3 + number % 6, fill=tuple(colors[number]))
        pictures[number] = Picture((image,), pointer=kind.category == Category.AVATAR)
    return pictures
