"""A hash of what an agent may observe. Hidden sprites, cooldowns, timers and the random generator are not in it."""

from .kernels import Span, inline, kernel, trunc, wrapping_add
from .kernels.rng import mix, scramble
from .model import AVATAR, NO_HIDDEN, NO_PERMANENT, Model, Seen, look, take_stock

FINE = 2.0**20  # orientations and speeds that agree to one part in this hash alike


@inline
def observable(model: Model) -> Span[Seen]:
    """The sprites that agents are shown, less those that are the same in every state."""
    return look(model, NO_HIDDEN | NO_PERMANENT)


@inline
def fingerprint(model: Model) -> int:
    """It leaves out the tick, the score and the sprites' ids too, so that a position can be seen to repeat."""
    return hash_observation(model, observable(model))


@kernel
def hash_observation(model: Model, sprites: Span[Seen]) -> int:
    """`fingerprint`, for a caller that already has the `observable` sprites. Their order does not matter."""
    state = model.state
    digest = mix(_pack(state.avatar_x, state.avatar_y), _pack(state.avatar_type, state.status))
    digest = mix(digest, _pack(state.health, trunc(state.avatar_speed * FINE)))
    digest = mix(digest, _pack(trunc(state.avatar_dx * FINE), trunc(state.avatar_dy * FINE)))
    stock = take_stock(model)
    for kind in range(len(stock)):
        if stock[kind]:
            digest = mix(digest, _pack(kind, stock[kind]))
    for index in range(len(sprites)):
        digest = wrapping_add(digest, _hash_sprite(sprites[index]))
    return digest


@inline
def _hash_sprite(sprite: Seen) -> int:
    shape = _pack(sprite.type << 4 | sprite.category, sprite.width << 16 ^ sprite.height)
    if sprite.category == AVATAR:  # a car is drawn as it steers, which need not be as it moves
        shape = mix(shape, _pack(trunc(sprite.dx * FINE), trunc(sprite.dy * FINE)))
    return mix(scramble(_pack(sprite.x, sprite.y)), shape)


@inline
def _pack(high: int, low: int) -> int:
    return (high << 32) ^ (low & 0xFFFFFFFF)
