"""From the text of a game to its description. Whatever GVGAI would drop in silence is reported."""

import itertools
from collections.abc import Iterator
from typing import TypeVar

from ..errors import closest
from .checking import Checker
from .description import EDGE, TIME, Description, Interaction, MappingRule, TerminationRule
from .files import MAX_FILE_BYTES
from .language import (
    EFFECTS,
    GAME_PARAMETERS,
    SECTIONS,
    TERMINATIONS,
    TIMER_PARAMETERS,
    UNSUPPORTED_EFFECTS,
    EffectSpec,
    Trait,
)
from .parameters import Parameter
from .problems import Report, quoted
from .sprite_set import read_sprite_set
from .syntax import Line, read_lines, split_parameters

MAX_RULES = 2_000
MAX_TERMINATIONS = 1_000
MAX_EDGE_RULES = 200  # each runs all the others on its subject again
MAX_PULLS = 63  # lines with pullWithIt

R = TypeVar("R", Interaction, TerminationRule)


def parse_game(text: str, report: Report) -> Description | None:
    """The description, as far as it could be read. It can be played only if the report has no error."""
    if len(text) > MAX_FILE_BYTES:
        report.error(1, f"The game is larger than the limit of {MAX_FILE_BYTES:,} characters.")
        return None
    lines = read_lines(text, report)
    if not lines or lines[0].words[0] != "BasicGame":
        found = f", not with {quoted(lines[0].words[0])}" if lines else ", but this file is empty"
        report.error(lines[0].number if lines else 1, f"A VGDL game starts with BasicGame{found}.")
        if not lines or not any(line.words[0] in SECTIONS for line in lines):
            return None
    sections = _sections(lines, report)
    types, draw_order = read_sprite_set(sections["SpriteSet"], report)
    checker = Checker(report, types)
    words, given = split_parameters(lines[0], lines[0].words[1:], report)
    if words:
        report.error(lines[0].number, f"{quoted(words[0])} is not a parameter. Write name=value.")
    values = checker.values(lines[0], given, "BasicGame", {item.name: item for item in GAME_PARAMETERS})
    if values["no_players"] not in (1, None):
        report.error(
            lines[0].number,
            f"This is a two-player game (no_players={values['no_players']}). Only single-player games are supported.",
        )
        return None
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


def _limited(rules: Iterator[R], limit: int, what: str, report: Report) -> list[R]:
    kept = list(itertools.islice(rules, limit + 1))
    if len(kept) > limit:
        report.error(kept[-1].line, f"A game may have at most {limit:,} {what}.")
    return kept


def _sections(lines: list[Line], report: Report) -> dict[str, list[Line]]:
    """Each section's lines. A misplaced line is reported, and then read as what it was meant to be."""
    sections: dict[str, list[Line]] = {name: [] for name in SECTIONS}
    by_lower_case = {name.lower(): name for name in SECTIONS}
    header, name, seen = None, None, set()
    for line in lines[1:]:
        if line.words[0].lower() in by_lower_case and ">" not in line.words:
            header, name = line, by_lower_case[line.words[0].lower()]
            _check_header(line, name, lines[0], seen, report)
            seen.add(name)
        elif line.parent is lines[0] and len(line.words) == 1:
            report.unknown(line.number, "section", line.words[0], SECTIONS, f"Choose from {', '.join(SECTIONS)}.")
            header, name = line, closest(line.words[0], SECTIONS)
        elif header is None:
            report.error(line.number, f"This line is in no section. Put it under one of {', '.join(SECTIONS)}.")
        elif name:
            _check_nesting(line, header, name, report)
            sections[name].append(line)
    return sections


def _check_header(line: Line, name: str, root: Line, seen: set[str], report: Report) -> None:
    if line.words[0] != name:
        report.unknown(line.number, "section", line.words[0], SECTIONS)
    if len(line.words) > 1:
        report.error(line.number, f"{name} stands alone on its line. Move the rest to the next line.")
    if line.parent is not root:
        report.error(line.number, f"{name} must be directly under BasicGame. Indent it like the other sections.")
    if name == "SpriteSet" and seen & {"InteractionSet", "TerminationSet"}:
        report.error(line.number, "SpriteSet must come before InteractionSet and TerminationSet. Move it up.")


def _check_nesting(line: Line, header: Line, section: str, report: Report) -> None:
    if line.parent is None or line.parent.number < header.number:
        report.error(line.number, f"This line is not inside {section}. Indent it more than line {header.number}.")
    elif line.parent is not header and section != "SpriteSet":
        report.error(
            line.number, f"This line is nested too deep, under line {line.parent.number}. Indent the two alike."
        )


def _mapping(lines: list[Line], report: Report) -> dict[str, MappingRule]:
    mapping = {"w": MappingRule(0, ("wall",)), "A": MappingRule(0, ("avatar",))}
    for line in lines:
        character = line.words[0]
        if line.words[1:2] != [">"]:
            report.error(line.number, "A mapping is written 'c > type type ...', with spaces around '>'.")
        elif len(character) > 1:
            report.error(line.number, f"{quoted(character)} is not a single character. Give each its own line.")
        else:
            mapping[character] = MappingRule(line.number, tuple(line.words[2:]))
    return mapping


def _interactions(lines: list[Line], checker: Checker) -> Iterator[Interaction]:
    report = checker.report
    for line in lines:
        arrow = line.words.index(">") if ">" in line.words else 0
        words, given = split_parameters(line, line.words[arrow + 1 :], report)
        if arrow < 2 or not words:
            report.error(line.number, "A rule is written 'subject object > effect parameters', with spaces around '>'.")
            continue
        subject, *objects = (word.upper() if word.upper() in (EDGE, TIME) else word for word in line.words[:arrow])
        for name in dict.fromkeys((subject, *objects)):
            if name not in checker.types and name not in (EDGE, TIME):
                report.unknown(line.number, "type", name, checker.types, "Declare it in the SpriteSet.")
        effect = checker.keyword(line, words, "effect", EFFECTS, UNSUPPORTED_EFFECTS)
        if effect is None:
            continue
        is_timed = TIME in (subject, *objects)
        delayed = EFFECTS.get(given.get("ftype", "")) if effect.name == "addTimer" else None
        values = checker.values(line, given, effect.name, _parameters(effect, delayed, is_timed))
        text = line.text
        for other in objects:
            first, second = (other, subject) if subject in (EDGE, TIME) else (subject, other)
            rule = Interaction(line.number, text, first, second, effect, values, delayed)
            _check_rule(rule, report)
            yield rule


def _parameters(effect: EffectSpec, delayed: EffectSpec | None, is_timed: bool) -> dict[str, Parameter]:
    timing = {parameter.name: parameter for parameter in TIMER_PARAMETERS} if is_timed else {}
    return timing | (delayed.parameters if delayed else {}) | effect.parameters


def _check_rule(rule: Interaction, report: Report) -> None:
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
