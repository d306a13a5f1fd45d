"""Many games of one level, each stepped and drawn in turn by one model."""

from ..kernels import Const, Span, Struct, entry, f32, f64, i32, i64, inline, part, u8
from ..model import RUNNING, WIN, Model, advance, load, save
from .painting import Projection, paint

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


class BatchBuffers(Struct):
    model: Model
    projection: Projection
    repeat: Const[i32]  # ticks in a step
    reward_limit: Const[f64]  # a tick's reward is clipped to this size
    states: Span[u8]  # [game, the size of the model's memory]
    frames: Span[u8]  # [game, rows, columns]
    results: Span[StepResult]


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
def state_buffer(batch: BatchBuffers, game: int) -> Span[u8]:
    return part(batch.states, game * len(batch.model.memory), len(batch.model.memory))


@inline
def store_game(batch: BatchBuffers, game: int, reward: float) -> None:
    """Make the model's current state that of `game`."""
    model, result = batch.model, batch.results[game]
    result.size = len(save(model, state_buffer(batch, game)))
    result.tick, result.score, result.status = model.state.tick, model.state.score, model.state.status
    result.reward, result.outcome = reward, outcome_of(model)
    pixels = batch.projection.across.pixels * batch.projection.down.pixels
    paint(batch.projection, model, part(batch.frames, game * pixels, pixels))


@entry
def adopt_state(batch: BatchBuffers, game: int) -> None:
    store_game(batch, game, 0.0)


@entry
def step_games(batch: BatchBuffers, actions: Span[u8]) -> None:
    for game in range(len(actions)):
        if actions[game] != REST:
            load(batch.model, part(state_buffer(batch, game), 0, batch.results[game].size))
            store_game(batch, game, hold(batch.model, actions[game], batch.repeat, batch.reward_limit))
