"""A decision as compact bytes, without loss: compressed safetensors, with its words as JSON in one of the arrays."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from ..actions import ACTIONS, Action
from ..decision import ActionValues, Decision, Table, Trails, Tree
from ..game import Game

MAX_UNPACKED_BYTES = 16_000_000
MAX_CELLS = 20_000  # of a table
MAX_ITEMS = 10_000  # of a line, a path or a tree

_LARGEST = 1e100
_COUNTS = ("iterations", "simulated_ticks", "depth")
_TABLES = ("weights", "knowledge")
_PICTURES = ("path", "view", "saliency")
_WHOLE, _REAL = "iu", "iuf"  # numpy's kinds


def pack(decision: Decision) -> bytes:
    """Everything but the action. A decision that says nothing more packs to no bytes."""
    words: dict[str, Any] = {name: int(getattr(decision, name)) for name in _COUNTS}
    words["elapsed_ms"] = float(decision.elapsed_ms)
    words["line"] = list(decision.line)
    words["target"] = decision.target and [int(number) for number in decision.target]
    words["notes"] = {str(label): str(note) for label, note in decision.notes.items()}
    arrays = {name: getattr(decision, name) for name in _PICTURES}
    if values := decision.values:
        words["values"] = [list(values.actions), list(values.unsafe)]
        arrays |= {"values": values.values, "visits": values.visits}
    for name in _TABLES:
        if table := getattr(decision, name):
            words[name] = [list(table.rows), list(table.columns)]
            arrays[name] = table.values
    for name in ("tree", "trails"):
        if part := getattr(decision, name):
            arrays |= {f"{name}.{field}": array for field, array in vars(part).items()}

    words = {name: value for name, value in words.items() if value}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items() if array is not None}
    if not words and not arrays:
        return b""
    arrays["words"] = np.frombuffer(json.dumps(words, separators=(",", ":")).encode(), np.uint8)
    return zlib.compress(safetensors.save(arrays), 1)


def unpack(packed: bytes, action: Action, game: Game) -> Decision:
    """The decision that `pack` was given. Whatever the bytes, it has the shapes that panels expect, or ValueError."""
    if not packed:
        return Decision(action)
    try:
        inflater = zlib.decompressobj()
        data = inflater.decompress(packed, MAX_UNPACKED_BYTES)
        _require(inflater.eof, f"it is cut short, or larger than {MAX_UNPACKED_BYTES:,} bytes")
        arrays = safetensors.load(data)
        return _decision(action, json.loads(arrays["words"].tobytes()), arrays, game)
    except (zlib.error, SafetensorError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise ValueError("its parts are missing or of the wrong kind") from None


def tamed(figures: np.ndarray) -> np.ndarray:
    """A figure that is infinite, or nearly, has no place on an axis. It comes back as unknown."""
    is_wild = np.abs(figures, dtype=np.float64) > _LARGEST
    return np.where(is_wild, np.nan, figures) if is_wild.any() else figures


def _decision(action: Action, words: Mapping[str, Any], arrays: Mapping[str, np.ndarray], game: Game) -> Decision:
    def array(name: str, kinds: str, *shape: int | None) -> np.ndarray:
        found = arrays[name]
        fits = found.ndim == len(shape) and all(size in (None, n) for size, n in zip(shape, found.shape, strict=True))
        _require(fits and found.dtype.kind in kinds, f"'{name}' has the wrong shape or kind of number")
        return found

    parts: dict[str, Any] = {name: _count(words.get(name, 0)) for name in _COUNTS}
    parts["elapsed_ms"] = float(words.get("elapsed_ms", 0))
    _require(0 <= parts["elapsed_ms"] < 1e12, "its time is not a duration")
    parts["line"] = tuple(map(Action, words.get("line", ())))
    parts["notes"] = dict(zip(_texts(words.get("notes", {})), _texts(words.get("notes", {}).values()), strict=True))
    if "target" in words:
        x, y = words["target"]
        parts["target"] = (int(np.int32(int(x))), int(np.int32(int(y))))
    if "values" in words:
        actions, unsafe = (tuple(map(Action, names)) for names in words["values"])
        _require(len(actions) <= len(ACTIONS), "'values' names too many actions")
        visits = array("visits", _WHOLE, len(actions)) if "visits" in arrays else None
        parts["values"] = ActionValues(actions, tamed(array("values", _REAL, len(actions))), visits, unsafe)
    for name in _TABLES:
        if name in words:
            rows, columns = map(_texts, words[name])
            _require(max(len(rows), 1) * max(len(columns), 1) <= MAX_CELLS, f"'{name}' has over {MAX_CELLS:,} cells")
            parts[name] = Table(rows, columns, tamed(array(name, _REAL, len(rows), len(columns))))
    if "tree.parent" in arrays:
        parent = array("tree.parent", "i", None)
        nodes = len(parent)
        moves, visits = array("tree.action", _WHOLE, nodes), array("tree.visits", _WHOLE, nodes)
        ordered = (parent[:1] == -1).all() and ((parent[1:] >= 0) & (parent[1:] < np.arange(1, nodes))).all()
        _require(ordered and ((moves[1:] >= 0) & (moves[1:] < len(ACTIONS))).all(), "'tree' is not a tree of actions")
        parts["tree"] = Tree(parent, moves, visits, tamed(array("tree.value", _REAL, nodes)))
    if "trails.visits" in arrays:
        parts["trails"] = Trails(*(array(f"trails.{n}", _WHOLE, game.height, game.width) for n in ("visits", "deaths")))
    if "path" in arrays:
        parts["path"] = array("path", _REAL, None, 2)
        _require((np.abs(parts["path"]) < 2**31).all(), "'path' is not a list of points")
    if "view" in arrays:
        parts["view"] = array("view", "u", None, None, *[3] * (arrays["view"].ndim == 3))
        _require(parts["view"].itemsize == 1 and parts["view"].size > 0, "'view' is not a picture in bytes")
    if "saliency" in arrays:
        parts["saliency"] = array("saliency", _REAL, None, None)
        _require(parts["saliency"].size > 0 and np.isfinite(parts["saliency"]).all(), "'saliency' is not a picture")
    for name, items in (("line", parts["line"]), ("path", arrays.get("path")), ("tree", arrays.get("tree.parent"))):
        _require(items is None or len(items) <= MAX_ITEMS, f"'{name}' has over {MAX_ITEMS:,} items")
    return Decision(action, **parts)


def _count(value: object) -> int:
    if type(value) is not int or not 0 <= value < 2**63:
        raise ValueError("a count is not a whole number of 0 or more")
    return value


def _texts(values: Any) -> tuple[str, ...]:
    texts = tuple(values)
    "".join(texts).encode()  # refuses whatever is not text, and lone surrogates
    return texts


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
