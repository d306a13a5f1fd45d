"""Many games, each stepped and drawn in turn by its level's model."""

import math

from ..kernels import Const, Span, Struct, copy, entry, f32, f64, i32, i64, inline, kernel, part, u8
from ..model import RUNNING, WIN, Model, advance, load, save
from .painting import Painter, Projection, paint_plain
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
    exact_reward: f64  # the step's ticks together
    reward: f32  # the same, as a replay memory keeps it
    status: u8
    outcome: u8


class BatchSlot(Struct):
    model: Model
    painter: Painter
    state: Span[u8]  # with room for the model's memory


class BatchBuffers(Struct):
    repeat: Const[i32]  # ticks in a step
    reward_limit: Const[f64]  # a tick's reward is clipped to this size
    slots: Span[BatchSlot]
    frames: Span[u8]  # [game, the bytes of a frame]
    results: Span[StepResult]


class LoneGame(Struct):
    """One game, whose state stays in its model."""

    model: Model
    painter: Painter
    frame: Span[u8]


class CameraPainter(Painter):
    projection: Projection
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


@entry
def paint_from_camera(painter: CameraPainter, model: Model, frame: Span[u8]) -> None:
    paint(painter.projection, model, painter.canvas, painter.counts, frame)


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
    result.exact_reward, result.reward, result.outcome = reward, reward, outcome_of(model)
    slot.painter.paint(slot.painter, model, part(batch.frames, game * pixels, pixels))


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


@entry
def trace_game(
    batch: BatchBuffers, game: int, actions: Span[u8], frames: Span[u8], results: Span[StepResult], states: Span[u8]
) -> int:
    """Step one game, and list what follows each step. Returns how many steps there was room for, before it ended."""
    slot, pixels, used = batch.slots[game], len(batch.frames) // len(batch.slots), 0
    model = slot.model
    load(model, part(slot.state, 0, batch.results[game].size))
    for step in range(len(actions)):
        if model.state.status != RUNNING or used + len(model.memory) > len(states):
            return step
        store_game(batch, game, hold(model, actions[step], batch.repeat, batch.reward_limit))
        results[step] = batch.results[game]
        copy(part(frames, step * pixels, pixels), part(batch.frames, game * pixels, pixels))
        used += len(save(model, part(states, used, len(model.memory))))
    return len(actions)


@entry
def step_lone_game(game: LoneGame, action: int, ticks: int) -> tuple[int, float, int, int, int, int]:
    """Hold an action and paint. Returns the state's size, the reward, the score, tick and status, and the outcome."""
    model = game.model
    reward = hold(model, action, ticks, math.inf)
    game.painter.paint(game.painter, model, game.frame)
    return model.state.size, reward, model.state.score, model.state.tick, model.state.status, outcome_of(model)
