"""An agent's settings, read from its source without running it.

The source is turned into *outlines*: classes with the real ones' names, bases, defaults and parameters, but no code.
Whatever is more than a literal, a constant, arithmetic or a call of `setting` is left out.
"""

import ast
import contextlib
import dataclasses
import functools
import importlib
import inspect
import math
import operator
import typing
from typing import Any

from ...engine.settings import setting
from ..base import Controller
from .answers import AgentMistake
from .loading import find_class
from .settings import AgentSettings, settings_of
from .sources import AgentSources, ModuleSource

_OURS = __name__.partition(".")[0]
_IMPORTED = (f"{_OURS}.controllers", f"{_OURS}.engine", f"{_OURS}.learners.bias", "dataclasses", "math", "typing")
_CALLED = (setting, math.sqrt, math.log, math.exp)
_TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}
_METHODS, _SPECIAL = ("__init__", "decide"), ("__init__", "__annotations__")
_LARGEST = 1e30
_UNKNOWN: Any = object()
_UNREADABLE = (TypeError, ValueError, ArithmeticError, AttributeError, NameError, ImportError, RecursionError)


def declared_settings(sources: AgentSources) -> type[AgentSettings]:
    with contextlib.suppress(AgentMistake, *_UNREADABLE):  # loading the agent will say what is wrong with it
        outliner = _Outliner(sources)
        if sources.entry_point:
            path = sources.entry_point.partition(":")[2].split(".")
            kind = functools.reduce(outliner.member, path, _Import(sources.main))
        else:
            chosen = outliner.member(_Import(sources.main), "Agent")
            kind = find_class(outliner.names_in(sources.main) | {"Agent": chosen})
        if isinstance(kind, type):
            return settings_of(kind)
    return AgentSettings


@dataclasses.dataclass(frozen=True)
class _Import:
    """A module, or one of its members. It is looked into only if it is needed."""

    module: str
    member: str | None = None


