"""Reading files that were written for py-vgdl. They play by GVGAI's rules."""

import re

from .description import TypeRule
from .language import CLASSES, PYVGDL_CLASSES, PYVGDL_EFFECTS, PYVGDL_PARAMETERS, PYVGDL_VALUES
from .problems import ProblemLog, quoted
from .sections import Sections
from .sprite_set import MAX_TYPES
from .syntax import Line, first_word, split_lines, without_comment

IN_PYTHON = (
    "This is a Python program, and Rollscope does not run it. If it holds a py-vgdl game, copy its two strings into "
    "a game file and a level file, such as game.txt and game_lvl0.txt. Leave out the quotes and any empty first line."
)

_GAME_STRING = re.compile(r"""["'](?:\\n?)?\s*BasicGame\b""")


def line_of_game_in_python(text: str) -> int | None:
    """The line on which a Python string with a game in it starts, if this is such a program."""
    if first_word(text) == "BasicGame":
        return None
    code = "\n".join(map(without_comment, split_lines(text)))
    match = _GAME_STRING.search(code)
    return match and code.count("\n", 0, match.start()) + 1


def translate(sections: Sections, report: ProblemLog) -> bool:
    """Put GVGAI's words for py-vgdl's, and say whether there were any. One warning names them all."""
    found: list[tuple[int, str]] = []
    for line in sections["SpriteSet"]:
        found += [(line.number, word) for word in _translate_type(line)]
    for line in sections["InteractionSet"]:
        effects = [word for word in line.after_arrow if "=" not in word]
        found += [(line.number, word) for word in effects[-1:] if word in PYVGDL_EFFECTS]
    rules = sections["InteractionSet"][:1] + sections["TerminationSet"][:1]
    found += [
        (line.number, "a SpriteSet after the rules")
        for line in sections["SpriteSet"][-1:]
        if any(rule.number < line.number for rule in rules)
    ]
    if not found:
        return False
    for line in sections["SpriteSet"]:
        line.words[2:] = map(_renamed, line.words[2:])
    _spread_own_type(sections["SpriteSet"])
    found.sort()
    report.warn(
        found[0][0],
        f"py-vgdl's words were found: {', '.join(dict.fromkeys(word for _, word in found))}. The game plays by "
        "GVGAI's timing and rules, so it may not play just as it does in py-vgdl.",
    )
    return True


def warn_of_overruled_classes(lines: list[Line], types: dict[str, TypeRule], report: ProblemLog) -> None:
    """In py-vgdl a type's own class counts, and in GVGAI its ancestor's."""
    for line in lines:
        kind = types.get(line.words[0])
        written = next((word for word in reversed(line.after_arrow) if word in CLASSES), None)
        if written and kind and kind.line == line.number and kind.sprite_class and kind.sprite_class.name != written:
            report.warn(
                line.number,
                f"{quoted(kind.name)} takes its ancestor's class, {kind.sprite_class.name}, as in GVGAI. "
                f"For it to be a {written}, remove the ancestor's class and name one on each child.",
            )


def _translate_type(line: Line) -> list[str]:
    """The words that were replaced. What a class implies goes first, so that the line's own parameters hold."""
    written = line.after_arrow
    found = [word for word in written if word in PYVGDL_CLASSES or word in PYVGDL_VALUES]
    if found:
        classes = [part for word in written if "=" not in word for part in PYVGDL_CLASSES.get(word, word).split()]
        parameters = [PYVGDL_VALUES.get(word, word) for word in written if "=" in word]
        line.words[-len(written) :] = classes + parameters
    return found


def _spread_own_type(lines: list[Line]) -> None:
    """A Spreader in py-vgdl needs no stype."""
    parents = {line.parent for line in lines}
    for line in lines[:MAX_TYPES]:
        words, above = [], line
        while above:
            words, above = words + above.after_arrow, above.parent
        if "Spreader" in words and line not in parents and not any(word.startswith("stype=") for word in words):
            line.words.append(f"stype={line.words[0]}")


def _renamed(word: str) -> str:
    name, equals, value = word.partition("=")
    return f"{PYVGDL_PARAMETERS.get(name, name)}={value}" if equals else word
