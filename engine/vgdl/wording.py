"""A game's goal and its endings, in plain words."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence, Set

from .analysis import Analysis, avatar_forms
from .description import EDGE, TIME, Description, Interaction, TerminationRule, as_names
from .language import SECTIONS
from .language.effects import Trait
from .parameters import for_player
from .rules.codes import LAST_TICK, Termination
from .syntax import split_lines

Forms = Sequence[Set[str]]
"""For each player, the types that its avatar can have."""

MAX_GOAL_LETTERS = 300
_MOST_READ = 200  # lines of an opening comment
_MOST_CONDITIONS = 4  # of one outcome

_LICENCE = re.compile(
    r"copyright|©|\(c\) *\d|licen[cs]e|spdx|warrant|rights reserved|free software|redistribut|permission is|"
    r"permission notice|public domain|creative commons|this (?:file|program|software) is",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"https?://|www\.|\w@\w+\.\w|-\*-|^!|^by |^(?:todo|fixme|note|authors?|date|version|source|credits?)\b|"
    r"^(?:\w+ )?(?:made|written|created|designed|ported|adapted|inspired|based|generated|modified) (?:by|on|from)\b",
    re.IGNORECASE,
)
_CODE = re.compile(rf"(?:^|\s)>(?:\s|$)|\w=\S|^(?:BasicGame|{'|'.join(SECTIONS)})\b")
_GOAL_WORD = re.compile(
    r"\b(?:goal|aim|objective|wins?|lose|avoid|catch|clear|collect|defend|destroy|dodge|eat|escape|fetch|find|gather|"
    r"get|kill|protect|push|reach|rescue|shoot|stay|survive)\b",
    re.IGNORECASE,
)


def goal_of(name: str, rules: str, description: Description) -> str:
    """One line: the game's opening comment if that describes it, or else what its terminations ask for."""
    of_terminations = _goal_of_terminations if description.players == 1 else _goal_of_two
    return _opening_comment(name, rules) or of_terminations(description)


def ending_in_words(
    description: Description, rule: TerminationRule, cause: Interaction | None, analysis: Analysis, placed: Set[str]
) -> str:
    """Why `rule` ended the game. `cause` is the interaction that killed an avatar, if one did.

    `placed` has the types that the level starts with.
    """
    counted = _counted(description, rule)
    if rule.counted and _is_none_left(rule) and not counted & analysis.occurs:
        return f"The level has no {_any_of(rule.counted)}."
    forms = [set(avatar_forms(description, first, analysis.occurs)) for first in analysis.avatars]
    death = _death(description, cause, forms) if cause else ""
    if death and len(forms) > 1 and rule.values["limit"] == 1 and all(own & counted & placed for own in forms):
        return death  # which left one of the two
    if counted and _is_none_left(rule) and counted & analysis.occurs <= set().union(*forms):
        dead = [player for player, own in enumerate(forms) if own <= counted]
        if len(dead) > 1:
            return "Both players died."
        if dead:
            avatar = _avatar_name(description, rule.counted, forms)
            death = death.replace("An avatar", avatar, 1)
            return death if death.startswith(avatar) else f"{avatar} died."
    condition = "" if counted & placed else _arrival(description, rule, forms)
    condition = condition or _condition(description, rule, has_happened=True)
    if description.players == 1 and death and _is_about_death(description, rule):
        return death
    return f"{condition[0].upper()}{condition[1:]}. {death}".strip()


def _spoken(name: str) -> str:
    """A type's name as words: `blueBall` is "blue ball"."""
    return re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda letter: f" {letter[0].lower()}", name)


def _any_of(names: Iterable[str]) -> str:
    return " or ".join(map(_spoken, dict.fromkeys(names)))


def _avatar_name(description: Description, names: Iterable[str], forms: Forms) -> str:
    """To begin a sentence about an avatar of one of these types."""
    if len(forms) == 1:
        return "The avatar"
    types = {member for name in names for member in (name, *description.types[name].descendants)}
    owners = [player for player, own in enumerate(forms) if own & types]
    return f"Player {owners[0]}" if len(owners) == 1 else "An avatar"


