"""The forward model: all that compiled code may ask of a game, whichever game it is.

A `Model` is one thread's simulator for one level. It holds the level's tables, scratch space and one *current* state.
A state is plain bytes that start with a `Head`; `save` and `load` move it out of and into the model with one copy.
A game fills in its own entries, so code that uses a model is compiled once for all games.

A model of a two-player game plays one side, `Model.player`. The head, the actions, the events and all that `look`,
`survey` and `take_stock` give are that player's, so code for one player plays either side as it is. The other player
moves in every `advance`: uniformly at random, unless the caller says how.
"""

from collections.abc import Callable
from typing import Any, Self

from .kernels import Const, Span, Struct, copy, f32, f64, flag, i16, i32, i64, inline, part, u8, view_like
from .metering import running_meter

RUNNING, WIN, LOSS = range(3)
RANDOM_ACTION, LIKELY_ACTION = -1, -2  # in place of the other player's code: drawn uniformly, or by `other_odds`

# GVGAI's categories of sprite.
AVATAR, RESOURCE, PORTAL, NPC, IMMOVABLE, FROM_AVATAR, MOVABLE = range(7)

# What `look` leaves out. Combine them with `|`.
EVERYTHING = 0
NO_HIDDEN = 1  # what the game hides from agents
NO_UNDRAWN = 2  # what is not in the picture
NO_PERMANENT = 4  # what no rule can move, change or remove: most walls and floors
NO_FIXED = 8  # what the level placed and no rule can move, whether or not it can be removed: dirt, honey, walls
NO_SCENERY = 16  # floors: what is drawn under everything else, and that no rule mentions


class Head(Struct):
    """The start of every state. A game's `advance` keeps it current."""

    size: i32  # of the whole state in bytes, a multiple of 8; the last tick's events are its end
    tick: i32  # ticks played, which is also the number of the next one
    score: i64
    reward: f64  # of the last tick, for learners: the change of score, unless the game has its own
    ending: i32  # which rule ended the game, for Game.describe_ending
    status: i16
    event_count: i16
    avatar_type: i16
    avatar_x: i32  # the top-left corner, in pixels
    avatar_y: i32
    avatar_dx: f32  # its orientation
    avatar_dy: f32
    avatar_speed: f32
    health: i32
    max_health: i32
    last_action: u8
    avatar_alive: flag
    overflowed: flag  # a sprite or timer was refused because a limit was reached
    player: u8  # whose point of view this is


class OtherPlayer(Struct):
    """What a state holds of the player who is not the model's own. In a one-player game it stays zero."""

    score: i64
    status: i16  # it leaves RUNNING in the same tick as the head's; both can win, and both can lose
    last_action: u8
    avatar_alive: flag


class Collision(Struct):
    """A collision of the avatar, or of a sprite that it made (the *active* side), with another sprite."""

    active_type: i16
    passive_type: i16
    from_avatar: i32  # 1 if the active side is not the avatar itself
    active_id: i32
    passive_id: i32
    x: i32  # of the active side, after the effect
    y: i32


class Seen(Struct):
    """One live sprite, as `look` lists it."""

    type: i16
    category: i16
    id: i32
    x: i32
    y: i32
    width: i32
    height: i32
    dx: f32  # its orientation, or (0, 0)
    dy: f32


class Nearest(Struct):
    """The sprite of one type that is nearest to the avatar, between top-left corners, in pixels."""

    present: i32  # 0 if the type has no sprite; the offsets then mean nothing
    dx: i32
    dy: i32