class _Outliner:
    def __init__(self, sources: AgentSources) -> None:
        self._sources = sources
        self._modules: dict[str, dict[str, Any]] = {}

    def names_in(self, module: str) -> dict[str, Any]:
        if module not in self._modules:
            names = self._modules[module] = {}
            if source := self._sources.find(module):
                self._bind(source.tree.body, names, names, source)
        return self._modules[module]

    def member(self, holder: Any, name: str) -> Any:
        if not isinstance(holder, _Import):
            return getattr(holder, name, _UNKNOWN) if isinstance(holder, type) else _UNKNOWN
        if any(f"{holder.module}.".startswith(f"{prefix}.") for prefix in _IMPORTED):
            found = getattr(importlib.import_module(holder.module), name, None)
            return _Import(f"{holder.module}.{name}") if found is None or inspect.ismodule(found) else found
        return self._resolved(self.names_in(holder.module).get(name, _Import(f"{holder.module}.{name}")))

    def _resolved(self, value: Any) -> Any:
        if isinstance(value, _Import) and value.member:
            return self.member(_Import(value.module), value.member)
        return value

    def _bind(self, body: list[ast.stmt], names: dict[str, Any], outer: dict[str, Any], source: ModuleSource) -> None:
        """Give `names` what the statements of a module or a class would."""
        for node in body:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    top = alias.name.partition(".")[0]
                    names[alias.asname or top] = _Import(alias.name if alias.asname else top)
            elif isinstance(node, ast.ImportFrom):
                module = source.imported_by(node)
                if node.names[0].name == "*":
                    names |= {name: _Import(module, name) for name in self._public_names(module)}
                else:
                    names |= {alias.asname or alias.name: _Import(module, alias.name) for alias in node.names}
            elif isinstance(node, ast.ClassDef):
                names[node.name] = _UNKNOWN
                with contextlib.suppress(*_UNREADABLE):
                    names[node.name] = self._outline(node, outer | names, source)
            elif isinstance(node, ast.FunctionDef):
                names[node.name] = self._stand_in(node, outer | names) if node.name in _METHODS else _UNKNOWN
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
                self._assign(node, names, outer | names)

    def _public_names(self, module: str) -> list[str]:
        with contextlib.suppress(ImportError):
            listed = self.member(_Import(module), "__all__")
            return list(listed if isinstance(listed, list | tuple) else self.names_in(module))
        return []

    def _assign(self, node: ast.Assign | ast.AnnAssign | ast.AugAssign, names: dict[str, Any], seen: Any) -> None:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            if not isinstance(target, ast.Name):
                continue
            if isinstance(node, ast.AnnAssign):
                hint = self._value(node.annotation, seen)
                is_hint = isinstance(hint, type) or typing.get_origin(hint)
                names.setdefault("__annotations__", {})[target.id] = hint if is_hint else object
            if node.value:
                names[target.id] = _UNKNOWN if isinstance(node, ast.AugAssign) else self._value(node.value, seen)

    def _outline(self, node: ast.ClassDef, seen: dict[str, Any], source: ModuleSource) -> type:
        members: dict[str, Any] = {}
        self._bind(node.body, members, seen, source)
        members = {name: value for name, value in members.items() if name in _SPECIAL or not name.startswith("_")}
        bases = tuple(base for base in (self._value(each, seen) for each in node.bases) if _may_be_extended(base))
        kind = type(node.name, bases, members | {"__module__": source.name, "_is_outline": True})
        for decorator in node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if self._value(call.func, seen) is dataclasses.dataclass:
                dataclasses.dataclass(**{each.arg: self._value(each.value, seen) for each in call.keywords})(kind)  # pyright: ignore[reportCallIssue]
        return kind

    def _stand_in(self, node: ast.FunctionDef, seen: dict[str, Any]) -> Any:
        """A function that does nothing, with those of the parameters that have defaults."""
        given, parameters = node.args, [inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)]
        positional = reversed(list(zip(reversed(given.args), reversed(given.defaults), strict=False)))
        for each, default in [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]:
            if default and each.arg != "self":
                hint = self._value(each.annotation, seen) if each.annotation else inspect.Parameter.empty
                details = {"default": self._value(default, seen), "annotation": hint}
                parameters.append(inspect.Parameter(each.arg, inspect.Parameter.KEYWORD_ONLY, **details))

        def stand_in() -> None:
            pass

        stand_in.__signature__ = inspect.Signature(parameters)  # pyright: ignore[reportFunctionMemberAccess]
        return stand_in

    def _value(self, node: ast.expr, seen: dict[str, Any]) -> Any:
        with contextlib.suppress(*_UNREADABLE):
            return self._evaluate(node, seen)
        return _UNKNOWN

    def _evaluate(self, node: ast.expr, seen: dict[str, Any]) -> Any:
        value = functools.partial(self._value, seen=seen)
        match node:
            case ast.Constant():
                return node.value
            case ast.Name():
                return self._resolved(seen.get(node.id, _TYPES.get(node.id, _UNKNOWN)))
            case ast.Attribute():
                return self.member(value(node.value), node.attr)
            case ast.Tuple() | ast.List():
                return tuple(map(value, node.elts))
            case ast.UnaryOp(op=ast.USub()):
                return -value(node.operand)
            case ast.BinOp():
                return _calculate(node.op, value(node.left), value(node.right))
            case ast.Subscript():  # Optional[int], or Controller[Settings]
                return value(node.slice) | None if value(node.value) is typing.Optional else value(node.value)
            case ast.Call() if any(value(node.func) is each for each in _CALLED):
                keywords = {each.arg: value(each.value) for each in node.keywords if each.arg}
                known = {name: given for name, given in keywords.items() if _is_plain(given)}
                arguments = [value(each) for each in node.args]
                return value(node.func)(*arguments, **known) if _is_plain(tuple(arguments)) else _UNKNOWN
        return _UNKNOWN


def _is_plain(value: Any) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, tuple) else isinstance(value, int | float | str | None)


def _may_be_extended(base: Any) -> bool:
    is_ours = isinstance(base, type) and (issubclass(base, Controller) or dataclasses.is_dataclass(base))
    return is_ours or (isinstance(base, type) and hasattr(base, "_is_outline"))


def _calculate(operation: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(operation, ast.BitOr):
        return left | right
    if not all(isinstance(each, int | float) and abs(each) < _LARGEST for each in (left, right)):
        return _UNKNOWN
    if isinstance(operation, ast.Pow):
        return left**right if math.pow(left, right) < _LARGEST else _UNKNOWN
    return _ARITHMETIC[type(operation)](left, right) if type(operation) in _ARITHMETIC else _UNKNOWN