def _arrival(description: Description, rule: TerminationRule, forms: Forms) -> str:
    """For a rule that waits for sprites to be made: what made them, if only one thing can. Or else nothing."""
    counted, limit = _counted(description, rule), rule.values["limit"]
    if not counted or limit < 1 or rule.kind.code in (Termination.SPRITE_COUNTER, Termination.STOP_COUNTER):
        return ""
    makers = [each for each in description.interactions if counted & _made_by(each)]
    is_spawned = any(counted & set(kind.products) for kind in description.types.values())
    subjects, objects = [each.subject for each in makers], {each.object for each in makers}
    is_by_touch = all(each.is_collision and not each.delayed for each in makers)
    if len(objects) == 1 and is_by_touch and not is_spawned and all(_is_avatar(description, s) for s in subjects):
        if limit == 1:
            return f"{_avatar_name(description, subjects, forms)} reached the {_any_of(objects)}"
        if limit == len(forms) and all(_is_avatar(description, name) for name in rule.counted):
            return f"both players reached the {_any_of(objects)}"
    return f"the first {_any_of(rule.counted)} appeared" if limit == 1 else ""


def _made_by(rule: Interaction) -> set[str]:
    return {name for key in rule.applied.makes for name in as_names(rule.values.get(key))}


def _opening_comment(name: str, rules: str) -> str:
    """The first paragraph of prose. A licence, a credit, a link, a bare title or disabled code is none."""
    lines = (line.strip() for line in split_lines(rules)[:_MOST_READ])
    opening = [line.strip("#*=-_~ \t")[:1000] for line in itertools.takewhile(lambda line: line[:1] in "#", lines)]
    for _, paragraph in itertools.groupby(opening, key=bool):
        prose = [line for line in paragraph if not (_NOTE.search(line) or _CODE.search(line))]
        text = _without_title(name, list(itertools.takewhile(lambda line: not _LICENCE.search(line), prose)))
        is_sentence = re.search(r"[.!。]( |$)", text) and (text.count(" ") >= 2 or not text.isascii())
        if is_sentence or (" " in text and _GOAL_WORD.search(text)):
            text = textwrap.shorten(text, MAX_GOAL_LETTERS, placeholder="…")
            return text[0].upper() + text[1:]
    return ""


def _without_title(name: str, lines: list[str]) -> str:
    """The lines as one, without the game's name or "Goal:" in front."""

    def is_title(text: str) -> bool:
        return _letters(text) in (_letters(name), "goal", "aim", "objective")

    text = " ".join(itertools.dropwhile(is_title, lines))
    title, colon, rest = text.partition(":")
    return rest.strip() if colon and is_title(title) else text


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _goal_of_terminations(description: Description) -> str:
    wins, losses, scored, holds = [], [], [], []
    for rule in description.terminations:
        if rule.kind.code is Termination.STOP_COUNTER:
            group = holds
        else:
            group = scored if rule.values["count_score"] else wins if rule.values["win"] else losses
        group.append(_condition(description, rule, has_happened=False))
    sentences = (
        ("Win when {}.", wins),
        ("Have points when {}.", scored),
        ("Lose if {}.", losses),
        ("No count ends the game while {}.", holds),
    )
    text = " ".join(form.format(_either(conditions)) for form, conditions in sentences if conditions)
    if not (wins or scored):
        text = f"It cannot be won, so score as much as you can in {LAST_TICK:,} ticks. {text}"
    return textwrap.shorten(text, MAX_GOAL_LETTERS, placeholder="…")


def _goal_of_two(description: Description) -> str:
    by_result: dict[str, list[str]] = {}
    for rule in description.terminations:
        by_result.setdefault(_result_of_two(rule), []).append(_condition(description, rule, has_happened=False))
    text = " ".join(f"{result} {_either(conditions)}." for result, conditions in by_result.items())
    return textwrap.shorten(text or f"Both lose after {LAST_TICK:,} ticks.", MAX_GOAL_LETTERS, placeholder="…")


def _result_of_two(rule: TerminationRule) -> str:
    if rule.kind.code is Termination.STOP_COUNTER:
        return "No count ends the game while"
    if rule.values.get("use_counter"):
        return "The counters decide when"
    if rule.values["count_score"]:
        return "The higher score wins when"
    first, second = (for_player(rule.values["win"], player) for player in (0, 1))
    return ("Both win when" if first else "Both lose if") if first == second else f"Player {int(second)} wins when"


def _either(conditions: list[str]) -> str:
    distinct = list(dict.fromkeys(conditions))
    return ", or ".join(distinct[:_MOST_CONDITIONS] + ["the like"] * (len(distinct) > _MOST_CONDITIONS))


