"""Pictures for the types that have no image: one of our motifs each, tinted so that no two look alike."""

import colorsys
import dataclasses
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image, ImageDraw

from ...assets.art.tints import SOFT, ramp
from ..game import Category, Game, SpriteType
from ..model import NO_UNDRAWN
from .images import our_picture
from .motifs import COLOR_WORDS, FLOOR, GROUNDS, HEDGE, MOTIFS, PLAIN, TREE, USUAL, WALL, Motif, MotifKind
from .pictures import SpriteImages

_BY_WORD = {word: motif for motif in MOTIFS for word in motif.words}
_FLOOR_SHARE = 0.4
_WALL_TYPE = 0
_APART, _TWINS_APART = 22, 70  # the least distance between two tints, and between two tints of one motif
_INK = "#1c1626"
_SPARE_TINTS = [bytes.fromhex(color) for color in COLOR_WORDS.values()] + [
    bytes(round(255 * part) for part in colorsys.hsv_to_rgb(n * 0.618 % 1, 0.4 + n * 0.414 % 0.45, 1 - n * 0.259 % 0.4))
    for n in range(300)
]


def stand_ins(game: Game, numbers: list[int]) -> dict[int, SpriteImages]:
    """A picture for each of these types."""
    if not numbers:
        return {}
    floor = _floor(game)
    suggested = {number: _suggested_motif(game.types[number], number == floor) for number in numbers}
    uses = Counter(motif for motif in suggested.values() if motif)
    given: list[tuple[Motif, bytes]] = []
    pictures = {}
    for number in sorted(numbers, key=lambda number: not _asked(game.types[number])):  # redGhost gets red before cherry
        kind, motif = game.types[number], suggested[number]
        if motif is None:
            is_ground = kind.category == Category.IMMOVABLE and (kind.hidden or number == floor)
            spare = () if kind.category == Category.AVATAR else PLAIN
            motif = min(GROUNDS if is_ground else USUAL[kind.category] + spare, key=lambda motif: uses[motif])
            uses[motif] += 1
        tint = _free_tint(_tints(kind, motif), motif, given)
        twins = sum(other is motif for other, _ in given)
        given.append((motif, tint))
        pictures[number] = _picture(kind, motif, tint, twins)
    return pictures


def _floor(game: Game) -> int | None:
    """The type that is drawn first, if it is immovable and covers much of the level."""
    drawn = game.start().look(NO_UNDRAWN)["type"]
    drawn = drawn[drawn != _WALL_TYPE]
    if len(drawn) and (drawn == drawn[0]).sum() >= _FLOOR_SHARE * game.width * game.height:
        return int(drawn[0]) if game.types[drawn[0]].category == Category.IMMOVABLE else None
    return None


def _words(kind: SpriteType) -> list[str]:
    """The words of a type's name and then of its image's, each with the last word, usually the noun, first."""
    names = (kind.name, (kind.image or "").rpartition("/")[2])
    return [word.lower() for name in names for word in reversed(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))]


def _suggested_motif(kind: SpriteType, is_floor: bool) -> Motif | None:
    named = (_BY_WORD.get(word) or _BY_WORD.get(word.removesuffix("s")) for word in _words(kind))
    motifs = [motif for motif in named if motif and _suits(motif, kind.category)]
    if kind.name == "wall":
        return HEDGE if TREE in motifs or HEDGE in motifs else WALL
    if is_floor or motifs[:1] == [FLOOR]:  # a floor whose image is grass is grass
        return next((motif for motif in motifs if motif.form == MotifKind.GROUND and motif is not FLOOR), FLOOR)
    return motifs[0] if motifs else None


def _suits(motif: Motif, category: Category) -> bool:
    if category == Category.AVATAR:
        return motif.form in (MotifKind.FIGURE, MotifKind.VEHICLE)
    return motif.form != MotifKind.GROUND or category in (Category.IMMOVABLE, Category.PORTAL)


