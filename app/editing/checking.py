"""Checking a draft as it is typed."""

import contextlib
import dataclasses
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...engine import GameSource
from ...engine.vgdl import VgdlError, VgdlGame, read_vgdl
from ...engine.vgdl.description import Description
from ..first_tick import instant_ending
from .palette import SpritePalette


class Finding(NamedTuple):
    in_level: bool  # or else in the rules
    line: int
    is_error: bool
    message: str


@dataclass(frozen=True)
class Checked:
    source: GameSource
    findings: tuple[Finding, ...]  # errors first
    description: Description | None  # as far as the rules could be read
    game: VgdlGame | None  # if there is no error
    palette: SpritePalette | None  # if the rules have no error, whatever the level has


def check(source: GameSource, path: Path | None = None, level_path: Path | None = None, images: bytes = b"") -> Checked:
    try:
        game = VgdlGame(source, path, level_path, images)
        problems, description, palette = game.warnings, game.description, SpritePalette(game)
    except VgdlError as error:
        game, problems, description = None, error.problems, read_vgdl(source.rules).description
        palette = description and _sample_palette(source, path, images, description)
    rules_file = str(path or source.name)
    findings = [Finding(p.file != rules_file, p.line, p.severity == "error", p.message) for p in problems]
    if game and (ending := instant_ending(game)):
        findings.insert(0, Finding(False, ending.line, False, ending.message))
    findings.sort(key=lambda finding: not finding.is_error)
    return Checked(source, tuple(findings), description, game, palette)


def _sample_palette(
    source: GameSource, path: Path | None, images: bytes, description: Description
) -> SpritePalette | None:
    """A palette for a level that cannot be played yet, from one that has each character once."""
    types = description.types
    usable = (
        letter
        for letter, rule in description.mapping.items()
        if all(name in types and types[name].sprite_class for name in rule.types)
    )
    with contextlib.suppress(VgdlError):
        return SpritePalette(VgdlGame(dataclasses.replace(source, layout="".join(usable)), path, images=images))
    return None
