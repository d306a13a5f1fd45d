"""The modules and files that one Python module names, found by reading it. None of its code is run."""

import ast
import glob
import hashlib
import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

LONGEST_NAME = 1024

_WRITING_METHODS = {"write_text", "write_bytes", "touch"}  # of a path
_WRITING_FUNCTIONS = {"save", "savez", "savez_compressed", "savetxt", "savefig", "to_csv", "FileHandler", "basicConfig"}
_LISTING_FUNCTIONS = {"iterdir", "listdir", "scandir", "walk", "rglob", "iter_modules"}
_WRITING_MODE = re.compile(r"[bt]?[wax][bt+]{0,2}")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}|%[0-9]*[sd]|\*+")


@dataclass(frozen=True)
class References:
    digest: str  # of the code, whatever its comments, spacing and line endings
    imports: frozenset[tuple[int, str]] = frozenset()  # each module's number of leading dots, and its name
    patterns: frozenset[str] = frozenset()  # every text as a glob pattern, with * for a part that is computed
    written: frozenset[str] = frozenset()  # those of them that it writes to while it plays
    lists_folders: bool = False
    uses_sys_path: bool = False


def read_references(code: bytes, is_agent: bool) -> References:
    """Code that is not valid Python names nothing."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code)
        digest = hashlib.sha256(ast.unparse(tree).encode(errors="backslashreplace")).hexdigest()
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return References(hashlib.sha256(code).hexdigest())
    nodes = _walk(_played(tree, is_agent))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    targets = _walk(target for call in calls for target in _written_by(call))
    return References(
        digest,
        frozenset(_imports(nodes)),
        _patterns(nodes),
        _patterns(targets + _walk(_assigned(nodes, _names(targets)))),
        any(_name(call.func) in _LISTING_FUNCTIONS for call in calls),
        any(isinstance(n, ast.Attribute) and (_name(n.value), n.attr) == ("sys", "path") for n in nodes),
    )


def _played(tree: ast.Module, is_agent: bool) -> list[ast.stmt]:
    """Without what runs only as a script, such as the training that saves the weights which the agent loads."""
    body: list[ast.stmt] = []
    for statement in tree.body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'":
            body += statement.orelse
        else:
            body.append(statement)
    if not is_agent:
        return body  # another module may call any of its functions
    unused = [each for each in body if isinstance(each, ast.FunctionDef) and not each.decorator_list]
    played = added = [each for each in body if each not in unused]
    while added:
        names = _names(_walk(added))
        added = [function for function in unused if function.name in names]
        played, unused = played + added, [function for function in unused if function.name not in names]
    return played


def _walk(roots: Iterable[ast.AST]) -> list[ast.AST]:
    return [node for root in roots for node in ast.walk(root)]


def _name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return set(map(_name, nodes)) - {"", "self"}


def _imports(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.level, f"{node.module or ''}.{alias.name}".lstrip(".")) for alias in node.names)
        elif isinstance(node, ast.Call) and _name(node.func) in ("import_module", "__import__") and node.args:
            # A name that comes from a variable could be any text in the module.
            for name in _patterns(node.args[:1]) or _patterns(nodes):
                yield len(name) - len(name.lstrip(".")), name.lstrip(".")


def _written_by(call: ast.Call) -> list[ast.expr]:
    """The expressions that may be the path which this call writes to."""
    name, owner = _name(call.func), [call.func.value] if isinstance(call.func, ast.Attribute) else []
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    if name == "open":
        texts = (each.value for each in arguments if isinstance(each, ast.Constant) and isinstance(each.value, str))
        return owner + arguments if any(map(_WRITING_MODE.fullmatch, texts)) else []
    if name in _WRITING_FUNCTIONS:
        return call.args[1:2] if "torch" in _names(owner) else call.args[:1] or arguments
    return owner if name in _WRITING_METHODS else []


def _assigned(nodes: Iterable[ast.AST], names: set[str]) -> Iterator[ast.expr]:
    for node in nodes:
        if isinstance(node, ast.Assign) and names & _names(node.targets):
            yield node.value
        if isinstance(node, ast.AnnAssign) and node.value and _name(node.target) in names:
            yield node.value


def _patterns(nodes: Iterable[ast.AST]) -> frozenset[str]:
    texts = (_text(node) for node in nodes)
    usable = (text for text in texts if 0 < len(text) <= LONGEST_NAME and text.isprintable())
    patterns = ("*".join(map(glob.escape, re.split(r"\*+", _PLACEHOLDER.sub("*", text)))) for text in usable)
    relative = (re.sub(r"^\*[/\\]", "", pattern) for pattern in patterns)  # as in f"{HERE}/table.json"
    return frozenset(pattern for pattern in relative if re.search(r"\w", pattern))


def _text(node: ast.AST) -> str:
    """A string, an f-string or a sum with a string in it. It is empty for anything else."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(_text(part) or "*" for part in node.values)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return (_text(node.left) or "*") + (_text(node.right) or "*")
    return ""
