"""Drawing stacks and n-step returns from a replay memory.

A memory is a ring of slots, filled a row at a time with one slot for each game. A slot holds a frame and the step that
was taken from it. Slots are numbered from the first ever written, so `slot + stride` is the same game's next.
"""

from typing import Self

from ...engine.frames.playing import LOST, WON
from ...engine.kernels import Const, Span, Struct, copy, entry, f32, f64, flag, i8, i32, i64, inline, kernel, part, u8
from ...engine.kernels.rng import Rng, random_below
from .settings import DqnSettings

NO_ACTION = -1  # nothing was played from this frame: it is the newest, or the last of a stretch of play
JUST_BEFORE = 8  # how many steps count as just before a death or a reward


class Step(Struct):
    reward: f32
    action: i8  # its position among the network's outputs
    outcome: u8
    explored: flag  # the action was not the policy's
    age: u8  # how many earlier frames belong to the same stretch of play, up to 255


class SlotQueue(Struct):
    """A ring of the slots at which something happened, oldest first."""

    slots: Span[i64]
    written: i64
    expired: i64


class Ring(Struct):
    pixels: Const[i32]
    stride: Const[i32]
    stack: Const[i32]
    frames: Span[u8]  # [slots, pixels]
    steps: Span[Step]
    written: i64
    deaths: SlotQueue  # steps that lost a game
    rewards: SlotQueue  # steps that earned a reward or won


class ReturnSettings(Struct):
    """How rewards become returns."""

    discount: Const[f64]
    n_step: Const[i32]
    reward_scale: Const[f64]
    ending_reward: Const[f64]
    defeat_weight: Const[f64]

    @classmethod
    def of(cls, settings: DqnSettings) -> Self:
        return cls(**{name: getattr(settings, name) for name in cls.fields})


class Transitions(Struct):
    frames: Span[u8]  # [batch, stack, pixels], the newest frame last
    next_frames: Span[u8]
    actions: Span[i64]
    returns: Span[f32]
    discounts: Span[f32]  # of the value of `next_frames`; 0 if the game ended
    imitation: Span[f32]  # the weight of the margin loss


@inline
def step_at(ring: Ring, slot: int) -> Step:
    return ring.steps[slot % len(ring.steps)]


@inline
def oldest_usable(ring: Ring) -> int:
    """Once the ring has wrapped, its oldest rows serve only as the stacks of later ones."""
    overwritten = ring.written - len(ring.steps)
    return overwritten + (ring.stack - 1) * ring.stride if overwritten > 0 else 0


@kernel
def copy_stack(ring: Ring, slot: int, target: Span[u8]) -> None:
    """A stretch's first frame stands in for any before it."""
    age = step_at(ring, slot).age
    for layer in range(ring.stack):
        source = (slot - min(ring.stack - 1 - layer, age) * ring.stride) % len(ring.steps)
        copy(part(target, layer * ring.pixels, ring.pixels), part(ring.frames, source * ring.pixels, ring.pixels))


@inline
def shaped_reward(returns: ReturnSettings, reward: float, outcome: int) -> float:
    ending = int(outcome == WON) - returns.defeat_weight * int(outcome == LOST)
    return returns.reward_scale * reward + returns.ending_reward * ending


@inline
def follow(ring: Ring, returns: ReturnSettings, slot: int) -> tuple[float, float, int]:
    """The n-step return from a slot, the discount on what follows it, and the slot to bootstrap from."""
    total, discount = 0.0, 1.0
    for taken in range(returns.n_step):
        step = step_at(ring, slot)
        if step.action == NO_ACTION or (taken > 0 and step.explored):
            break
        total += discount * shaped_reward(returns, step.reward, step.outcome)
        if step.outcome == WON or step.outcome == LOST:
            return total, 0.0, slot
        discount *= returns.discount
        slot += ring.stride
    return total, discount, slot


@inline
def any_slot(ring: Ring, rng: Rng) -> int:
    oldest = oldest_usable(ring)
    while True:
        slot = oldest + random_below(rng, ring.written - oldest)
        if step_at(ring, slot).action != NO_ACTION:
            return slot


@inline
def slot_before(ring: Ring, queue: SlotQueue, rng: Rng) -> int:
    if queue.expired == queue.written:
        return any_slot(ring, rng)
    slot = queue.slots[(queue.expired + random_below(rng, queue.written - queue.expired)) % len(queue.slots)]
    room = min(JUST_BEFORE - 1, step_at(ring, slot).age, (slot - oldest_usable(ring)) // ring.stride)
    return slot - random_below(rng, room + 1) * ring.stride


@inline
def expire(ring: Ring, queue: SlotQueue) -> None:
    queue.expired = max(queue.expired, queue.written - len(queue.slots))
    while queue.expired < queue.written and queue.slots[queue.expired % len(queue.slots)] < oldest_usable(ring):
        queue.expired += 1


@entry
def draw_transitions(
    ring: Ring, returns: ReturnSettings, rng: Rng, batch: Transitions, start: int, end: int, deaths: int, rewards: int
) -> None:
    """Fill [start, end) of the batch, with so many from just before a death and a reward. The ring must hold a step."""
    expire(ring, ring.deaths)
    expire(ring, ring.rewards)
    size = ring.stack * ring.pixels
    for index in range(start, end):
        if index - start < deaths + rewards:
            slot = slot_before(ring, ring.deaths if index - start < deaths else ring.rewards, rng)
        else:
            slot = any_slot(ring, rng)
        batch.actions[index] = step_at(ring, slot).action
        batch.returns[index], batch.discounts[index], later = follow(ring, returns, slot)
        copy_stack(ring, slot, part(batch.frames, index * size, size))
        copy_stack(ring, later, part(batch.next_frames, index * size, size))


@entry
def copy_newest(ring: Ring, stacks: Span[u8]) -> None:
    """Each game's present stack: [games, stack, pixels]."""
    size = ring.stack * ring.pixels
    for game in range(ring.stride):
        copy_stack(ring, ring.written - ring.stride + game, part(stacks, game * size, size))
