"""What the words of a line of VGDL are, and which could come next. All of it is read from the parser's tables."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.vgdl.description import EDGE, TIME, Description
from ...engine.vgdl.language import (
    ALL_EFFECTS,
    CLASSES,
    EFFECTS,
    GAME_PARAMETERS,
    PYVGDL_CLASSES,
    SECTIONS,
    SPRITE_PARAMETERS,
    TERMINATIONS,
    TIMER_PARAMETERS,
)
from ...engine.vgdl.parameters import REQUIRED, Form, Parameter
from ...engine.vgdl.syntax import without_comment

TOP = ""  # the section of the lines before the first header

_KEYWORDS: dict[str, Mapping[str, Any]] = {
    "SpriteSet": CLASSES,
    "InteractionSet": EFFECTS,
    "TerminationSet": TERMINATIONS,
}
_UNDERSTOOD: dict[str, Mapping[str, Any]] = _KEYWORDS | {  # py-vgdl's words too, which are not offered
    "SpriteSet": CLASSES | {word: CLASSES[meaning.split()[0]] for word, meaning in PYVGDL_CLASSES.items()},
    "InteractionSet": ALL_EFFECTS,
}
_TYPE_FORMS = (Form.TYPE, Form.TYPES, Form.RESOURCE, Form.RESOURCES)
_TYPE_PARAMETERS = {
    parameter.name
    for table in _KEYWORDS.values()
    for keyword in table.values()
    for parameter in keyword.parameters.values()
    if parameter.form in _TYPE_FORMS
}
_PICTURE = re.compile(r"\b(?:img|orientedImg)=\S*$")
_PSEUDO_TYPES = {EDGE: "The edge of the screen.", TIME: "Makes a timed rule."}


class Role(Enum):
    COMMENT = auto()
    SECTION = auto()
    KEYWORD = auto()  # a class, an effect or a termination
    TYPE = auto()
    PARAMETER = auto()
    VALUE = auto()
    SIGN = auto()


class Token(NamedTuple):
    start: int
    end: int
    role: Role


class Suggestion(NamedTuple):
    text: str
    help: str = ""
    picture: Path | None = None

    def starts_with(self, stem: str) -> bool:
        return self.text.lower().startswith(stem.lower())


def section_after(line: str, section: str) -> str:
    """The section that the next line is in, given that of this one."""
    words = line.partition("#")[0].split()
    return words[0] if len(words) == 1 and words[0] in SECTIONS else section


def tokens(line: str, section: str) -> Iterator[Token]:
    """The parts of a line that get a colour. A misspelt keyword gets none."""
    code = without_comment(line)
    is_after_arrow = False
    for index, match in enumerate(re.finditer(r">|[^ \t>]+", code)):
        word, (start, end) = match[0], match.span()
        name, equals, _ = word.partition("=")
        if index == 0 and word in ("BasicGame", *SECTIONS):
            yield Token(start, end, Role.SECTION)
        elif index == 0 and section == "LevelMapping":
            yield Token(start, end, Role.VALUE)
        elif word == ">":
            is_after_arrow = True
            yield Token(start, end, Role.SIGN)
        elif equals:
            middle = start + len(name) + 1
            yield Token(start, middle, Role.PARAMETER)
            yield Token(middle, end, Role.TYPE if name in _TYPE_PARAMETERS else Role.VALUE)
        elif _names_types(section, is_after_arrow):
            yield Token(start, end, Role.KEYWORD if word.upper() in _PSEUDO_TYPES else Role.TYPE)
        elif word in _UNDERSTOOD.get(section, ()):
            yield Token(start, end, Role.KEYWORD)
    if code != line:
        yield Token(len(code), len(line), Role.COMMENT)


def suggest(
    before: str, after: str, section: str, game: Description | None, pictures: Callable[[], Mapping[str, Path]] = dict
) -> tuple[str, list[Suggestion]]:
    """For a cursor between two parts of a line: the start of a word that it follows, and the words that may be meant.

    Those that begin so come first, then those that contain it, in any letter case. `pictures` gives files by name.
    """
    stem = re.split(r"[ \t=,>]", before)[-1]
    offered = [] if "#" in before else list(_candidates(before, after, section, game))
    if "#" not in before and section == "SpriteSet" and _PICTURE.search(before):
        offered = [Suggestion(name, picture=path) for name, path in pictures().items()]
    matching = [suggestion for suggestion in offered if stem.lower() in suggestion.text.lower()]
    return stem, sorted(matching, key=lambda suggestion: not suggestion.starts_with(stem))


def explain(before: str, after: str, section: str, game: Description | None) -> str:
    """The help for the word in which a line is cut in two, if it has any."""
    rest = re.split(r"[ \t,#>]|(?<==)", after, maxsplit=1)[0]
    stem, suggestions = suggest(before, after[len(rest) :], section, game)
    return next((found.help for found in suggestions if found.text == stem + rest), "")


def _names_types(section: str, is_after_arrow: bool) -> bool:
    return section == "LevelMapping" if is_after_arrow else section in ("SpriteSet", "InteractionSet")


def _candidates(before: str, after: str, section: str, game: Description | None) -> Iterator[Suggestion]:
    *earlier, current = re.split(r"[ \t]+", before.replace(">", " > ").lstrip())
    words = earlier + without_comment(after).replace(">", " > ").split()
    is_after_arrow = ">" in earlier[1:]
    keyword = _keyword(words, section, game)
    parameters = _parameters(words, section, keyword)
    name, equals, _ = current.partition("=")
    if equals:
        yield from _values(parameters[name], game) if name in parameters else ()
    elif not earlier and not words and section in (TOP, "SpriteSet", "LevelMapping"):
        yield from map(Suggestion, ("BasicGame", *SECTIONS) if section == TOP else SECTIONS)
    elif _names_types(section, is_after_arrow):
        yield from _types(game) if section != "SpriteSet" else ()
        if section == "InteractionSet":
            yield from (Suggestion(*item) for item in _PSEUDO_TYPES.items())
    elif section != "LevelMapping":
        table = _KEYWORDS.get(section, {})
        if not any(word in _UNDERSTOOD.get(section, ()) for word in words):
            yield from (Suggestion(name, table[name].help) for name in sorted(table))
        given = {word.partition("=")[0] for word in words}
        if earlier:
            yield from (_offer(parameter) for name, parameter in parameters.items() if name not in given)
    if not earlier and not words and not equals and section in ("InteractionSet", "TerminationSet"):
        yield from map(Suggestion, SECTIONS)


def _keyword(words: list[str], section: str, game: Description | None) -> Any:
    """The line's class, effect or termination. A nested type has the class of its ancestor."""
    if section == "SpriteSet" and game and words and (kind := game.types.get(words[0])) and kind.ancestors:
        inherited = game.types.get(kind.ancestors[-1])
        if inherited and inherited.sprite_class:
            return kind.sprite_class
    table = _UNDERSTOOD.get(section, {})
    return next((table[word] for word in reversed(words) if word in table), None)


