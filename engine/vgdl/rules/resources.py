"""Resources and health. An effect whose score is conditional says whether it scored."""

from ...kernels import inline, kernel
from .population import allocate, discard, kill, oldest
from .rows import Rule
from .state import INVENTORY_SIZE, SpriteData
from .world import World, items, kind_of


@inline
def held(world: World, sprite: SpriteData, resource: int) -> int:
    return world.inventories[sprite.inventory * INVENTORY_SIZE + resource] if sprite.inventory else 0


@kernel
def set_held(world: World, sprite: SpriteData, resource: int, amount: int) -> None:
    if amount and not sprite.inventory:
        sprite.inventory = allocate(world)
    if sprite.inventory:
        world.inventories[sprite.inventory * INVENTORY_SIZE + resource] = amount


@kernel
def collect_resource(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    kind = kind_of(world, subject)
    if kind.resource < 0:
        return True
    amount, cap = held(world, other, kind.resource), world.caps[kind.resource]
    if amount >= cap:
        return False
    set_held(world, other, kind.resource, min(amount + kind.value, cap))
    if rule.kill_resource:
        discard(world, subject)
    return True


@kernel
def collect_resource_if_held(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    kind = kind_of(world, subject)
    if kind.resource < 0:
        return True
    if held(world, other, rule.resource) < rule.value:
        return False
    amount = held(world, other, kind.resource) + kind.value
    fits = amount <= world.caps[kind.resource]
    if fits:
        set_held(world, other, kind.resource, amount)
    if rule.kill_resource:
        kill(world, subject)
    return fits


@kernel
def change_resource(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    amount = held(world, subject, rule.resource) + rule.value
    if amount > world.caps[rule.resource]:
        return False
    set_held(world, subject, rule.resource, max(amount, 0))
    if rule.kill_resource:
        discard(world, other)
    return True


@kernel
def add_health_points_to_max(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> None:
    subject.health = min(subject.health + rule.value, kind_of(world, subject).limit_health_points)
    subject.max_health = max(subject.max_health, subject.health)
    if rule.kill_second:
        kill(world, other)


@kernel
def add_health_points(world: World, rule: Rule, subject: SpriteData, other: SpriteData) -> bool:
    fits = subject.health + rule.value < kind_of(world, subject).limit_health_points
    if fits:
        add_health_points_to_max(world, rule, subject, other)
    return fits


@kernel
def subtract_health_points(world: World, rule: Rule, subject: SpriteData) -> int:
    """Returns the award."""
    victim = subject
    if rule.stype >= 0:
        family = items(world, world.kinds[rule.stype].family)
        for index in range(len(family)):
            if world.by_type[family[index]].count:
                victim = world.sprites[oldest(world, family[index])]
    victim.health -= rule.value
    if victim.health > rule.limit:
        return rule.award
    kill(world, victim)
    return rule.second_award
