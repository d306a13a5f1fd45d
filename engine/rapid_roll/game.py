"""Rapid Roll as a `Game`."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from ..actions import Action
from ..capabilities import Capability
from ..compiled import CompiledGame
from ..game import Category, GameSource, SpriteType
from ..kernels.rng import Rng
from ..model import EVENT_BYTES, Collision, Nearest, Seen
from ..state import State, as_seed
from . import layout, queries, rules, world
from .world import Entity, RapidRollWorld, Scene

RAPID_ROLL_RULES = Capability("the rules of Rapid Roll")


@dataclass(frozen=True)
class Difficulty:
    rise_speed: int  # pixels a tick
    spikes_percent: int  # of rows
    heart_percent: int


LEVELS = {
    "rapid-roll-easy": Difficulty(rise_speed=2, spikes_percent=22, heart_percent=10),
    "rapid-roll-hard": Difficulty(rise_speed=4, spikes_percent=37, heart_percent=10),
}

# In the order of their numbers. The colours are well apart in brightness, for learners that see in grey.
TYPES = (
    SpriteType("backdrop", Category.IMMOVABLE, hidden=True, image="rapid-roll/backdrop", color=(18, 22, 48), layer=0),
    SpriteType("platform", Category.MOVABLE, image="rapid-roll/platform", color=(56, 182, 190), layer=1),
    SpriteType("spikes", Category.MOVABLE, image="rapid-roll/spikes", color=(190, 40, 48), layer=1),
    SpriteType("heart", Category.RESOURCE, image="rapid-roll/heart", color=(255, 168, 196), layer=1),
    SpriteType("ceiling", Category.IMMOVABLE, image="rapid-roll/ceiling", color=(214, 84, 20), layer=2),
    SpriteType("ball", Category.AVATAR, image="rapid-roll/ball", color=(255, 255, 240), layer=3),
)

ENDINGS = {
    world.REACHED_CAP: f"The ball lasted all {world.MAX_TICKS:,} ticks.",
    world.HIT_CEILING: "The ball was carried into the ceiling.",
    world.HIT_SPIKES: "The ball landed on spikes.",
    world.FELL: "The ball fell off the screen.",
}


class RapidRoll(CompiledGame):
    kind, version = "rapid-roll", world.RULES_VERSION
    capabilities = CompiledGame.capabilities | {RAPID_ROLL_RULES}
    actions = (Action.LEFT, Action.RIGHT, Action.NIL)
    types = TYPES
    width, height, block = world.WIDTH // world.BLOCK, world.HEIGHT // world.BLOCK, world.BLOCK
    max_ticks = world.MAX_TICKS
    ticks_per_second = 30.0
    horizon = 60  # a fall that misses every platform takes about this long to end

    def __init__(self, source: GameSource) -> None:
        super().__init__(replace(source, bundled=True))
        self.difficulty = LEVELS[source.name]

    @functools.cached_property
    def goal(self) -> str:
        return f"Drop from platform to platform for {self.max_ticks:,} ticks. Keep off the spikes and the ceiling."

    def start(self, seed: int = 0) -> State:
        model = self.thread_model()
        rules.start_world.native(model.address, as_seed(seed))
        return self.current_state(model)

    def new_model(self) -> RapidRollWorld:
        entities_end = world.ENTITIES_OFFSET + world.MAX_ENTITIES * world.ENTITY_BYTES
        memory = np.zeros((entities_end + world.MAX_EVENTS * EVENT_BYTES) // 8, np.int64).view(np.uint8)
        spikes_columns, safe_columns = layout.column_tables()
        return RapidRollWorld(
            advance=rules.advance_world,
            reseed=queries.reseed_world,
            look=queries.look_at_world,
            survey=queries.survey_world,
            take_stock=queries.count_hearts,
            level_key=self.level_key,
            width=self.width,
            height=self.height,
            block=self.block,
            max_ticks=self.max_ticks,
            actions=np.array([self.codes[action] for action in self.actions], np.uint8),
            categories=np.array([kind.category for kind in TYPES], np.uint8),
            memory=memory,
            state=Scene.over(memory),
            rng=Rng.over(memory[world.SCENE_BYTES :]),
            entities=memory[world.ENTITIES_OFFSET : entities_end].view(Entity.dtype),
            raised=Collision.array(world.MAX_EVENTS),
            seen=Seen.array(world.MAX_ENTITIES + world.FIRST_ENTITY_ID),
            nearest=Nearest.array(len(TYPES)),
            stock=np.zeros(len(TYPES), np.int32),
            spikes_columns=spikes_columns,
            safe_columns=safe_columns,
            **vars(self.difficulty),
        )

    def describe_ending(self, ending: int) -> str:
        return ENDINGS[ending]
