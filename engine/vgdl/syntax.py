"""Lines, words and nesting."""

import re
import unicodedata
from dataclasses import dataclass, field

from .problems import Report, quoted

_USUAL_TAB_WIDTHS = (4, 8)


@dataclass(eq=False)
class Line:
    number: int
    indent: str
    words: list[str]
    parent: "Line | None" = None
    children: "list[Line]" = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.words)


def split_lines(text: str) -> list[str]:
    """Accents are composed, so that a level character is one character however it was saved."""
    return re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text.removeprefix("\ufeff")))


def read_lines(text: str, report: Report) -> list[Line]:
    """The lines that say something, each linked to the closest earlier line that is indented less."""
    lines = []
    for number, raw in enumerate(split_lines(text), start=1):
        content = raw.partition("#")[0].rstrip()
        if body := content.lstrip():
            if odd := re.search(r"[^\S \t]", body):
                name = unicodedata.name(odd[0], "control character").lower()
                report.error(number, f"This line has a {name} (U+{ord(odd[0]):04X}). Replace it by a plain space.")
            lines.append(Line(number, content[: len(content) - len(body)], body.split()))
    parents = _parents(lines, tab_width=1)
    for line, parent in zip(lines, parents, strict=True):
        line.parent = parent
        if parent:
            parent.children.append(line)
    _warn_of_misleading_tabs(lines, parents, report)
    return lines


def split_parameters(line: Line, words: list[str], report: Report) -> tuple[list[str], dict[str, str]]:
    """The bare words and the `name=value` parameters among `words`."""
    bare, parameters = [], {}
    for word in words:
        name, equals, value = word.partition("=")
        if not equals:
            bare.append(word)
        elif name and value:
            parameters[name] = value
        else:
            report.error(line.number, f"{quoted(word)} is incomplete. Write name=value, with no spaces around '='.")
    return bare, parameters


def _parents(lines: list[Line], tab_width: int) -> list[Line | None]:
    parents: list[Line | None] = []
    open_lines: list[tuple[int, Line]] = []
    for line in lines:
        depth = len(line.indent.expandtabs(tab_width))
        while open_lines and open_lines[-1][0] >= depth:
            open_lines.pop()
        parents.append(open_lines[-1][1] if open_lines else None)
        open_lines.append((depth, line))
    return parents


def _warn_of_misleading_tabs(lines: list[Line], parents: list[Line | None], report: Report) -> None:
    for width in _USUAL_TAB_WIDTHS:
        for line, parent, apparent in zip(lines, parents, _parents(lines, width), strict=True):
            if parent is not apparent:
                report.warn(
                    line.number,
                    "Tabs and spaces are mixed. A tab counts as one space, as in GVGAI, so this line is not nested "
                    "as an editor may show it. Indent with only one of the two.",
                )
                return
