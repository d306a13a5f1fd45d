"""A VGDL game on one level."""

import functools
import numbers
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from ..actions import ACTIONS
from ..capabilities import LEVEL_TEXT
from ..compiled import CompiledGame
from ..errors import RollscopeError
from ..files import read_text
from ..game import Game, GameSource, unpickle_game
from ..kernels import array_of
from ..loading import VGDL_FILES
from ..state import State, as_seed
from ..symmetries import Symmetries
from .analysis import Analysis, analyse, avatar_types, is_deterministic
from .bumps import running_every_rule
from .description import Description, TerminationRule
from .files import MAX_FILE_BYTES, game_file, level_file, level_numbers
from .layout import MemoryLayout, Viewpoint
from .level import VgdlLevel, check_mapping, level_rows, read_level
from .parser import parse_game
from .problems import ProblemLog, VgdlError, VgdlProblem
from .rules import queries
from .rules.codes import CLASSLESS, LAST_TICK, MAX_WORK, Control, Effect, Termination
from .rules.endings import OVERLOADED, TERMINATION_BITS
from .rules.rows import MAX_FIXTURE_TYPES
from .rules.state import INVENTORY_SIZE
from .rules.world import World
from .tables import Tables
from .two_players import TwoPlayerState
from .variation import TypeFacts, Varier
from .viewpoints import actions_of, types_seen
from .wording import ending_in_words, goal_of

MAX_RELATIVES = 64


class ParseResult(NamedTuple):
    """The result of reading a game's text and a level's. A part is None if an error prevented it."""

    problems: list[VgdlProblem]
    description: Description | None
    level: VgdlLevel | None
    analysis: Analysis | None


class Firing(NamedTuple):
    """A line of the InteractionSet that was applied in a tick."""

    line: int
    text: str
    times: int


def read_vgdl(rules: str, layout: str | None = None, game_file: str = "game", level_file: str = "level") -> ParseResult:
    """Check a game, and a level if one is given, without raising. The file names are only for the problems."""
    reading = _read(rules, layout, ProblemLog(game_file), ProblemLog(level_file), wide_tabs=False)
    if "\t" in rules and any(_faults(reading)):  # a misplaced type may show only as one with the wrong class
        other = _read(rules, layout, ProblemLog(game_file), ProblemLog(level_file), wide_tabs=True)
        return min(reading, other, key=_faults)
    return reading


def _faults(reading: ParseResult) -> tuple[bool, bool]:
    is_refused = any(problem.severity == "error" for problem in reading.problems)
    return is_refused, bool(reading.analysis and reading.analysis.classless)


def _read(rules: str, layout: str | None, report: ProblemLog, level_report: ProblemLog, wide_tabs: bool) -> ParseResult:
    description, level, analysis = parse_game(rules, report, wide_tabs), None, None
    if description and layout is None:
        check_mapping(description, set(), report)
    elif description and layout is not None:
        level = read_level(layout, description, level_report, report)
    if description and level and not report.failed:
        analysis = analyse(description, level, report, level_report)
    return ParseResult(report.problems + level_report.problems, description, level, analysis)


def check_rules(path: Path) -> list[VgdlProblem]:
    """The problems of a game file that show without a level."""
    return read_vgdl(read_text(path, MAX_FILE_BYTES), game_file=str(path)).problems


