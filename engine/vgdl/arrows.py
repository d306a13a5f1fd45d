"""The `>` of a line, as people and rule generators write it: without spaces, or more than once."""

import re
from collections.abc import Collection, Iterable, Iterator

from .language import ALL_EFFECTS
from .problems import ProblemLog
from .sections import Sections
from .syntax import ARROW, Line

_OTHER_ARROWS = ("->", "=>")  # left whole, for the error that shows the right one


def tidy_arrows(sections: Sections, report: ProblemLog) -> None:
    """Leave each line with at most one arrow, as a word of its own."""
    for line in sections["SpriteSet"]:
        kept = int(line.words[1:2] == [ARROW])  # to GVGAI, a name may have a `>` in it
        line.words[kept:] = _separated(line.words[kept:])
        _keep_last_keyword(line, "class", report)
    types = {line.words[0] for line in sections["SpriteSet"]}
    for line in sections["LevelMapping"]:
        first, *rest = line.words  # the level character may itself be `>`
        line.words = (
            [first[0], *_separated([first[1:], *rest], types)]
            if first[1:2] == ARROW
            else [first, *_separated(rest, types)]
        )
        _drop_arrows(line, 2, report)
    for line in sections["InteractionSet"]:
        line.words = list(_separated(line.words, types, ALL_EFFECTS))
        _keep_last_keyword(line, "effect", report)
    for line in sections["TerminationSet"]:
        line.words = list(_separated(line.words))
        _drop_arrows(line, 0, report)


def _separated(words: Iterable[str], types: Collection[str] = (), keywords: Collection[str] = ()) -> Iterator[str]:
    """An arrow in a parameter's value is part of it, unless one of the `keywords` follows."""
    for word in words:
        head, _, tail = word.partition(ARROW)
        is_value = "=" in head and not (keywords and (not tail or tail.lstrip(ARROW) in keywords))
        if is_value or word in types or word in _OTHER_ARROWS:
            yield word
        else:
            yield from re.findall(r">|[^>]+", word)


def _keep_last_keyword(line: Line, kind: str, report: ProblemLog) -> None:
    """After the first arrow GVGAI takes the last bare word, whatever the others are, and every parameter."""
    written = line.after_arrow
    if ARROW not in written:
        return
    bare = [word for word in written if "=" not in word and word != ARROW]
    line.words[-len(written) :] = bare[-1:] + [word for word in written if "=" in word]
    line.overruled = bare[:-1]
    meaning = f"only its last {kind} counts, here {bare[-1][:60]}, with" if bare else "it has"
    report.warn(
        line.number,
        f"This line has more than one '>'. As in GVGAI, {meaning} all the parameters on the line. "
        f"Write one '>' and one {kind} on each line.",
    )


def _drop_arrows(line: Line, start: int, report: ProblemLog) -> None:
    if ARROW in line.words[start:]:
        line.words[start:] = [word for word in line.words[start:] if word != ARROW]
        report.warn(line.number, "This line has a '>' too many, which is ignored. Remove it.")