def _condition(description: Description, rule: TerminationRule, has_happened: bool) -> str:
    code, limit, names = rule.kind.code, rule.values["limit"], list(dict.fromkeys(rule.counted))
    kinds = _any_of(names)
    is_alone = description.players == 1  # or else "the avatar" could be either
    if code is Termination.TIMEOUT:
        if rule.values["win"] and is_alone:
            return f"the avatar {'lasted' if has_happened else 'lasts'} {limit:,} ticks"
        return f"time {'ran' if has_happened else 'runs'} out after {limit:,} ticks"
    if is_alone and _is_about_death(description, rule):
        return "the avatar died" if has_happened else "the avatar dies"
    if is_alone and _is_none_left(rule) and len(names) == 1 and _is_destination(description, names[0]):
        kind = description.types[names[0]].sprite_class
        last = "the" if kind and kind.name == "Door" else "the last"
        return f"the avatar reached {last} {kinds}" if has_happened else f"the avatar has reached every {kinds}"
    if _is_none_left(rule):
        return f"no {kinds or 'sprite'} is left"
    if code is Termination.STOP_COUNTER and _is_at_least(rule):
        limit += 1
    bound = "at most" if code is Termination.SPRITE_COUNTER else "at least" if _is_at_least(rule) else "exactly"
    kinds = kinds or "counted"
    return f"there is {bound} one {kinds}" if limit == 1 else f"there are {bound} {limit:,} {kinds} sprites"


def _is_at_least(rule: TerminationRule) -> bool:
    return rule.kind.code is Termination.SPRITE_COUNTER_MORE or bool(rule.values.get("min"))


def _is_none_left(rule: TerminationRule) -> bool:
    return rule.values["limit"] == 0 and not _is_at_least(rule)


def _counted(description: Description, rule: TerminationRule) -> set[str]:
    return {member for name in rule.counted for member in (name, *description.types[name].descendants)}


def _is_about_death(description: Description, rule: TerminationRule) -> bool:
    """Whether it holds once no avatar is left, of whatever type."""
    counted = _counted(description, rule)
    avatars = {name for name, kind in description.types.items() if kind.is_avatar and kind.line}
    is_every_avatar = bool(counted) and avatars <= counted | _only_parents(description)
    return _is_none_left(rule) and is_every_avatar and all(_is_avatar(description, name) for name in rule.counted)


def _is_destination(description: Description, name: str) -> bool:
    """Whether it stands still, and goes only when the avatar touches it."""
    kind = description.types[name]
    removers = []
    for rule in description.interactions:
        if rule.subject in kind.family and Trait.REMOVES_SUBJECT in rule.effect.traits:
            removers.append(rule.object)
        if rule.object in kind.family and (Trait.REMOVES_OBJECT in rule.effect.traits or rule.values.get("killSecond")):
            removers.append(rule.subject)
    is_fixed = (
        kind.sprite_class is not None and kind.sprite_class.name in ("Door", "Immovable") and not kind.descendants
    )
    return is_fixed and bool(removers) and all(_is_avatar(description, remover) for remover in removers)


def _only_parents(description: Description) -> set[str]:
    return {name for name, kind in description.types.items() if kind.descendants}


def _is_avatar(description: Description, name: str) -> bool:
    kind = description.types.get(name)
    return kind is not None and any(description.types[each].is_avatar for each in (name, *kind.descendants))


def _death(description: Description, cause: Interaction, forms: Forms) -> str:
    is_hurt = cause.applied.name == "subtractHealthPoints"
    is_subject = _is_avatar(description, cause.subject)
    is_object = cause.is_collision and _is_avatar(description, cause.object)
    names_others = bool(cause.values.get("stype")) and not cause.applied.makes
    is_sure = is_subject != is_object and not names_others  # of two avatars that touch, it may kill either
    victims = [cause.subject if is_subject else cause.object] if is_sure else description.types
    avatar, subject = _avatar_name(description, victims, forms), _spoken(cause.subject)
    if cause.object == TIME:
        return f"{avatar}'s health ran out with time." if is_hurt else f"{avatar}'s time ran out."
    if cause.object == EDGE:
        return f"{avatar} left the screen." if is_subject else f"{avatar} died as the {subject} left the screen."
    if not (is_subject or is_object):
        return f"{avatar} died when the {subject} touched the {_spoken(cause.object)}."
    other = _spoken(cause.object) if is_subject else subject
    if is_hurt:
        return f"{avatar} lost the last of its health to the {other}."
    if is_subject and cause.effect.name == "transformTo":
        return f"{avatar} touched the {other} and became the {_spoken(cause.values['stype'])}."
    return f"{avatar} was killed by the {other}."
