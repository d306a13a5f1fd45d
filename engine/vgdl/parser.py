"""From the text of a game to its description. Whatever GVGAI would drop in silence is reported."""

import itertools
from collections.abc import Iterator
from typing import Any, TypeVar

from .arrows import tidy_arrows
from .checking import Checker
from .description import EDGE, TIME, Description, Interaction, MappingRule, TerminationRule
from .dialect import IN_PYTHON, line_of_game_in_python, translate, warn_of_overruled_classes
from .files import FIRST_WORDS, MAX_FILE_BYTES
from .language import (
    ALL_EFFECTS,
    EFFECTS,
    GAME_PARAMETERS,
    SECTIONS,
    TERMINATIONS,
    TIMER_PARAMETERS,
    UNSUPPORTED_EFFECTS,
    EffectSpec,
    Trait,
)
from .parameters import Parameter, for_player, per_player
from .problems import ProblemLog, quoted
from .sections import read_sections
from .sprite_set import read_sprite_set
from .syntax import ARROW, Line, first_word, read_lines, split_parameters

MAX_RULES = 2_000
MAX_TERMINATIONS = 1_000
MAX_EDGE_RULES = 200  # each runs all the others on its subject again
MAX_PULLS = 63  # lines with pullWithIt

R = TypeVar("R", Interaction, TerminationRule)


def parse_game(text: str, report: ProblemLog, wide_tabs: bool = False) -> Description | None:
    """The description, as far as it could be read. It can be played only if the report has no error."""
    if refusal := _refusal(text, report.file):
        report.error(*refusal)
        return None
    lines = read_lines(text, report)
    if not lines or lines[0].words[0] not in FIRST_WORDS:
        found = f", not with {quoted(lines[0].words[0])}" if lines else ", but this file is empty"
        report.error(lines[0].number if lines else 1, f"A VGDL game starts with BasicGame{found}.")
        if not lines or not any(line.words[0] in SECTIONS for line in lines):
            return None
    sections = read_sections(lines, report, wide_tabs)
    tidy_arrows(sections, report)
    is_pyvgdl = translate(sections, report)
    words, given = split_parameters(lines[0], lines[0].words[1:], report)
    known = {item.name: item for item in GAME_PARAMETERS}
    # A number that cannot be read is reported once, and the rest is checked as a two-player game.
    players = Checker(report, (), 1).value(lines[0], known["no_players"], given.get("no_players", "1")) or 2
    types, draw_order = read_sprite_set(sections["SpriteSet"], report, players)
    if is_pyvgdl:
        warn_of_overruled_classes(sections["SpriteSet"], types, report)
    checker = Checker(report, types, players)
    if words:
        report.error(lines[0].number, f"{quoted(words[0])} is not a parameter. Write name=value.")
    values = checker.values(lines[0], given, "BasicGame", known) | {"no_players": players}
    interactions = _limited(_interactions(sections["InteractionSet"], checker), MAX_RULES, "rules", report)
    pulls = {rule.line: rule for rule in interactions if rule.effect.name == "pullWithIt"}
    _limited(iter(pulls.values()), MAX_PULLS, "lines with pullWithIt", report)
    _limited((rule for rule in interactions if rule.object == EDGE), MAX_EDGE_RULES, "rules with EOS", report)
    terminations = _limited(
        _terminations(sections["TerminationSet"], checker), MAX_TERMINATIONS, "terminations", report
    )
    return Description(
        values, types, draw_order, _mapping(sections["LevelMapping"], report), interactions, terminations
    )


def _refusal(text: str, file: str) -> tuple[int, str] | None:
    """The line and the one message for a kind of file that cannot be played, whatever else is in it."""
    if len(text) > MAX_FILE_BYTES:
        return 1, f"The game is larger than the limit of {MAX_FILE_BYTES:,} characters."
    if number := line_of_game_in_python(text):
        return number, IN_PYTHON
    if file.endswith(".py") and first_word(text) != "BasicGame":
        return 1, IN_PYTHON
    lines = read_lines(text, ProblemLog(file)) if first_word(text) == "GameSpace" else []
    if any(line.words[0] == "ParameterSet" for line in lines):
        return lines[0].number, (
            "GameSpace files are unsupported, since each describes a family of games. To play one of them, "
            "start with BasicGame, write a value in place of each name from the ParameterSet, and remove that set."
        )
    return None


def _limited(rules: Iterator[R], limit: int, what: str, report: ProblemLog) -> list[R]:
    kept = list(itertools.islice(rules, limit + 1))
    if len(kept) > limit:
        report.error(kept[-1].line, f"A game may have at most {limit:,} {what}.")
    return kept


