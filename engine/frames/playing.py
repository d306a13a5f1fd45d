"""Many games, each stepped and drawn in turn by its level's model."""

from ..kernels import Const, Span, Struct, entry, f32, f64, i32, i64, inline, kernel, part, u8
from ..model import RUNNING, WIN, Model, advance, load, save
from .painting import Projection, paint_plain
from .pooling import paint_pooled

REST = 255  # in place of an action code: leave this game as it is

# A step's outcome. CUT is truncation by the limit on ticks: the game could have gone on, so a learner bootstraps.
GOING_ON, WON, LOST, CUT = range(4)
TICK_LIMIT = 0  # the `ending` of such a game. A VGDL Timeout is one of the game's own rules, and has another.


class StepResult(Struct):
    """One game of a batch, after its latest step."""

    size: i32  # of its state
    tick: i32
    score: i64
    reward: f32  # the step's ticks together
    status: u8
    outcome: u8


class BatchSlot(Struct):
    model: Model
    projection: Projection
    state: Span[u8]  # with room for the model's memory


class BatchBuffers(Struct):
    repeat: Const[i32]  # ticks in a step
    reward_limit: Const[f64]  # a tick's reward is clipped to this size
    slots: Span[BatchSlot]
    frames: Span[u8]  # [game, rows, columns]
    results: Span[StepResult]
    canvas: Span[u8]  # scratch for `paint_pooled`
    counts: Span[i32]


@kernel
def paint(
    projection: Projection, model: Model, canvas: Span[u8], counts: Span[i32], frame: Span[u8]
) -> tuple[int, int]:
    """Draw the model's current state, and return the view's origin."""
    if projection.pooled:
        return paint_pooled(projection, model, canvas, counts, frame)
    return paint_plain(projection, model, frame)


@entry
def paint_frame(
    projection: Projection, model: Model, canvas: Span[u8], counts: Span[i32], frame: Span[u8]
) -> tuple[int, int]:
    return paint(projection, model, canvas, counts, frame)


@inline
def outcome_of(model: Model) -> int:
    state = model.state
    if state.status == RUNNING:
        return GOING_ON
    if state.ending == TICK_LIMIT:
        return CUT
    return WON if state.status == WIN else LOST


@inline
def hold(model: Model, action: int, ticks: int, reward_limit: float) -> float:
    """Play one action for some ticks, or until the game ends, and return the sum of the clipped rewards."""
    reward = 0.0
    for _ in range(ticks):
        if model.state.status == RUNNING:
            advance(model, action)
            reward += min(max(model.state.reward, -reward_limit), reward_limit)
    return reward


@inline
def store_game(batch: BatchBuffers, game: int, reward: float) -> None:
    """Make its model's current state that of `game`."""
    slot, result = batch.slots[game], batch.results[game]
    model, pixels = slot.model, len(batch.frames) // len(batch.slots)
    result.size = len(save(model, slot.state))
    result.tick, result.score, result.status = model.state.tick, model.state.score, model.state.status
    result.reward, result.outcome = reward, outcome_of(model)
    paint(slot.projection, model, batch.canvas, batch.counts, part(batch.frames, game * pixels, pixels))


@entry
def adopt_state(batch: BatchBuffers, game: int, actions: Span[u8]) -> None:
    for step in range(len(actions)):
        if actions[step] != REST:
            hold(batch.slots[game].model, actions[step], batch.repeat, 0.0)
    store_game(batch, game, 0.0)


@entry
def step_games(batch: BatchBuffers, actions: Span[u8]) -> None:
    for game in range(len(actions)):
        if actions[game] != REST:
            slot = batch.slots[game]
            load(slot.model, part(slot.state, 0, batch.results[game].size))
            store_game(batch, game, hold(slot.model, actions[game], batch.repeat, batch.reward_limit))
