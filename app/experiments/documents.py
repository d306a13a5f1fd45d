"""One table, set for the terminal, Markdown, HTML and LaTeX. Whatever is in it stays text in each."""

import html
import itertools
import math
import re
import string
import urllib.parse
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import rich.box
import rich.table
from rich.text import Text

from .statistics import Interval

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.")
_SMALL_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
    phi chi psi omega"""
_CAPITAL_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # after \\ they would be read as its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\textasciigrave{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | {"±": r"$\pm$", "–": "--", "×": r"$\times$", "−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$"}
    | {letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστυφχψω", _SMALL_GREEK.split(), strict=True)}
    | {letter: f"$\\{name}$" for letter, name in zip("ΓΔΘΛΞΠΣΦΨΩ", _CAPITAL_GREEK.split(), strict=True)}
)
_LATEX_PREAMBLE = r"""% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}. With graphicx, wide tables shrink.
% Names in scripts other than Latin and Greek need XeLaTeX or LuaLaTeX, and a font that has them.
"""
_SHRINK_TO_FIT = r"\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
LATEX_ROWS = 40  # in one float, which cannot run on to another page


@dataclass(frozen=True)
class TextTable:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    names: int = 1  # how many of the first columns hold names, and so are set to the left
    note: str = ""
    ends_in_text: bool = False  # whether the last column is set to the left too

    def is_text(self, column: int) -> bool:
        return column < self.names or (self.ends_in_text and column == len(self.header) - 1)

    def for_terminal(self) -> rich.table.Table:
        table = rich.table.Table(
            title=Text(printable(self.title), "bold"),
            title_justify="left",
            box=rich.box.SIMPLE_HEAD,
            collapse_padding=True,
            min_width=len(self.title),
        )
        for column, name in enumerate(self.header):
            table.add_column(
                Text(printable(name)), justify="left" if self.is_text(column) else "right", overflow="fold"
            )
        for row in self.rows:
            table.add_row(*(Text(printable(text)) for text in row))
        return table

    def as_markdown(self) -> str:
        def line(cells: Iterable[str]) -> str:
            return f"| {' | '.join(cells)} |\n"

        rule = line("---" if self.is_text(column) else "---:" for column in range(len(self.header)))
        head, *body = (line(map(markdown, row)) for row in (self.header, *self.rows))
        note = f"\n{markdown(self.note)}\n" if self.note else ""
        return f"## {markdown(self.title)}\n\n{head}{rule}{''.join(body)}{note}"

    def as_html(self, links: Mapping[str, str] = {}) -> str:
        """A cell whose text is in `links` leads to that address."""

        def line(tag: str, cells: Iterable[str]) -> str:
            sides = ("" if self.is_text(column) else ' class="number"' for column in range(len(self.header)))
            return "".join(["<tr>", *(f"<{tag}{s}>{c}</{tag}>" for s, c in zip(sides, cells, strict=True)), "</tr>\n"])

        def linked(column: int, text: str) -> str:
            shown = html.escape(printable(text))
            is_name = column == self.names - 1 and text in links
            return f'<a href="{urllib.parse.quote(links[text])}">{shown}</a>' if is_name else shown

        head = line("th", (f"<button>{html.escape(name)}</button>" for name in self.header))
        body = "".join(line("td", itertools.starmap(linked, enumerate(row))) for row in self.rows)
        note = f'<p class="note">{html.escape(self.note)}</p>'
        return f"<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n{note}"

    def as_latex(self) -> str:
        head, *body = (" & ".join(map(latex, row)) + r" \\" for row in (self.header, *self.rows))
        columns = "".join("l" if self.is_text(column) else "r" for column in range(len(self.header)))
        lines = []
        for start in range(0, max(1, len(body)), LATEX_ROWS):
            caption = latex(f"{self.title}, continued." if start else f"{self.title}. {self.note}".strip())
            lines += [r"\begin{table*}", r"\centering\small", rf"\caption{{{caption}}}", _SHRINK_TO_FIT]
            lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule"]
            lines += [*body[start : start + LATEX_ROWS], r"\bottomrule", r"\end{tabular}}", r"\end{table*}"]
        return "\n".join(lines) + "\n"


def markdown_page(title: str, lead: str, tables: Iterable[TextTable], figures: Iterable[tuple[str, str]]) -> str:
    """`figures` are captions with their files."""
    parts = [f"# {markdown(title)}\n", f"{markdown(lead)}\n", *(table.as_markdown() for table in tables)]
    parts += [f"![{markdown(caption)}]({file})\n" for caption, file in figures]
    return "\n".join(parts)


def html_page(title: str, parts: Iterable[str]) -> str:
    """`parts` are HTML. The page needs no other file, and its tables sort at a click on a heading."""
    frame = string.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return frame.substitute(title=html.escape(printable(title)), body="\n".join(parts))


def latex_page(tables: Iterable[TextTable]) -> str:
    return "\n".join([_LATEX_PREAMBLE, *(table.as_latex() for table in tables)])


def printable(text: str) -> str:
    """Without line breaks, terminal escapes or other control characters."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def markdown(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(text))


def latex(text: str) -> str:
    return re.sub("-(?=-)", "-\0", printable(text)).translate(_LATEX).replace("\0", "{}")


def number(value: float, decimals: int = 1, sign: str = "") -> str:
    return "" if math.isnan(value) else f"{value:{sign}z,.{decimals}f}"


def with_error(mean: float, error: float, decimals: int = 1) -> str:
    return number(mean, decimals) + ("" if math.isnan(error) else f" ± {number(error, decimals)}")


def with_interval(interval: Interval, scale: float = 1.0, decimals: int = 1, sign: str = "") -> str:
    value, low, high = (number(scale * each, decimals, sign) for each in interval)
    return f"{value} ({low}{' to ' if interval.low < 0 or sign else '–'}{high})" if low else value


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