def _mapping(lines: list[Line], report: ProblemLog) -> dict[str, MappingRule]:
    mapping = {"w": MappingRule(0, ("wall",)), "A": MappingRule(0, ("avatar",))}
    for line in lines:
        character = line.words[0]
        if line.words[1:2] != [ARROW]:
            report.error(line.number, "A mapping is written 'c > type type ...'.")
        elif len(character) > 1:
            report.error(line.number, f"{quoted(character)} is not a single character. Give each its own line.")
        else:
            mapping[character] = MappingRule(line.number, tuple(line.words[2:]))
    return mapping


def _interactions(lines: list[Line], checker: Checker) -> Iterator[Interaction]:
    report = checker.report
    for line in lines:
        arrow = line.words.index(ARROW) if ARROW in line.words else 0
        words, given = split_parameters(line, line.words[arrow + 1 :], report)
        if arrow < 2 or not words:
            report.error(line.number, "A rule is written 'subject object > effect parameters'.")
            continue
        subject, *objects = (word.upper() if word.upper() in (EDGE, TIME) else word for word in line.words[:arrow])
        for name in dict.fromkeys((subject, *objects)):
            if name not in checker.types and name not in (EDGE, TIME):
                report.unknown(line.number, "type", name, checker.types, "Declare it in the SpriteSet.")
        effect = checker.keyword(line, words, "effect", ALL_EFFECTS, UNSUPPORTED_EFFECTS)
        if effect is None:
            continue
        is_timed = TIME in (subject, *objects)
        delayed = EFFECTS.get(given.get("ftype", "")) if effect.name == "addTimer" else None
        known = _parameters(effect, delayed, is_timed)
        values = checker.values(line, _without_overruled(line, given, known), effect.name, known)
        if effect.name == "changeScore":
            effect, values = ALL_EFFECTS["nothing"], _as_score_change(line, values, given, report)
        for other in objects:
            first, second = (other, subject) if subject in (EDGE, TIME) else (subject, other)
            rule = Interaction(line.number, line.text, first, second, effect, values, delayed)
            _check_rule(rule, report)
            yield rule


def _parameters(effect: EffectSpec, delayed: EffectSpec | None, is_timed: bool) -> dict[str, Parameter]:
    timing = {parameter.name: parameter for parameter in TIMER_PARAMETERS} if is_timed else {}
    return timing | (delayed.parameters if delayed else {}) | effect.parameters


def _without_overruled(line: Line, given: dict[str, str], known: dict[str, Parameter]) -> dict[str, str]:
    """Leave out what only an effect before a second arrow has. The line's warning covers that."""
    theirs = {name for word in line.overruled if word in ALL_EFFECTS for name in ALL_EFFECTS[word].parameters}
    return {name: text for name, text in given.items() if name in known or name not in theirs}


def _as_score_change(line: Line, values: dict[str, Any], given: dict[str, str], report: ProblemLog) -> dict[str, Any]:
    """The values of a changeScore, as those of a rule that only scores."""
    if given.keys().isdisjoint(("value", "scoreChange")):
        report.error(line.number, "changeScore needs value=..., which is a whole number.")
    points = per_player(*((values["value"] or 0) + for_player(values["scoreChange"] or 0, player) for player in (0, 1)))
    return {name: value for name, value in values.items() if name != "value"} | {"scoreChange": points}


def _check_rule(rule: Interaction, report: ProblemLog) -> None:
    name = rule.effect.name
    if rule.subject in (EDGE, TIME):
        report.error(rule.line, f"{rule.subject} and {rule.object} cannot meet. Name a type on one side.")
    if not rule.is_collision and Trait.NEEDS_OBJECT in rule.effect.traits:
        report.warn(rule.line, f"{name} needs an object, so it does nothing with {rule.object}.")
    if rule.values.get("repeating") and rule.values["timer"] is not None and rule.values["timer"] < 1:
        report.error(rule.line, "A repeating rule needs timer=1 or more, or its tick would never end.")
    if name == "addTimer" and rule.object == TIME:
        report.error(rule.line, "addTimer cannot be a TIME rule. Write its effect here directly.")
    if rule.delayed and Trait.GLOBAL not in rule.delayed.traits:
        usable = ", ".join(effect.name for effect in EFFECTS.values() if Trait.GLOBAL in effect.traits)
        report.error(rule.line, f"A timer has no subject, so it cannot apply {rule.delayed.name}. Use one of {usable}.")


def _terminations(lines: list[Line], checker: Checker) -> Iterator[TerminationRule]:
    for line in lines:
        words, given = split_parameters(line, line.words, checker.report)
        if not words:
            checker.report.error(line.number, f"A termination starts with one of {', '.join(TERMINATIONS)}.")
        if kind := checker.keyword(line, words, "termination", TERMINATIONS):
            yield TerminationRule(line.number, line.text, kind, checker.values(line, given, kind.name, kind.parameters))
