"""The first line, the sections, and the ways in which a game ends."""

from dataclasses import dataclass
from functools import cached_property

from ..parameters import REQUIRED, Form, Parameter
from ..rules.codes import MAX_PLAYERS, Termination

SECTIONS = ("SpriteSet", "LevelMapping", "InteractionSet", "TerminationSet")
MAX_COUNTERS = 64

GAME_PARAMETERS = (
    Parameter(
        "square_size",
        Form.INTEGER,
        None,
        "Pixels in a block. Otherwise 800 over the level's longer side.",
        low=1,
        high=1000,
    ),
    Parameter("key_handler", Form.TEXT, None, "`Pulse` marks a puzzle, which waits for a person's key."),
    Parameter("obs", Form.TYPES, (), "The exact types that block path finding."),
    Parameter("no_players", Form.INTEGER, 1, "The number of players: 1 or 2.", low=1, high=MAX_PLAYERS),
    Parameter(
        "no_counters", Form.INTEGER, 0, "How many counters the game has.", low=0, high=MAX_COUNTERS, needs_two=True
    ),
)

TERMINATION_PARAMETERS = (
    Parameter("win", Form.BOOLEAN, False, "Whether it is a win.", per_player=True, left_out=False),
    Parameter("limit", Form.INTEGER, 0, "The count or tick."),
    Parameter(
        "count_score",
        Form.BOOLEAN,
        False,
        "The score decides, whatever `win` says. One player wins if it is not 0; of two, "
        "[the higher wins](two-players.md#endings).",
    ),
)


@dataclass(frozen=True)
class TerminationSpec:
    name: str
    code: Termination
    help: str
    own: tuple[Parameter, ...] = ()

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {parameter.name: parameter for parameter in TERMINATION_PARAMETERS + self.own}


_ONE = (Parameter("stype", Form.TYPE, REQUIRED, "The family that is counted."),)
_SEVERAL = (
    *(Parameter(f"stype{number}", Form.TYPE, None, "A family that is counted.") for number in (1, 2, 3)),
    Parameter("min", Form.BOOLEAN, False, "At least `limit`, instead of exactly."),
)
_SUB_TYPES = (
    Parameter("stype1", Form.TYPE, REQUIRED, "The family that is counted."),
    Parameter("subTypesNum", Form.INTEGER, -1, "How many of its types must have sprites."),
)
_BY_COUNTERS = (
    Parameter("use_counter", Form.BOOLEAN, False, "The counters decide who wins.", needs_two=True),
    Parameter("compare", Form.BOOLEAN, False, "Player 1 wins if they are all equal, or else player 0.", needs_two=True),
    Parameter(
        "limits",
        Form.INTEGERS,
        (),
        "Without `compare`, player 0 wins if the second of two counters equals the second entry, and player 1 loses.",
        needs_two=True,
    ),
)

_TERMINATIONS = (
    TerminationSpec("SpriteCounter", Termination.SPRITE_COUNTER, "The count is at most `limit`.", _ONE),
    TerminationSpec("SpriteCounterMore", Termination.SPRITE_COUNTER_MORE, "The count is at least `limit`.", _ONE),
    TerminationSpec(
        "MultiSpriteCounter", Termination.MULTI_SPRITE_COUNTER, "The counts add up to exactly `limit`.", _SEVERAL
    ),
    TerminationSpec(
        "MultiSpriteCounterSubTypes",
        Termination.MULTI_SPRITE_COUNTER_SUB_TYPES,
        "The count is exactly `limit`, spread over `subTypesNum` types.",
        _SUB_TYPES,
    ),
    TerminationSpec("Timeout", Termination.TIMEOUT, "The tick's number, from 0, is at least `limit`.", _BY_COUNTERS),
    TerminationSpec(
        "StopCounter",
        Termination.STOP_COUNTER,
        "Never ends the game. While its counts add up to exactly `limit`, no counter can.",
        (*_SEVERAL[:-1], Parameter("min", Form.BOOLEAN, False, "More than `limit`, instead of exactly.")),
    ),
)

TERMINATIONS = {termination.name: termination for termination in _TERMINATIONS}
