"""`rollscope train --list-settings`: the settings that the rest of the command would train with."""

import argparse
from collections.abc import Iterable, Mapping
from typing import Any

from ...engine import Game, RollscopeError
from ...engine.settings import changed, describe
from ...learners.registry import LEARNERS
from . import train_seeds

EXAMPLE_GAME = "rapid-roll-hard"  # when the command names none


class ListSettings(argparse.Action):
    """A flag with which the command needs no other argument."""

    def __call__(self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, *_: Any, **__: Any) -> None:
        namespace.list_settings = True
        for action in self.const:
            action.required = False


def parse_changes(texts: Iterable[str]) -> dict[str, str]:
    """The words after --set."""
    changes = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not equals or name in ("game", "preset"):
            raise RollscopeError(f"--set takes a setting as NAME=VALUE, not '{text}'. See train --list-settings.")
        changes[name] = value
    return changes


def list_settings(arguments: argparse.Namespace, game: Game, changes: Mapping[str, str]) -> int:
    from ..experiments.training import curve_settings

    preset = arguments.preset or "default"
    if train_seeds.is_wanted(arguments) and arguments.steps:
        changes = {**{name: str(value) for name, value in curve_settings(arguments.steps).items()}, **changes}
    for learner in [LEARNERS[arguments.learner]] if arguments.learner else LEARNERS.values():
        if arguments.resume and arguments.out and not arguments.preset:
            settings, origin = learner.read(arguments.out).settings, f"the run in {arguments.out}"
        else:
            settings = learner.preset(game, preset)
            origin = f"the {preset if preset in learner.presets else 'default'} preset on {game.name}"
        settings = changed(settings, changes)
        print(f"{learner.name}, in {origin}:")
        for field in describe(settings):
            choices = f" One of {', '.join(field.choices)}." if field.choices else ""
            value = getattr(settings, field.name)
            print(f"  {field.name}={value}: {field.help}{choices}{'' if field.live else ' Locked.'}")
    return 0
