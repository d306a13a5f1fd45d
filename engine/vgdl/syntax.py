"""Lines and words."""

import re
import unicodedata
from dataclasses import dataclass, field

from .problems import ProblemLog, quoted

ARROW = ">"

_COMMENT = re.compile(r"(?<!\bcolor=)#|#(?![0-9A-Fa-f]{3})")  # color=#8000ff is a colour
_SPACED_TUPLE = re.compile(
    r"\b(?:color|orientation)=[A-Za-z]{0,5}[(\[][-0-9., \t]{1,40}[)\]]|\bcolor=[0-9]+(?:, ?[0-9]+){2}"
)


@dataclass(eq=False)
class Line:
    number: int
    indent: str
    words: list[str]
    text: str  # as it was written, without comment or indentation
    parent: "Line | None" = None
    overruled: list[str] = field(default_factory=list)  # the classes or effects before a second arrow

    @property
    def after_arrow(self) -> list[str]:
        return self.words[self.words.index(ARROW) + 1 :] if ARROW in self.words else []


def split_lines(text: str) -> list[str]:
    """Accents are composed, so that a level character is one character however it was saved."""
    return re.split(r"\r\n|\r|\n", unicodedata.normalize("NFC", text.removeprefix("\ufeff")))


def without_comment(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0]


def first_word(text: str) -> str:
    return next((words[0] for line in split_lines(text) if (words := without_comment(line).split())), "")


def read_lines(text: str, report: ProblemLog) -> list[Line]:
    """The lines that say something."""
    lines = []
    for number, raw in enumerate(split_lines(text), start=1):
        content = without_comment(raw).rstrip()
        if body := content.lstrip():
            if odd := re.search(r"[^\S \t]", body):
                name = unicodedata.name(odd[0], "control character").lower()
                report.error(number, f"This line has a {name} (U+{ord(odd[0]):04X}). Replace it by a plain space.")
            words = _SPACED_TUPLE.sub(lambda match: "".join(match[0].split()), body).split()
            lines.append(Line(number, content[: len(content) - len(body)], words, " ".join(body.split())))
    return lines


def split_parameters(line: Line, words: list[str], report: ProblemLog) -> tuple[list[str], dict[str, str]]:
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
