"""Finding the bumps that may be done early, as `rules/bumps.py` describes."""

import contextlib
from collections.abc import Iterator, Sequence

from ..kernels import array_of
from .analysis import Analysis
from .description import Description, Interaction, as_names
from .parameters import Form
from .rules.codes import Effect
from .rules.world import World


def is_bump(rule: Interaction) -> bool:
    """Whether it is a plain stepBack that awards nothing."""
    extras = ("pixelPerfect", "scoreChange", "counter", "counterElse")
    return rule.effect.code is Effect.STEP_BACK and not any(rule.values[name] for name in extras)


def ownable_types(game: Description) -> set[str]:
    """Avatars and what they make, whose collisions are events."""
    return {name for kind in game.types.values() if kind.is_avatar for name in (kind.name, *kind.products)}


def early_bumps(game: Description, analysis: Analysis, rules: Sequence[Interaction]) -> dict[str, set[str]]:
    """For each pooled type, the fixtures that it steps back from before any other of `rules` can notice it."""
    if any(
        rule.applied.code is Effect.SHIELD_FROM and rule.values["ftype"] == "stepBack" for rule in game.interactions
    ):
        return {}
    unnoticed = {name for name in analysis.pooled if (found := game.types[name].sprite_class) and not found.stands}
    struck: dict[str, set[str]] = {name: set() for name in unnoticed}
    for rule in rules:
        objects = game.types[rule.object].family
        if rule.effect.code is Effect.TELEPORT_TO_EXIT:  # it reads the place of an exit, which it does not name
            break
        if is_bump(rule) and rule.values["repeat"] > 0 and analysis.pooled.isdisjoint(objects):
            for name in unnoticed.intersection(game.types[rule.subject].family):
                struck[name].update(objects)
        else:
            unnoticed -= _noticed(game, rule)
    return struck


@contextlib.contextmanager
def running_every_rule(world: World) -> Iterator[None]:
    """Meanwhile the model does each bump through its rule, which counts it as fired."""
    kinds, spare_boxes = world.kinds, world.spare_boxes
    plain = array_of(kinds).copy()
    plain["bump_fixtures"] = plain["silent_bumps"] = 0
    world.set(kinds=plain, spare_boxes=-1)
    try:
        yield
    finally:
        world.set(kinds=kinds, spare_boxes=spare_boxes)


def _noticed(game: Description, rule: Interaction) -> set[str]:
    named = [rule.subject, rule.object]
    if rule.effect.code is Effect.UNDO_ALL:  # it ends in the same place as a bump, but without the bump's event
        named += ownable_types(game)
    for name, parameter in rule.effect.parameters.items():
        if parameter.form in (Form.TYPE, Form.TYPES):
            named += as_names(rule.values[name])
    return {member for name in named if name in game.types for member in game.types[name].family}
