"""Reading a line's keyword and parameters against the language's tables."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from .language import EFFECTS, PYVGDL_UNSUPPORTED
from .parameters import REQUIRED, BadValueError, DoubtfulValueError, Form, Parameter, per_player, read_value
from .problems import ProblemLog, quoted, suggestion
from .syntax import Line

T = TypeVar("T")


@dataclass
class Checker:
    report: ProblemLog
    types: Collection[str]
    players: int

    def keyword(
        self, line: Line, words: list[str], kind: str, table: Mapping[str, T], unsupported: Collection[str] = ()
    ) -> T | None:
        """The class, effect or termination that the last of `words` names."""
        for word in words:
            if word in unsupported:
                self.report.error(line.number, f"The {kind} {word} is unsupported: no GVGAI game uses it.")
            elif word in PYVGDL_UNSUPPORTED:
                self.report.error(line.number, _unsupported(word))
            elif word not in table:
                fix = "A parameter is written name=value." if len(words) > 1 else "The VGDL reference lists them all."
                self.report.unknown(line.number, kind, word, table, fix)
        if len(words) > 1 and all(word in table for word in words):
            self.report.warn(
                line.number, f"Only the last {kind} on a line counts, here {words[-1]}. Remove the others."
            )
        return table.get(words[-1]) if words else None

    def value(self, line: Line, parameter: Parameter, text: str) -> Any:
        """The parameter's value, or None after an error."""
        if self.report.is_full("error"):
            return None
        if not parameter.per_player:
            return self._read(line, parameter, text)
        entries = text.split(",")
        first = self._read(line, parameter, entries[0])
        if self.players == 1 or first is None:
            return first
        if len(entries) == 1:
            return per_player(first, first if parameter.left_out is None else parameter.left_out)
        if parameter.form is Form.BOOLEAN and entries[1].lower() not in ("true", "false"):
            fix = "Write True or False."
            self.report.warn(line.number, f"{quoted(entries[1])} in {parameter.name} counts as False. {fix}")
            return per_player(first, False)
        second = self._read(line, parameter, entries[1])
        return None if second is None else per_player(first, second)

    def _read(self, line: Line, parameter: Parameter, text: str) -> Any:
        try:
            return read_value(parameter, text, self.types, EFFECTS)
        except DoubtfulValueError as error:
            self.report.warn(line.number, str(error))
            return error.stand_in
        except BadValueError as error:
            self.report.error(line.number, _unsupported(text) if text in PYVGDL_UNSUPPORTED else str(error))
            return None

    def stray(self, line: Line, name: str, owner: str, known: Collection[str]) -> None:
        """Report a parameter that `owner` does not have."""
        if any(name.lower() == other.lower() for other in known):
            self.report.unknown(line.number, "parameter", name, known)
        elif not self.report.is_full("warning"):
            fix = suggestion(name, known) or "Remove it."
            self.report.warn(line.number, f"{owner} has no parameter {quoted(name)}, so it is ignored. {fix}")

    def values(self, line: Line, given: dict[str, str], owner: str, known: Mapping[str, Parameter]) -> dict[str, Any]:
        """A value for every one of the `known` parameters."""
        values = {name: parameter.default for name, parameter in known.items()}
        for name, text in given.items():
            if name in known and known[name].needs_two and self.players == 1:
                fix = "Remove it, or write no_players=2 on the first line."
                self.report.warn(line.number, f"{name} is for two-player games, so it is ignored. {fix}")
            elif name in known:
                values[name] = self.value(line, known[name], text)
            else:
                self.stray(line, name, owner, known)
        for name in [name for name, value in values.items() if value is REQUIRED]:
            self.report.error(line.number, f"{owner} needs {name}=..., which is {known[name].form}.")
        return values


def _unsupported(word: str) -> str:
    return f"py-vgdl's {word} is unsupported, since GVGAI lacks it. The nearest is {PYVGDL_UNSUPPORTED[word]}."