def _parameters(words: list[str], section: str, keyword: Any) -> dict[str, Parameter]:
    """Those that are particular to the keyword come first."""
    found: list[Parameter] = [*keyword.own, *keyword.parameters.values()] if keyword else []
    if section == TOP:
        found += GAME_PARAMETERS
    elif section == "SpriteSet":
        found += SPRITE_PARAMETERS
    elif keyword and TIME in map(str.upper, words):
        found += TIMER_PARAMETERS
    return {parameter.name: parameter for parameter in found}


def _offer(parameter: Parameter) -> Suggestion:
    default = parameter.default
    note = " Required." if default is REQUIRED else "" if default in (None, ()) else f" Default: {default}."
    return Suggestion(f"{parameter.name}=", parameter.help + note)


def _values(parameter: Parameter, game: Description | None) -> Iterable[Suggestion]:
    if parameter.form in _TYPE_FORMS:
        return _types(game)
    if parameter.form is Form.EFFECT:
        return (Suggestion(name, effect.help) for name, effect in sorted(EFFECTS.items()))
    return map(Suggestion, ("Pulse",) if parameter.name == "key_handler" else parameter.choices)


def _types(game: Description | None) -> Iterator[Suggestion]:
    for name, kind in sorted(game.types.items() if game else ()):
        facts = [kind.sprite_class.name] if kind.sprite_class else []
        facts += [f"includes {', '.join(kind.descendants)}"] if kind.descendants else []
        yield Suggestion(name, "; ".join(facts))
