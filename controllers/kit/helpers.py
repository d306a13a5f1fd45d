"""What compiled code may ask about the state that is being simulated, and two helpers for weights."""

from ...engine import model, observation
from ...engine.kernels import Span, f64, i32, inline, part
from ...engine.model import AVATAR, IMMOVABLE, NO_HIDDEN, NO_PERMANENT, Collision, Head, Nearest, Seen
from ...learners.bias import Simulation

_USUAL_CATEGORIES = ~(1 << AVATAR | 1 << IMMOVABLE)


@inline
def current(simulation: Simulation) -> Head:
    """Its `score`, `tick`, `avatar_x` and so on. They change as the simulation goes on, and are only to be read."""
    return simulation.model.state


@inline
def outcome(simulation: Simulation) -> int:
    """1 for a win, −1 for a loss and 0 while the game runs."""
    return model.outcome(simulation.model)


@inline
def points(simulation: Simulation) -> int:
    """The score. With `OtherPlayerSettings`, the other player's is added or subtracted as they say."""
    return simulation.model.state.score + model.other_points(simulation.model)


@inline
def nearest(simulation: Simulation, immovable: bool = False) -> Span[Nearest]:
    """For each type, whether one is `present`, and the `dx` and `dy` in pixels from the avatar to the nearest.

    Walls and floors are many, and so slow to search. Immovable types count as absent unless they are asked for.
    """
    return model.survey(simulation.model, _USUAL_CATEGORIES | immovable << IMMOVABLE)


@inline
def sprites(simulation: Simulation, permanent: bool = False) -> Span[Seen]:
    """Those that are not hidden. Sprites that never change, as most walls, are left out unless they are asked for."""
    return model.look(simulation.model, NO_HIDDEN if permanent else NO_HIDDEN | NO_PERMANENT)


@inline
def collisions(simulation: Simulation) -> Span[Collision]:
    """Those of the last tick, of the avatar and of what it made."""
    return model.events(simulation.model)


@inline
def resources(simulation: Simulation) -> Span[i32]:
    """How much of each type the avatar holds."""
    return model.take_stock(simulation.model)


@inline
def fingerprint(simulation: Simulation) -> int:
    """As `State.fingerprint`."""
    return observation.fingerprint(simulation.model)


@inline
def row(table: Span[f64], number: int, length: int) -> Span[f64]:
    """One row of an array [rows, length], sharing its memory."""
    return part(table, number * length, length)


@inline
def dot(first: Span[f64], second: Span[f64]) -> float:
    if len(first) != len(second):
        raise ValueError("dot needs two spans of the same length")
    total = 0.0
    for index in range(len(first)):
        total += first[index] * second[index]
    return total
