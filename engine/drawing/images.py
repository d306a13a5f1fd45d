"""Finding the image files that a game names."""

import functools
import itertools
import os
from pathlib import Path

from PIL import Image, PngImagePlugin

from ... import assets
from ..game import Category, Game
from .pictures import SIDES, Picture

MAX_IMAGE_SIDE = 2048
_KEPT_SIDE = 256  # larger images are shrunk as they are read


def named_pictures(game: Game) -> dict[int, Picture]:
    """By type, the pictures that a game names: the user's own file if there is one, or else our art of that name."""
    folder, pictures = _users_folder(game), {}
    for number, kind in enumerate(game.types):
        if kind.drawn and kind.image:
            image = folder and _users_image(folder, kind.image)
            picture = Picture((image,), pointer=kind.category == Category.AVATAR) if image else our_picture(kind.image)
            if picture is not None:
                pictures[number] = picture
    return pictures


def our_picture(name: str, ramp: bytes = b"") -> Picture | None:
    """Bundled art, with the files `<name>_1`, `_2`…, `_joined`, `_up` and so on that go with it.

    A ramp replaces the first colours of the palette, which are the ones that our art is tinted with.
    """

    def read(suffix: str) -> Image.Image | None:
        if name + suffix not in _our_names():
            return None
        image = _our_image(name + suffix).copy()
        if ramp:
            image.putpalette(ramp + bytes(image.getpalette() or ())[len(ramp) :])
        return image.convert("RGBA")

    if (first := read("")) is None:
        return None
    others = itertools.takewhile(bool, (read(f"_{number}") for number in itertools.count(1)))
    sides = {side: image for side in SIDES if (image := read(f"_{side}"))}
    return Picture((first, *filter(None, others)), read("_joined"), sides)


@functools.cache
def _our_names() -> frozenset[str]:
    return frozenset(f"{path.parent.name}/{path.stem}" for path in assets.SPRITES.glob("*/*.png"))


@functools.cache
def _our_image(name: str) -> Image.Image:
    with Image.open(assets.SPRITES / f"{name}.png") as image:
        return image.copy()


def _users_folder(game: Game) -> Path | None:
    if game.path is None or game.source.bundled:
        return None
    folder = game.path.resolve().parent.parent.parent / "sprites"
    return folder.resolve() if os.path.isdir(folder) else None  # noqa: PTH112 - it never raises


def _users_image(folder: Path, name: str) -> Image.Image | None:
    if ".." in Path(name).parts or Path(name).anchor:
        return None
    for ending in (".png", "_0.png"):
        try:
            path = (folder / (name.removesuffix(".png") + ending)).resolve()
            if path.is_relative_to(folder) and path.is_file():
                return _read_png(path)
        except Exception:  # a decoder can raise nearly anything for a damaged file
            return None
    return None


def _read_png(path: Path) -> Image.Image | None:
    with PngImagePlugin.PngImageFile(path) as file:
        if max(file.size) > MAX_IMAGE_SIDE:
            return None
        image = file.convert("RGBA")
    image.thumbnail((_KEPT_SIDE, _KEPT_SIDE))
    return image
