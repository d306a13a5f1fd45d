"""What a VGDL game offers each of its players: their actions, and the types as they see them."""

from ..actions import Action
from ..game import Category, SpriteType
from .analysis import Analysis, avatar_forms
from .colors import rgb_of
from .description import Description, TypeRule
from .level import VgdlLevel
from .parameters import for_player
from .tables import category_of


def actions_of(game: Description, analysis: Analysis, player: int) -> tuple[str, ...]:
    """One player has those of its first avatar. Each of two has those of any avatar that it can become, and NIL."""
    is_alone = game.players == 1
    classes = (kind.sprite_class for kind in _avatars(game, analysis, player, only_first=is_alone))
    actions = dict.fromkeys(action for each in classes if each for action in each.actions)
    return tuple(actions) if is_alone else (*actions, Action.NIL)


def types_seen(game: Description, analysis: Analysis, level: VgdlLevel, player: int | None) -> tuple[SpriteType, ...]:
    """By one player or, for None, in the whole game, which agents see as player 0 does but which draws both sides."""
    avatars = game.types.values() if game.players == 1 else _avatars(game, analysis, player or 0, only_first=False)
    shots = {name for kind in avatars if kind.is_avatar for name in kind.products} - level.census.keys()
    return tuple(_sprite_type(game, kind, analysis, shots, player) for kind in game.types.values())


def _avatars(game: Description, analysis: Analysis, player: int, only_first: bool) -> list[TypeRule]:
    first = analysis.avatars[player]
    return [game.types[name] for name in ([first] if only_first else avatar_forms(game, first, analysis.occurs))]


def _sprite_type(
    game: Description, kind: TypeRule, analysis: Analysis, shots: set[str], player: int | None
) -> SpriteType:
    values, category, order = kind.values, category_of(kind), game.draw_order
    return SpriteType(
        kind.name,
        Category.FROM_AVATAR if category is Category.MOVABLE and kind.name in shots else category,
        hidden=for_player(values["hidden"], player or 0),
        drawn=kind.name in order and not kind.is_invisible(player),
        occurs=kind.name in analysis.occurs,
        image=values["img"] or values["orientedImg"],
        color=rgb_of(values["color"]),
        shrink=values["shrinkfactor"],
        turns=kind.is_oriented,
        scenery=kind.name in game.scenery,
        layer=order.index(kind.name) if kind.name in order else len(order),
    )
