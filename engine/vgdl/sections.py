"""How lines nest, and which section each is in."""

from collections.abc import Callable

from ..errors import closest
from .language import SECTIONS
from .problems import ProblemLog
from .syntax import ARROW, Line

Sections = dict[str, list[Line]]
Depth = Callable[[str], int]  # of a line with this indentation

_TAB_AS_ONE: Depth = len
_TAB_AS_EIGHT: tuple[Depth, ...] = (
    lambda indent: len(indent.expandtabs(8)),
    lambda indent: len(indent) + 7 * indent.count("\t"),
)
_AS_EDITORS_SHOW: tuple[Depth, ...] = (lambda indent: len(indent.expandtabs(4)), _TAB_AS_EIGHT[0])


def read_sections(lines: list[Line], report: ProblemLog, wide_tabs: bool) -> Sections:
    """Each section's lines, linked to their parents. A tab counts as in GVGAI, unless py-vgdl's way nests better.

    With `wide_tabs` it counts as in py-vgdl regardless.
    """
    depth = _TAB_AS_ONE
    if any("\t" in line.indent for line in lines):
        depth = min(
            _TAB_AS_EIGHT if wide_tabs else (_TAB_AS_ONE, *_TAB_AS_EIGHT), key=lambda each: _count_errors(lines, each)
        )
    sections = _gather(lines, depth, report)
    if depth is not _TAB_AS_ONE:
        report.warn(
            next(line.number for line in lines if "\t" in line.indent),
            "Tabs and spaces are mixed, and the lines nest properly only if a tab counts as eight columns, as in "
            "py-vgdl. They are read that way here, but not by GVGAI. Indent with only one of the two.",
        )
    elif misleading := next(filter(None, (_first_misplaced(lines, shown) for shown in _AS_EDITORS_SHOW)), None):
        report.warn(
            misleading.number,
            "Tabs and spaces are mixed. A tab counts as one space, as in GVGAI, so this line is not nested "
            "as an editor may show it. Indent with only one of the two.",
        )
    return sections


def _parents(lines: list[Line], depth: Depth) -> list[Line | None]:
    """For each line, the closest earlier one that is indented less."""
    parents: list[Line | None] = []
    open_lines: list[tuple[int, Line]] = []
    for line in lines:
        own = depth(line.indent)
        while open_lines and open_lines[-1][0] >= own:
            open_lines.pop()
        parents.append(open_lines[-1][1] if open_lines else None)
        open_lines.append((own, line))
    return parents


def _first_misplaced(lines: list[Line], depth: Depth) -> Line | None:
    pairs = zip(lines, _parents(lines, depth), strict=True)
    return next((line for line, parent in pairs if line.parent is not parent), None)


def _count_errors(lines: list[Line], depth: Depth) -> int:
    trial = ProblemLog("")
    _gather(lines, depth, trial)
    return trial.error_count


def _gather(lines: list[Line], depth: Depth, report: ProblemLog) -> Sections:
    """Each section's lines. A misplaced line is reported, and then read as what it was meant to be."""
    for line, parent in zip(lines, _parents(lines, depth), strict=True):
        line.parent = parent
    sections: Sections = {name: [] for name in SECTIONS}
    by_lower_case = {name.lower(): name for name in SECTIONS}
    header, name = None, None
    for line in lines[1:]:
        if line.words[0].lower() in by_lower_case and ARROW not in line.words:
            header, name = line, by_lower_case[line.words[0].lower()]
            _check_header(line, name, lines[0], report)
        elif line.parent is lines[0] and len(line.words) == 1:
            report.unknown(line.number, "section", line.words[0], SECTIONS, f"Choose from {', '.join(SECTIONS)}.")
            header, name = line, closest(line.words[0], SECTIONS)
        elif header is None:
            report.error(line.number, f"This line is in no section. Put it under one of {', '.join(SECTIONS)}.")
        elif name:
            _check_nesting(line, header, name, report)
            sections[name].append(line)
    return sections


def _check_header(line: Line, name: str, root: Line, report: ProblemLog) -> None:
    if line.words[0] != name:
        report.unknown(line.number, "section", line.words[0], SECTIONS)
    if len(line.words) > 1:
        report.error(line.number, f"{name} stands alone on its line. Move the rest to the next line.")
    if line.parent is not root:
        report.error(line.number, f"{name} must be directly under BasicGame. Indent it like the other sections.")


def _check_nesting(line: Line, header: Line, section: str, report: ProblemLog) -> None:
    if line.parent is None or line.parent.number < header.number:
        report.error(line.number, f"This line is not inside {section}. Indent it more than line {header.number}.")
    elif line.parent is not header and section != "SpriteSet":
        report.error(
            line.number, f"This line is nested too deep, under line {line.parent.number}. Indent the two alike."
        )