class Model(Struct):
    advance: Callable[[Self, int], int]  # entries; the kernels below say what each does
    reseed: Callable[[Self, int], None]
    look: Callable[[Self, int], int]  # returns how much of `seen` it has filled
    survey: Callable[[Self, int], None]
    take_stock: Callable[[Self], None]
    take_side: Callable[[Self], None]  # only with two players

    level_key: Const[i64]  # `Game.level_key`: only states of that level fit this model
    width: Const[i32]  # in cells
    height: Const[i32]
    block: Const[i32]  # pixels in a cell's side
    max_ticks: Const[i32]
    actions: Span[u8]  # codes of Game.actions
    categories: Span[u8]  # for each type, the category that its sprites usually have

    has_other: Const[flag]  # whether the game has two players
    player: Const[i32]  # the side that this model plays
    other_actions: Span[u8]  # codes of the other side's Game.actions
    other_action: i32  # what the other player does in each `advance`: a code, or RANDOM_ACTION, which it is at first
    other_odds: Span[f32]  # [action codes, other actions] cumulative probabilities of its move, by its last one
    other_weight: i64  # what each of its points is worth to a search: −1, 0 or 1

    memory: Span[u8]  # the current state, with room for the largest that the level can reach
    state: Head  # the start of `memory`
    other: OtherPlayer  # with two players, a part of `memory` too

    raised: Span[Collision]  # scratch for the game's `advance`; others call `events`
    seen: Span[Seen]  # filled by `look`
    nearest: Span[Nearest]  # for each type, filled by `survey`
    stock: Span[i32]  # for each type, filled by `take_stock`
    ticks_simulated: i64  # ever, for a `TickMeter`

    def __init__(self, **fields: Any) -> None:
        super().__init__(**{"other_action": RANDOM_ACTION} | fields)
        if "other" not in fields:
            self.other = OtherPlayer()
        if meter := running_meter():
            meter.watch(self)


@inline
def advance(model: Model, action: int) -> int:
    """Play one tick with this action code, and return the status. A finished game stays as it is."""
    model.ticks_simulated += 1
    return model.advance(model, action)


@inline
def advance_both(model: Model, action: int, other_action: int) -> int:
    """`advance`, with the other player's action code or RANDOM_ACTION for this one tick."""
    usual, model.other_action = model.other_action, other_action
    status = advance(model, action)
    model.other_action = usual
    return status


@inline
def likely_action(model: Model, draw: float) -> int:
    """For a game's `advance`: the other player's action code under LIKELY_ACTION, given a uniform draw."""
    count, choice = len(model.other_actions), 0
    for index in range(count - 1):
        choice += model.other_odds[model.other.last_action * count + index] <= draw
    return model.other_actions[choice]


@inline
def other_points(model: Model) -> int:
    """What the other player's score adds to a search's reward. It is always 0 in a one-player game."""
    return model.other_weight * model.other.score


@inline
def take_side(model: Model) -> None:
    """After a `load` of a state that the other side's model saved: give it this model's point of view."""
    model.take_side(model)


@inline
def reseed(model: Model, seed: int) -> None:
    """Give the current state, and the other player's random moves, a new seed. A planner must, before it simulates."""
    model.reseed(model, seed)


@inline
def look(model: Model, leave_out: int) -> Span[Seen]:
    """The live sprites, in drawing order. The list lasts until the next `look`."""
    return part(model.seen, 0, model.look(model, leave_out))


@inline
def survey(model: Model, categories: int) -> Span[Nearest]:
    """The nearest sprite of each type whose category has its bit set. Other types, and hidden ones, are absent."""
    model.survey(model, categories)
    return model.nearest


@inline
def take_stock(model: Model) -> Span[i32]:
    """How much of each type the avatar holds as a resource."""
    model.take_stock(model)
    return model.stock


@inline
def _signed(status: int) -> int:
    return 0 if status == RUNNING else 1 if status == WIN else -1


@inline
def outcome(model: Model) -> int:
    """1 for a win, −1 for a loss and 0 while the game runs."""
    return _signed(model.state.status)


@inline
def other_outcome(model: Model) -> int:
    """Likewise for the other player. It is always 0 in a one-player game."""
    return _signed(model.other.status)


@inline
def events(model: Model) -> Span[Collision]:
    """The last tick's events: the first of each combination of types and side."""
    size = model.state.event_count * EVENT_BYTES
    return view_like(part(model.memory, model.state.size - size, size), model.raised)


@inline
def publish_events(model: Model, state_bytes: int, count: int) -> None:
    """For a game's `advance`: end a state of `state_bytes` with the first `count` of `model.raised`."""
    model.state.event_count = count
    model.state.size = state_bytes + count * EVENT_BYTES
    if count:
        copy(events(model), part(model.raised, 0, count))


@inline
def save(model: Model, target: Span[u8]) -> Span[u8]:
    """Copy the current state to the start of `target`, which needs `model.state.size` bytes, and return that part."""
    size = model.state.size
    copy(target, part(model.memory, 0, size))
    return part(target, 0, size)


@inline
def load(model: Model, saved: Span[u8]) -> None:
    """Make a saved state of the same level the current one."""
    copy(model.memory, saved)


EVENT_BYTES = Collision.dtype.itemsize