class VgdlGame(CompiledGame):
    """Making one compiles nothing. The paths name the files in problems, and say where images may lie."""

    kind = "vgdl"
    capabilities = CompiledGame.capabilities | {LEVEL_TEXT}
    max_ticks = LAST_TICK + 1
    on_grid = True

    def __init__(
        self,
        source: GameSource,
        path: Path | None = None,
        level_path: Path | None = None,
        images: bytes = b"",
        system_maths: bool = False,
    ) -> None:
        super().__init__(source)
        self.path, self.level_path = path, level_path
        self.images, self.system_maths = images, system_maths
        self._relatives: dict[tuple[Any, ...], VgdlGame] = {}  # shared by all that `with_level` makes from it
        names = str(path or source.name), str(level_path or f"{source.name}, level {source.level}")
        problems, description, level, analysis = read_vgdl(source.rules, source.layout, *names)
        if not (description and level and analysis):
            raise VgdlError(problems)
        self.description, self.warnings, self.identity = description, tuple(problems), description.identity()
        self.turn_based = str(description.values["key_handler"]).lower() == "pulse"
        self.players = description.players
        self._action_sets = [actions_of(description, analysis, player) for player in range(self.players)]
        self.actions, self.types = self._action_sets[0], types_seen(description, analysis, level, None)
        if self.players > 1:
            self._state_class = TwoPlayerState
            self.is_cooperative = all(rule.treats_players_alike for rule in description.terminations)
            self.is_won_on_points = any(rule.values["count_score"] for rule in description.terminations)
        self._analysis, self._tables = analysis, Tables(description, level.block, analysis)
        self.is_deterministic = is_deterministic(description, analysis)
        steers = (self._tables.kinds["control"] >= Control.BIRD).any()
        self.uses_trigonometry = bool(steers) or Effect.BOUNCE_DIRECTION in self._tables.spans["rules"]["effect"]
        endings = self._tables.spans["endings"]
        stoppers = endings[endings["kind"] == Termination.STOP_COUNTER]
        self.has_old_variant = self.uses_trigonometry or bool(stoppers["min"].any())
        self._lay_out(level)

    def _lay_out(self, level: VgdlLevel) -> None:
        self.level_identity = level.identity(self.identity)
        self.width, self.height, self.block = level.width, level.height, level.block
        self._layout = MemoryLayout(self.description, level, self._analysis, self._tables)
        self._level = level
        self._varier: Varier | None = None
        self._sides: dict[int, VgdlGame] = {}
        self._whole: VgdlGame | None = None  # of a side

    def side(self, player: int) -> "VgdlGame":
        if type(player) is int and player in self._sides:
            return self._sides[player]
        self.require_player(player)
        if self.players == 1:
            return self
        return self._sides.setdefault(int(player), self.whole()._new_side(int(player)))

    def whole(self) -> "VgdlGame":
        return self._whole or self

    def _new_side(self, player: int) -> "VgdlGame":
        """It shares the tables and the layout. Its identities are its own, since it plays unlike the other side."""
        side = self._sibling(self.source.of_side(player))
        side._whole, side.player, side.actions = self, player, self._action_sets[player]
        side.types = types_seen(self.description, self._analysis, self._level, player)
        side.identity, side.level_identity = f"{self.identity}-{player}", f"{self.level_identity}-{player}"
        return side

    def with_level(self, text: str, name: str = "custom") -> Game:
        if self._whole:
            return self._whole.with_level(text, name).side(self.player or 0).against(self.opponent)
        if not isinstance(text, str):
            raise RollscopeError(f"A level is given as text, not as {type(text).__name__}.")
        source, log = replace(self.source, level=str(name), layout=text.removeprefix("\ufeff")), ProblemLog("level")
        level = read_level(source.layout, self.description, log, log)
        key = level and not log.problems and self._tables_key(level)
        if level is None or not key or key not in self._relatives:
            game = VgdlGame(source, self.path, None, self.images, self.system_maths)
            game._relatives = self._relatives
            if key and len(self._relatives) < MAX_RELATIVES:
                self._relatives[key] = game
            return game
        game = self._relatives[key]._sibling(source)
        game._lay_out(level)
        return game

    def _tables_key(self, level: VgdlLevel) -> tuple[Any, ...] | None:
        """Levels with one key have the same analysis and tables, and working those out is most of loading a level."""
        avatars = avatar_types(self.description, level)
        is_exact = len(level.census) <= MAX_FIXTURE_TYPES  # or else the counts decide which types are fixtures
        return (frozenset(level.census), level.block, avatars) if is_exact else None

    @functools.cached_property
    def symmetries(self) -> Symmetries:
        return TypeFacts(self.description, self._analysis).symmetries if self.players == 1 else Symmetries()

    def varied(self, seed: int, strength: float | None = None) -> Game:
        if self.players > 1:
            raise RollscopeError(
                f"{self.name} is a two-player game. Its levels cannot be varied, since that would favour one side."
            )
        if strength is not None and not (isinstance(strength, numbers.Real) and 0 <= strength <= 1):
            raise RollscopeError(f"The strength of a variation is from 0 to 1, not {strength!r}.")
        if self._varier is None:
            rows = level_rows(self.source.layout, ProblemLog("level")) or []
            self._varier = Varier(self.description, self._analysis, rows, self)
        return self._varier.vary(lambda text: self.with_level(text, f"variation {seed}"), as_seed(seed), strength)

    @classmethod
    def levels(cls, name: Any) -> Sequence[int]:
        return level_numbers(game_file(name))

    @classmethod
    def load(cls, name: Any, level: Any) -> Game:
        path = game_file(name)
        rules = read_text(path, MAX_FILE_BYTES)
        try:
            level_path, label = level_file(path, level)
            layout = read_text(level_path, MAX_FILE_BYTES)
        except RollscopeError:
            problems = check_rules(path)
            if any(problem.severity == "error" for problem in problems):
                raise VgdlError(problems) from None
            raise
        return cls(GameSource(cls.kind, path.stem, label, rules, layout, name in VGDL_FILES), path, level_path)

    @classmethod
    def from_source(cls, source: GameSource, **options: Any) -> Game:
        return cls(source, **options)

    @functools.cached_property
    def goal(self) -> str:
        return goal_of(self.name, self.source.rules, self.description)

    @property
    def controls(self) -> Mapping[str, str]:
        """All six, since an avatar may turn into one with more actions."""
        return {action: action for action in ACTIONS}

    def start(self, seed: int = 0) -> State:
        workspace, first = self.workspace(), self._layout.first_state()
        world = cast(World, workspace.model)
        workspace.memory[: len(first)] = first
        if self.system_maths:
            world.state.system_maths = True
        queries.begin.native(workspace.address, as_seed(seed))
        return self.current_state(world)

    def new_model(self) -> World:
        player = self.player or 0
        codes = [np.array([self.codes[action] for action in actions], np.uint8) for actions in self._action_sets]
        world = self._layout.build(Viewpoint(player, codes[player], codes[player - 1], self.types), self.level_key)
        queries.begin(world, 0)
        return world

    def describe_ending(self, ending: int) -> str:
        if ending == OVERLOADED:
            return f"The game was stopped: so many sprites overlap that a tick passed the limit of {MAX_WORK:,} steps."
        if ending <= CLASSLESS:
            kind = self.description.types[self.types[CLASSLESS - ending].name]
            return (
                f"The game was stopped: a sprite of type {kind.name} was due, but it has no class (line {kind.line})."
            )
        fatal_rule, termination = divmod(ending, 1 << TERMINATION_BITS)
        if not termination:
            return f"The limit of {LAST_TICK:,} ticks was reached."
        cause = self._tables.rules[fatal_rule - 1] if fatal_rule else None
        rule = self.description.terminations[termination - 1]
        return ending_in_words(self.description, rule, cause, self._analysis, self._level.census.keys())

    def ending_rule(self, state: State) -> TerminationRule | None:
        """The line of the TerminationSet that ended the game, if one did."""
        ending = int(self._load(state).state.ending)
        termination = ending % (1 << TERMINATION_BITS) if ending > 0 and state.status != "running" else 0
        return self.description.terminations[termination - 1] if termination else None

    def rules_fired(self, before: State, action: str | Sequence[str]) -> list[Firing]:
        """The interaction lines that are applied when `action` is played from `before`, in file order."""
        world = self._load(before)
        world.state.asleep = 0  # the rules of a sleeping type are not run
        fired = array_of(world.fired)
        fired[:] = 0
        with running_every_rule(world):
            self.current_state(world).step(action)
        by_line: dict[int, Firing] = {}
        for rule, times in zip(self._tables.rules, fired.tolist(), strict=True):
            if times:
                earlier = by_line[rule.line].times if rule.line in by_line else 0
                by_line[rule.line] = Firing(rule.line, rule.text, earlier + times)
        return sorted(by_line.values())

    def inspect(self, state: State, sprite_id: int) -> dict[str, Any]:
        """The state of the sprite with this id, by label. It is empty if there is no such sprite."""
        world = self._load(state)
        slot = queries.find_slot(world, sprite_id)
        return self._describe(world, slot) if slot else {}

    def inspect_player(self, state: State) -> dict[str, Any]:
        """Likewise for the player's avatar, even if it is dead."""
        world = self._load(state)
        return self._describe(world, world.state.avatar)

    def _describe(self, world: World, slot: int) -> dict[str, Any]:
        sprite = array_of(world.sprites)[slot]
        kind = self.description.types[self.types[sprite["type"]].name]
        amounts = array_of(world.inventories)[sprite["inventory"] * INVENTORY_SIZE :][
            : len(self._analysis.resources) * bool(sprite["inventory"])
        ]
        return {
            "type": kind.name,
            "class": kind.sprite_class.name if kind.sprite_class else "",
            "line": kind.line,
            "position": (int(sprite["x"]), int(sprite["y"])),
            "size": (int(sprite["width"]), int(sprite["height"])),
            "orientation": (float(sprite["dx"]) + 0.0, float(sprite["dy"]) + 0.0),
            "speed": float(sprite["speed"]),
            "cooldown": max(1, kind.values["cooldown"]),
            "ticks until it can move": 0
            if sprite["fixed"]
            else max(0, kind.values["cooldown"] - int(sprite["wait"]) - 1),
            "health": int(sprite["health"]),
            "time to live": int(sprite["time_to_live"]),
            "resources": {
                name: int(amount) for name, amount in zip(self._analysis.resources, amounts, strict=False) if amount
            },
        }

    def random_state(self, state: State) -> int:
        """The 48 bits of GVGAI's generator, for comparing with the reference."""
        return self._load(state).state.rng

    def _load(self, state: State) -> World:
        return cast(World, state.load_into(self.thread_model()))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.opponent:
            return VgdlGame.against, (self.against(None), self.opponent)
        if self._whole:
            return VgdlGame.side, (self._whole, self.player)
        return unpickle_game, (type(self), self.source, self.path, self.level_path, self.images, self.system_maths)
