"""Finding the images that a game names: in the user's folder, in a recording, or among our own art."""

import functools
import itertools
import os
import re
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from ... import assets
from ..game import Category, Game
from .pictures import SIDES, SpriteImages

MAX_IMAGE_SIDE = 2048
_KEPT_SIDE = 256  # larger images are shrunk as they are read
_MOST_LISTED = 3000  # of a user's images
_FURTHER_IMAGE = re.compile(rf"(.+)_(?:[0-9]+|joined|{'|'.join(SIDES)})")  # of the picture with that name
_KEY_PREFIX = "img="  # of a packed image's name, so that none can be a key that safetensors reserves
_MAX_HEADER_BYTES = 8_000_000  # of packed images: more than the names in the largest game file can take


def named_pictures(game: Game) -> dict[int, SpriteImages]:
    """By type, the pictures that a game names: the user's own file if there is one, or else our art of that name."""
    images, pictures = _users_images(game), {}
    for number, kind in enumerate(game.types):
        if kind.drawn and kind.image:
            image = images.get(kind.image)
            picture = (
                SpriteImages((image,), pointer=kind.category == Category.AVATAR) if image else our_picture(kind.image)
            )
            if picture is not None:
                pictures[number] = picture
    return pictures


def pack_images(game: Game) -> bytes:
    """The user's images that the game draws, for `Game.images`. It is empty if there are none.

    They are bare pixels, so nothing else in an image file is passed on, and reading them needs no image decoder.
    """
    arrays = {_KEY_PREFIX + name: np.array(image) for name, image in _users_images(game).items()}
    return safetensors.save(arrays) if arrays else b""


def unpack_images(packed: bytes) -> dict[str, Image.Image]:
    """The images by name, or a ValueError. A name is only ever looked up, and never used as a path."""
    if int.from_bytes(packed[:8], "little") > _MAX_HEADER_BYTES:
        raise ValueError("the list of images is too long")
    try:
        arrays = safetensors.load(packed) if packed else {}
    except (SafetensorError, LookupError, TypeError, AttributeError, OverflowError):
        raise ValueError("these are not arrays") from None
    for array in arrays.values():
        if array.dtype != np.uint8 or array.shape[2:] != (4,) or not all(0 < n <= _KEPT_SIDE for n in array.shape):
            raise ValueError("an array is not an image")
    return {key.removeprefix(_KEY_PREFIX): Image.fromarray(array) for key, array in arrays.items()}


def our_picture(name: str, ramp: bytes = b"") -> SpriteImages | None:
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
    return SpriteImages((first, *filter(None, others)), read("_joined"), sides)


def picture_files(game_path: Path | None) -> dict[str, Path]:
    """What a game in this place can give as `img`, with each name's file: the user's own images, and then our art."""
    folder = game_path and _sprites_folder(game_path)
    found = itertools.islice(folder.rglob("*.png"), _MOST_LISTED) if folder else ()
    users = {path.relative_to(folder or "").as_posix()[:-4].removesuffix("_0"): path for path in sorted(found)}
    ours = {name: assets.SPRITES / f"{name}.png" for name in sorted(_our_names()) if name not in users}
    files = users | ours
    return {
        name: path
        for name, path in files.items()
        if name.split() == [name] and not ((further := _FURTHER_IMAGE.fullmatch(name)) and further[1] in files)
    }


@functools.cache
def _our_names() -> frozenset[str]:
    return frozenset(f"{path.parent.name}/{path.stem}" for path in assets.SPRITES.glob("*/*.png"))


@functools.cache
def _our_image(name: str) -> Image.Image:
    with Image.open(assets.SPRITES / f"{name}.png") as image:
        return image.copy()


def _users_images(game: Game) -> dict[str, Image.Image]:
    names = dict.fromkeys(kind.image for kind in game.types if kind.drawn and kind.image)
    if folder := _users_folder(game):
        return {name: image for name in names if (image := _users_image(folder, name))}
    return {name: image for name, image in unpack_images(game.images).items() if name in names}


def _users_folder(game: Game) -> Path | None:
    return None if game.path is None or game.source.bundled else _sprites_folder(game.path)


def _sprites_folder(game_path: Path) -> Path | None:
    folder = game_path.resolve().parent.parent.parent / "sprites"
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
