"""Finding the image files that a game names."""

import itertools
import re
from pathlib import Path

from PIL import Image, PngImagePlugin

from ... import assets
from ..game import Category, Game, SpriteType
from .pictures import SIDES, Picture

MAX_IMAGE_SIDE = 2048
_KEPT_SIDE = 256  # larger images are shrunk as they are read
_OUR_NAME = re.compile(r"[a-z0-9_-]{1,40}/[a-z0-9_-]{1,40}")


def find_picture(game: Game, kind: SpriteType) -> Picture | None:
    """The picture that a type names: the user's own file if there is one, or else our art of that name."""
    if not kind.image:
        return None
    if game.path is not None and not game.source.bundled:
        image = _users_image(game.path, kind.image)
        if image is not None:
            return Picture((image,), pointer=kind.category == Category.AVATAR)
    return our_picture(kind.image)


def our_picture(name: str, ramp: bytes = b"") -> Picture | None:
    """Bundled art, with the files `<name>_1`, `_2`…, `_joined`, `_up` and so on that go with it.

    A ramp replaces the first colours of the palette, which are the ones that our art is tinted with.
    """

    def read(suffix: str) -> Image.Image | None:
        path = assets.SPRITES / f"{name}{suffix}.png"
        if not path.is_file():
            return None
        with Image.open(path) as image:
            if ramp:
                image.putpalette(ramp + bytes(image.getpalette() or ())[len(ramp) :])
            return image.convert("RGBA")

    if not _OUR_NAME.fullmatch(name) or (first := read("")) is None:
        return None
    others = itertools.takewhile(bool, (read(f"_{number}") for number in itertools.count(1)))
    sides = {side: image for side in SIDES if (image := read(f"_{side}"))}
    return Picture((first, *filter(None, others)), read("_joined"), sides)


def _users_image(game_file: Path, name: str) -> Image.Image | None:
    stem = name.removesuffix(".png")
    for file_name in (f"{stem}.png", f"{stem}_0.png"):
        if ".." in Path(file_name).parts or Path(file_name).anchor:
            return None
        try:
            folder = (game_file.resolve().parent.parent.parent / "sprites").resolve()
            path = (folder / file_name).resolve()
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
