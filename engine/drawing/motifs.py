"""Which of our pictures can stand in for a missing image, and the words that suggest each."""

from enum import Enum, auto
from typing import NamedTuple

from ..game import Category


class MotifKind(Enum):
    GROUND = auto()  # a quiet tile that fills its cell
    SOLID = auto()  # a bold tile
    OBJECT = auto()
    SHOT = auto()  # drawn facing right, and turned the way it goes
    FIGURE = auto()  # something that an avatar can be
    VEHICLE = auto()  # both of the last two


class Motif(NamedTuple):
    image: str
    form: MotifKind
    tint: str  # its natural colour
    words: tuple[str, ...]


def _motifs(form: MotifKind, table: str) -> list[Motif]:
    rows = (line.split() for line in table.strip().splitlines())
    return [Motif(image, form, tint, tuple(words)) for image, tint, *words in rows]


MOTIFS = (
    *_motifs(
        MotifKind.GROUND,
        """
        common/floor     282c40  floor ground background back land
        common/checks    4a4260  tile carpet
        common/stripes   2f5058  zone area
        common/dots      584a40  sand desert
        common/grass     3a7448  grass meadow field lawn
        frogs/river      2f6cc0  water sea river lake ocean
        frogs/road       42424f  road highway street
        aliens/sky       15132b  space sky night
        boulderdash/soil 7a5038  dirt soil mud earth
        common/ripples   c84820  lava acid
        common/sheen     78a8c8  ice snow
        """,
    ),
    *_motifs(
        MotifKind.SOLID,
        """
        common/wall       6c7494  wall
        common/block      5f9c9c  block brick barrier platform bunker base table dock
        butterflies/hedge 2a7048  bush hedge
        frogs/log         96603a  log bridge plank
        """,
    ),
    *_motifs(
        MotifKind.FIGURE,
        """
        common/hero            3f8cf8  hero player prince princess queen king angel
        common/person          e06890  person man girl guy human citizen customer client chef cop thug bandit rogue
        zelda/knight           8898e8  knight swordman guard soldier axeman archer
        portals/wizard         7858e0  wizard mage druid necromancer priest
        boulderdash/miner      e86438  miner spelunky dwarf worker
        aliens/cannon          4c9cf0  spaceship rocket jet plane helicopter satellite
        common/boat            c87040  boat ship submarine shipwreck
        common/turret          7890b8  turret cannon lasercannon tank shooter tower
        common/fish            58b8d8  fish shark piranha whale tuna
        chase/hen              f0ece0  bird hen chicken
        chase/fox              f07828  fox wolf dog cat rat camel monkey mole goat
        frogs/frog             90dc40  frog
        """,
    ),
    *_motifs(MotifKind.VEHICLE, "frogs/car e84444 car \n frogs/van f0a030 truck van bus firetruck trolley"),
    *_motifs(
        MotifKind.SHOT,
        """
        common/bolt  f05858  bullet laser shot missile beam
        common/arrow f0d060  arrow dart
        zelda/sword  b8d8f0  sword slash knife
        """,
    ),
    *_motifs(
        MotifKind.OBJECT,
        """
        survivezombies/zombie    78c050  zombie
        survivezombies/bee       ffd030  bee wasp
        survivezombies/honey     f59a1c  honey jar sauce
        survivezombies/hive      dca848  hive nest
        survivezombies/old-grave 98a0b8  grave tombstone tomb
        common/ghost             b8c4f0  ghost spirit
        common/skull             e8e0d0  skull skeleton death poison
        common/imp               e5483f  imp devil demon ogre dragon vampire cyclop yeti freak boss
        aliens/scout             ec68b0  alien invader
        aliens/raider            f88c30  ufo saucer
        zelda/bat                a868dc  bat
        zelda/spider             dc4848  spider scorpion
        zelda/slime              60cc70  slime blob worm
        boulderdash/beetle       e87040  beetle crab bug
        butterflies/butterfly    f88828  butterfly moth
        butterflies/cocoon       e8d8a0  cocoon
        zelda/key                f8c030  key
        common/lock              d09838  lock jail
        zelda/door               b06c34  door gate doorclosed jaildoor
        boulderdash/exit         48d078  exit dooropen
        portals/stairs           58b090  stairs stairsdown
        portals/blue-portal      40a8f8  portal whirlpool teleport
        portals/blue-pad         50d0d0  pad switch button
        common/flag              48c878  goal flag win
        common/hole              8870c0  hole pit
        sokoban/crate            d09448  box crate barrel
        common/chest             b87c3c  chest treasure goldsack
        common/coin              f2bc30  coin gold money
        boulderdash/gem          38c8f0  gem diamond jewel crystal
        boulderdash/rock         9490a0  rock boulder stone mineral planet asteroid
        boulderdash/pick         b8c4d8  pickaxe axe shovel mace
        common/heart             f0506a  heart health life medicine
        common/potion            c860d8  potion bottle fuel milk
        common/shield            4c88e0  shield armor armour
        common/bomb              646c94  bomb mine
        common/flame             f06a28  fire flame torch
        missilecommand/blast     ffb030  explosion blast
        missilecommand/meteor    f87020  meteor firedown
        missilecommand/city      6c98c8  city house building
        portals/spikes           b8c0d4  spike trap
        portals/saw              c0c8d8  saw blade gear
        common/tree              3c9a50  tree forest
        frogs/lily               f890c0  flower plant
        common/mushroom          e5583f  mushroom
        common/fruit             e5483f  fruit apple cherries tomato food
        common/egg               e8d8b0  egg
        common/ladder            b8803c  ladder
        common/cloud             c0cce0  cloud smoke fog
        common/orb               58c8e8  orb ball pellet
        common/star              f8d040  star sparkle
        common/ring              b078e8  ring circle
        common/triangle          58c8a0
        common/lozenge           e878b8
        common/cross             a8d848
        common/disc              f09850
        common/frame             70a0f0
        """,
    ),
)

_BY_NAME = {motif.image.partition("/")[2]: motif for motif in MOTIFS}


def _named(names: str) -> tuple[Motif, ...]:
    return tuple(_BY_NAME[name] for name in names.split())


WALL, HEDGE, TREE, FLOOR = _named("wall hedge tree floor")
GROUNDS = _named("floor checks stripes dots")
PLAIN = _named("frame lozenge triangle cross disc ring star orb")

# For a type whose name suggests nothing.
USUAL = {
    Category.AVATAR: _named("hero knight wizard miner"),
    Category.RESOURCE: _named("gem coin star potion heart"),
    Category.PORTAL: _named("blue-portal exit door ring"),
    Category.NPC: _named("imp ghost slime bat spider scout beetle skull"),
    Category.IMMOVABLE: PLAIN,
    Category.FROM_AVATAR: _named("bolt star orb arrow"),
    Category.MOVABLE: _named("disc lozenge orb triangle cross"),
}

COLOR_WORDS = {
    "red": "e84848",
    "blue": "4088f0",
    "yellow": "f8dc48",
    "green": "50c058",
    "purple": "a060e0",
    "orange": "f89030",
    "cyan": "48d8e0",
    "pink": "f880c0",
    "white": "f0f0f0",
    "brown": "9c6838",
    "grey": "9098a8",
    "gray": "9098a8",
    "black": "484860",
}