def _asked(kind: SpriteType) -> list[bytes]:
    """The colour that a type's name has, if any, and then a darker and a lighter one."""
    named = [bytes.fromhex(COLOR_WORDS[word]) for word in _words(kind) if word in COLOR_WORDS][:1]
    return [shade for color in named for shade in (color, _mix(color, b"\0\0\0", 0.38), _mix(color, b"\xff" * 3, 0.55))]


def _tints(kind: SpriteType, motif: Motif) -> Iterator[bytes]:
    """The colours that a type could have, the most fitting first."""
    asked = _asked(kind)
    declared = [_mix(bytes(kind.color), b"\xc0\xc0\xd0", 0.2)] if kind.color else []

    def toned(colors: Iterable[bytes]) -> Iterator[bytes]:
        return (_mix(color, b"\x24\x26\x3a", 0.68) if motif.form == MotifKind.GROUND else color for color in colors)

    # Where a game names an image, its `color` was never shown, and is often arbitrary.
    yield from toned(asked if kind.image else declared + asked)
    yield bytes.fromhex(motif.tint)
    if motif.form == MotifKind.GROUND:  # a second kind of water is still blue
        yield from (_mix(bytes.fromhex(motif.tint), b"\xff\xff\xff", share) for share in (0.12, 0.24))
    yield from toned(declared + _SPARE_TINTS)


def _mix(color: bytes, other: bytes, share: float) -> bytes:
    return bytes(round(part + (goal - part) * share) for part, goal in zip(color, other, strict=True))


def _free_tint(tints: Iterator[bytes], motif: Motif, given: list[tuple[Motif, bytes]]) -> bytes:
    """The first tint that is far enough from those given out, or else the one that comes nearest to being so."""
    colors = np.array([list(color) for _, color in given], float).reshape(-1, 3)
    twins_apart = _APART if motif.form == MotifKind.GROUND else _TWINS_APART
    needed = np.array([twins_apart if other is motif else _APART for other, _ in given])
    best, best_room = b"", -math.inf
    for tint in tints:
        room = (np.linalg.norm(colors - list(tint), axis=1) / needed).min(initial=1)
        if room >= 1:
            return tint
        if room > best_room:
            best, best_room = tint, room
    return best


def _picture(kind: SpriteType, motif: Motif, tint: bytes, twins: int) -> SpriteImages:
    picture = our_picture(motif.image, ramp(tint.hex(), SOFT if motif.form == MotifKind.GROUND else 1.0))
    assert picture is not None, motif.image
    is_avatar, rotates = kind.category == Category.AVATAR, motif.form in (MotifKind.SHOT, MotifKind.VEHICLE)

    def finish(image: Image.Image) -> Image.Image:
        image = _with_halo(image) if is_avatar else image
        return _with_pips(image, twins, quiet=motif.form == MotifKind.GROUND) if twins else image

    return dataclasses.replace(
        picture,
        variants=tuple(map(finish, picture.variants)),
        joined=picture.joined and finish(picture.joined),
        sides={} if rotates else {side: finish(image) for side, image in picture.sides.items()},
        rotates=rotates,
        pointer=is_avatar and not rotates,
    )


def _with_halo(image: Image.Image) -> Image.Image:
    """A bright disc behind the avatar, so that it is found at a glance."""
    halo = Image.new("RGBA", image.size)
    ImageDraw.Draw(halo).ellipse((0, 0, 15, 15), fill=(255, 244, 170, 90), outline=(255, 244, 170, 255))
    return Image.alpha_composite(halo, image)


def _with_pips(image: Image.Image, count: int, quiet: bool) -> Image.Image:
    """Dots that tell types of one motif apart without relying on colour."""
    pips = Image.new("RGBA", image.size)
    draw = ImageDraw.Draw(pips)
    for index in range(min(count, 14)):
        x, y = 1 + index % 7 * 2, 14 - index // 7 * 2
        if not quiet:
            draw.rectangle((x - 1, y - 1, x + 1, y + 1), fill=_INK)
        draw.point((x, y), fill=(255, 255, 255, 50 if quiet else 255))
    return Image.alpha_composite(image, pips)
