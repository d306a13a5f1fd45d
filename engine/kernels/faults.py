"""Mistakes in a user's compiled code, in plain words and with the user's line.

A mistake that the compiler finds is a `KernelError`. For one that happens while the code runs, the machine code leaves
notes here on its way out, and `explain` adds them to the exception.
"""

import ctypes
import linecache
import re
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

from llvmlite import binding

from ..errors import RollscopeError

NOTE_SYMBOL = "rollscope_note"  # void (char *text, int64, int64)
FRAME = "@"  # starts the text of a note that names a function; its first number is a line, counted from the first

_ONLY = "Compiled code can use numbers, tuples, structs, spans, `math` and other compiled functions."
NO_MEMORY = "Compiled code cannot make lists, arrays or text. Declare a Span field, and fill it in __init__."
LOOP_OVER = "It is not a NumPy array in compiled code, so loop over its items."
_PLAIN_WORDS = {
    r"NRT required|\b(?:list|set|Dict|DictType|unicode_type)[(\[]|build_(?:list|map|set)": NO_MEMORY,
    r"name '(\w+)' is not defined": "The name '{}' is not defined.",
    r"Untyped global name '(\w+)'.*class 'function'": "'{}' is plain Python. Put @compiled above it.",
    r"Untyped global name '(\w+)'": "'{}' cannot be used here. " + _ONLY,
    r"Unknown attribute '(\w+)' of type Span": "A span has no '{}'. " + LOOP_OVER,
    r"(?:Unknown attribute|Cannot resolve setattr for) '(\w+)' of type (\S+)": "{1} has no field '{0}'.",
    r"Cannot resolve setattr: \((\S+)\)\.(\w+) =": "{} has no field '{}'.",
    r"[gs]etitem\((Span\S+), slice": "A span has no slices. Use part(span, start, length).",
    r"[gs]etitem\((Span\S+), (?:Uni)?Tuple": "A span has one index. Use row(span, number, length)[column].",
    r"[gs]etitem\((Span\S+), float": "An index must be a whole number, and this is a float. Use // or int().",
    r">>> i?(?:add|sub|mul|truediv|floordiv|pow|neg)\([^\n]*Span": "A span has no arithmetic. " + LOOP_OVER,
    r"No conversion from none to (\S+) for": "This can end without a return, but is annotated to return {}.",
    r"No conversion from (\S+) to (\S+) for": "This returns {}, but is annotated to return {}.",
    r"Cannot unify (\S+) and (\S+) for '(\w+)": "'{2}' holds {0} in one place and {1} in another.",
    r"Type of variable .* cannot be determined": "The compiler cannot follow this function. Does it use ':='?",
    r"yield in a closure|function that may escape": "Compiled code has no generators or lambdas. Write a for loop.",
    r"Cannot cast (\S+) to ([^\s:]+)": "This gives {} where {} is needed.",
    r"found for signature:\s+>>> ([^\n]+)": "Compiled code cannot do {}. " + _ONLY,
}


class KernelError(RollscopeError):
    """Code that cannot be compiled."""

    def __init__(self, problem: str, file: str = "", line: int = 0) -> None:
        super().__init__(problem, file, line)
        self.problem, self.file, self.line = problem, file, line

    def __str__(self) -> str:
        source = linecache.getline(self.file, self.line).strip()
        return f"{Path(self.file).name}, line {self.line}: {self.problem}\n    {source}".rstrip()


def mistake_in(function: Callable[..., Any], problem: str) -> KernelError:
    """A mistake in a function's heading, placed at its `def`."""
    file, line = function.__code__.co_filename, function.__code__.co_firstlineno
    while linecache.getline(file, line).lstrip().startswith("@"):
        line += 1
    return KernelError(problem, file, line)


def place_of(function: Callable[..., Any]) -> str:
    """For the end of a message about what it returned."""
    mistake = mistake_in(function, "")
    return _place(mistake.file, mistake.line)


def _place(file: str, line: int | None) -> str:
    return f"({Path(file).name}, line {line})"


def from_compiler(error: Exception, function: Callable[..., Any]) -> KernelError:
    """What numba raised for `function`, without its own terms."""
    text = re.sub(r"\x1b\[[0-9;]*m|Failed in nopython mode pipeline.*\n", "", str(error)).strip()
    found = ((words, re.search(pattern, text)) for pattern, words in _PLAIN_WORDS.items())
    problem = next((words.format(*match.groups()) for words, match in found if match), text.partition("\n")[0])
    problem = re.sub(r"Literal\[(\w+)\]\([^)]*\)|\b(int|float)64\b", lambda kind: kind[1] or kind[2], problem)
    problem = re.sub(r"\bnone\b", "None", problem)
    place = getattr(error, "loc", None)
    if place is None or place.filename != function.__code__.co_filename:
        return mistake_in(function, problem)
    return KernelError(problem, place.filename, place.line)


class _Note(NamedTuple):
    text: str
    first: int
    second: int


sources: dict[str, CodeType] = {}  # users' kernels by name. Notes hold no file or line, so cached code can be moved.
_notes: dict[int, list[_Note | BaseException]] = {}  # by thread


@ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_int64, ctypes.c_int64)
def _take_note(text: bytes, first: int, second: int) -> None:
    _notes.setdefault(threading.get_ident(), []).append(_Note(text.decode(), first, second))


binding.add_symbol(NOTE_SYMBOL, ctypes.cast(_take_note, ctypes.c_void_p).value)


def hold(error: BaseException) -> None:
    """Keep an exception of Python code that a kernel called, since it cannot pass through machine code."""
    _notes[threading.get_ident()] = [error]


def explain(error: BaseException) -> BaseException:
    """The exception to raise in place of one that may have come out of a kernel: mostly the same one, amended."""
    notes = _notes.get(threading.get_ident()) or next(iter(list(_notes.values())), [])  # a search's other thread
    _notes.clear()
    message, frames = str(error), []
    for note in notes:
        if isinstance(note, BaseException):
            return note
        if not note.text.startswith(FRAME):
            message = note.text.format(note.first, note.second)
        elif code := sources.get(note.text.removeprefix(FRAME)):
            frames.append(traceback.FrameSummary(code.co_filename, code.co_firstlineno + note.first, code.co_name))
    if frames:
        message = f"{message} {_place(frames[0].filename, frames[0].lineno)}".lstrip()
        error.add_note("".join(["In compiled code:\n", *traceback.format_list(frames[::-1])]).rstrip())
    if notes:
        error.args = (message,)
    return error
