"""The SpriteSet: types, what they inherit, and their order."""

from dataclasses import dataclass, field

from .checking import Checker
from .description import EDGE, TIME, TypeRule
from .language import CLASSES, SPRITE_PARAMETERS, UNSUPPORTED_CLASSES, SpriteClass
from .problems import ProblemLog, quoted
from .syntax import Line, split_parameters

MAX_TYPES = 250  # besides `wall` and `avatar`; a type's number must fit in a byte

_COMMON = {parameter.name: parameter for parameter in SPRITE_PARAMETERS}


@dataclass(eq=False)
class _Declaration:
    line: Line
    written_class: SpriteClass | None
    is_sound: bool  # false if its class is unknown
    given: dict[str, str]
    above: "list[_Declaration]"  # outermost first
    below: "list[_Declaration]" = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.line.words[0]

    @property
    def sprite_class(self) -> SpriteClass | None:
        """The class of its nearest ancestor that names one, and only otherwise its own."""
        return next((other.written_class for other in reversed(self.above) if other.written_class), self.written_class)


def read_sprite_set(lines: list[Line], report: ProblemLog, players: int) -> tuple[dict[str, TypeRule], list[str]]:
    """The types in order of number, and the draw order. `lines` are all those under SpriteSet, in file order."""
    wall, avatar = CLASSES["Immovable"], CLASSES["MovingAvatar"]
    types = {
        "wall": TypeRule("wall", 0, wall, wall.defaults | {"solid": True}),
        "avatar": TypeRule("avatar", 0, avatar, dict(avatar.defaults)),
    }
    if len(lines) > MAX_TYPES:
        report.error(lines[MAX_TYPES].number, f"A game may declare at most {MAX_TYPES} types.")
        lines = lines[:MAX_TYPES]
    checker = Checker(report, dict.fromkeys([*types, *(line.words[0] for line in lines)]), players)
    declarations = _declare(lines, checker)
    order = dict.fromkeys(types)
    for declaration in declarations:
        _check_parameters_are_used(declaration, checker)
        name, earlier = declaration.name, types.get(declaration.name)
        if earlier and earlier.line:
            report.warn(
                declaration.line.number, f"{quoted(name)} is also declared on line {earlier.line}. This one holds."
            )
        types[name] = _resolve(declaration, checker)
        types[name].singleton |= bool(earlier and earlier.singleton)
        if not declaration.below:
            order.pop(name, None)
            order[name] = None
    return types, [*(name for name in order if name != "avatar"), "avatar"]


def _declare(lines: list[Line], checker: Checker) -> list[_Declaration]:
    by_line: dict[Line | None, _Declaration] = {}
    parents = {line.parent for line in lines}
    for line in lines:
        name, has_arrow = line.words[0], line.words[1:2] == [">"]
        if not has_arrow:
            checker.report.error(line.number, "A type is written 'name > Class parameters'.")
        if name.upper() in (EDGE, TIME):
            checker.report.error(line.number, f"{quoted(name)} has a meaning of its own in rules. Choose another name.")
        words, given = split_parameters(line, line.words[2:] if has_arrow else [], checker.report)
        parent = by_line.get(line.parent)
        above = [*parent.above, parent] if parent else []
        if any(ancestor.written_class for ancestor in above) and line not in parents:
            words = [word for word in words if not _warn_of_missing_equals(line, word, checker.report)]
        written = checker.keyword(line, words, "class", CLASSES, UNSUPPORTED_CLASSES)
        by_line[line] = _Declaration(line, written, has_arrow and (written is not None or not words), given, above)
        for ancestor in above:
            ancestor.below.append(by_line[line])
    return list(by_line.values())


def _warn_of_missing_equals(line: Line, word: str, report: ProblemLog) -> bool:
    """GVGAI takes a word like `speed2` for a class, which does no harm if an ancestor's class overrules it."""
    name = max((name for name in _COMMON if word.startswith(name) and word != name), key=len, default=None)
    if name:
        meant = quoted(f"{name}={word.removeprefix(name)}")
        report.warn(line.number, f"{quoted(word)} is ignored, as in GVGAI. Did you mean {meant}?")
    return name is not None


def _check_parameters_are_used(declaration: _Declaration, checker: Checker) -> None:
    heirs = [declaration, *declaration.below]
    if not all(other.is_sound for other in heirs + declaration.above):
        return
    known = dict(_COMMON)
    for sprite_class in {other.sprite_class.name: other.sprite_class for other in heirs if other.sprite_class}.values():
        known |= sprite_class.parameters
    owner = declaration.sprite_class.name if declaration.sprite_class else quoted(declaration.name)
    for name in declaration.given:
        if name not in known:
            checker.stray(declaration.line, name, owner, known)
        elif name in _COMMON:
            checker.value(declaration.line, known[name], declaration.given[name])


def _resolve(declaration: _Declaration, checker: Checker) -> TypeRule:
    sprite_class = declaration.sprite_class
    known = sprite_class.parameters if sprite_class else _COMMON
    values = dict(sprite_class.defaults) if sprite_class else {name: known[name].default for name in known}
    sources = [declaration, *reversed(declaration.above)]
    for name, parameter in known.items():
        if source := next((source for source in sources if name in source.given), None):
            values[name] = checker.value(source.line, parameter, source.given[name])
    return TypeRule(
        declaration.name,
        declaration.line.number,
        sprite_class,
        values,
        ancestors=[other.name for other in declaration.above],
        descendants=[other.name for other in declaration.below],
        singleton="singleton" in declaration.given and bool(values["singleton"]),
    )
