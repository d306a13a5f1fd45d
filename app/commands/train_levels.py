"""`rollscope train dqn --levels … --test-levels … --teacher …`: what a run trains on, and who teaches it."""

import argparse
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...controllers.opponents import remake_opponent
from ...controllers.teachers import make_teacher, remake_teacher
from ...engine import Game, GameSource, RollscopeError, load_game, load_source
from ...engine.files import read_text
from ...engine.loading import game_class
from ...engine.vgdl.files import MAX_FILE_BYTES, game_file
from ...learners.dqn import Teacher
from ...learners.dqn.checkpoint import RunSummary
from ..controller_choices import parse_choice
from ..level_lists import LevelSplit, load_split
from .side_options import add_side_options, given_opponent, given_side

OPTIONS = ("levels", "test_levels", "teacher", "opponent")


def configure(parser: argparse.ArgumentParser) -> None:
    one_or_many = parser.add_mutually_exclusive_group()
    one_or_many.add_argument("--level", metavar="N", help="train on this number or level file alone (default: 0)")
    for group, name, summary in (
        (one_or_many, "--levels", "dqn: train on these and their variations: numbers, 0-2, 3,4, level files or 'all'"),
        (parser, "--test-levels", "dqn: also count wins on these, which are never trained on and choose no weights"),
    ):
        group.add_argument(name, nargs="+", action="extend", metavar="N", help=summary)
    parser.add_argument(
        "--teacher",
        metavar="CONTROLLER",
        help="dqn: it plays where the learner fails: a name or a .py file (which is run), with any settings, "
        "as in planner:iterations=200 (default: none)",
    )
    add_side_options(parser)


def given_levels(arguments: argparse.Namespace) -> tuple[Game, LevelSplit]:
    """The game on its first training level, and the levels that the command names."""
    split = _given_split(arguments)
    first = split.training[0] if split.training else load_game(arguments.game, arguments.level or "0")
    return given_side(arguments, first), split


def _given_split(arguments: argparse.Namespace) -> LevelSplit:
    split = load_split(arguments.game, arguments.levels or (), arguments.test_levels or ())
    return LevelSplit(*(tuple(given_side(arguments, level) for level in some) for some in split))


def new_run(arguments: argparse.Namespace) -> tuple[Game, dict[str, Any]]:
    """The game, and the trainer's options."""
    game, split = given_levels(arguments)
    options = {"levels": split.training, "test_levels": split.test, "teacher": _given_teacher(arguments, game)}
    options["opponent"] = given_opponent(arguments, game, arguments.seed or 0)
    return game, {name: value for name, value in options.items() if value}


def resumed_run(arguments: argparse.Namespace, run: Any) -> tuple[Game, dict[str, Any]]:
    """The same for a stored run. Its levels are read from their files again, so that the trainer notices an edit."""
    whole, player = run.source.split_side()
    if arguments.player not in (None, player or 0):
        raise RollscopeError(f"The run in {arguments.out} is of player {player or 0}, not {arguments.player}.")
    arguments.player = player
    if not isinstance(run, RunSummary) or whole.kind != game_class(arguments.game).kind:
        return given_levels(arguments)[0] if arguments.level else _as_it_is_now(run.source, arguments.game), {}
    given = _given_split(arguments)
    training = _same_levels(arguments, "--levels", given.training, run.levels)
    test = _same_levels(arguments, "--test-levels", given.test, run.test_levels)
    if arguments.level:
        game = given_side(arguments, load_game(arguments.game, arguments.level))
    else:
        game = training[0] if training else _as_it_is_now(run.source, arguments.game)
    teacher = _given_teacher(arguments, game) or _own_teacher(run, game)
    opponent = given_opponent(arguments, game, run.seed) if arguments.opponent else remake_opponent(run, game)
    return game, {"levels": (*training, *test), "teacher": teacher, "opponent": opponent}


def _same_levels(
    arguments: argparse.Namespace, option: str, given: Sequence[Game], own: Sequence[GameSource]
) -> Sequence[Game]:
    if not given:
        return [_as_it_is_now(source, arguments.game) for source in own]
    names_agree = {game.level for game in given} == {source.level for source in own}
    if not names_agree and {game.level_identity for game in given} != {load_source(s).level_identity for s in own}:
        began = f"with {option} {' '.join(source.level for source in own)}" if own else f"without {option}"
        raise RollscopeError(f"The run in {arguments.out} began {began}. For other levels, start a new run.")
    return given


def _as_it_is_now(own: GameSource, location: str) -> Game:
    whole, player = own.split_side()
    if player is not None:
        game = _as_it_is_now(whole, location)
        return game.side(player) if game.is_joint else game
    if own.kind != game_class(location).kind:
        return load_game(location)  # which the trainer refuses
    if own.level.isdecimal():
        return load_game(location, int(own.level))
    for folder in (game_file(location).parent, Path()):
        if (path := folder / Path(own.level).name).is_file():
            return load_game(location, path)
    print(f"The run goes on with its own copy of the level {own.level}. Name the level's file to check it for edits.")
    return load_source(dataclasses.replace(own, rules=read_text(game_file(location), MAX_FILE_BYTES)))


def _given_teacher(arguments: argparse.Namespace, game: Game) -> Teacher | None:
    if arguments.teacher is None:
        return None
    choice = parse_choice(arguments.teacher)
    return make_teacher(choice.name, game, **choice.only_settings())


def _own_teacher(run: RunSummary, game: Game) -> Teacher | None:
    teacher = remake_teacher(run, game)
    if run.teacher and teacher is None:
        raise RollscopeError(
            f"This run's teacher is {run.teacher}, which is not built in, and opening a run never runs code. "
            "Give it again with --teacher, and with the same settings."
        )
    return teacher
