"""A decision as compact bytes, without loss: compressed safetensors, with its words as JSON in one of the arrays."""

import json
import zlib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

import msgspec
import numpy as np
from safetensors import numpy as safetensors

from ..decision import ActionValues, Decision, RolloutMap, Table, Trails, Tree
from ..game import Game
from ..stored import DAMAGE, Count, require

MAX_UNPACKED_BYTES = 16_000_000
MAX_CELLS = 20_000  # of a table
MAX_ITEMS = 10_000  # of a line, a path or a tree
MAX_GAUGES = 12

_LARGEST = 1e100
_COUNTS = ("iterations", "simulated_ticks", "depth")
_TABLES = ("weights", "knowledge")
_PICTURES = ("path", "view", "saliency")
_WHOLE, _REAL = "iu", "iuf"  # numpy's kinds
_USUAL_TYPES = {"<i8": "I64", "<f8": "F64", "<f4": "F32", "<i4": "I32", "u1": "U8"}  # in the order that they are stored
_STORED_TYPES = {np.dtype(code): (place, name) for place, (code, name) in enumerate(_USUAL_TYPES.items())}

_Int32 = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]
_TwoLists = tuple[tuple[str, ...], tuple[str, ...]]


class _Words(msgspec.Struct):
    """The fields of a decision that are not arrays. One that is empty is not stored."""

    iterations: Count = 0
    simulated_ticks: Count = 0
    depth: Count = 0
    elapsed_ms: Annotated[float, msgspec.Meta(ge=0, lt=1e12)] = 0.0
    line: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_ITEMS)] = ()
    target: tuple[_Int32, _Int32] | None = None
    notes: dict[str, str] = {}
    values: _TwoLists | None = None  # the actions, and the unsafe ones
    weights: _TwoLists | None = None  # the rows and the columns
    knowledge: _TwoLists | None = None
    gauges: Annotated[tuple[str, ...], msgspec.Meta(max_length=MAX_GAUGES)] = ()  # their names
    weights_note: Annotated[str, msgspec.Meta(max_length=1000)] = ""


_decode_words = msgspec.json.Decoder(_Words).decode


def pack(decision: Decision) -> bytes:
    """Everything but the action. A decision that says nothing more packs to no bytes."""
    words: dict[str, Any] = {name: int(getattr(decision, name)) for name in _COUNTS}
    words["elapsed_ms"] = float(decision.elapsed_ms)
    words["line"] = list(decision.line)
    words["target"] = decision.target and [int(number) for number in decision.target]
    words["notes"] = {str(label): str(note) for label, note in decision.notes.items()}
    words["weights_note"] = str(decision.weights_note)
    arrays = {name: getattr(decision, name) for name in _PICTURES}
    if gauges := decision.gauges:
        words["gauges"], arrays["gauges"] = list(map(str, gauges)), np.array(list(gauges.values()), np.float64)
    if values := decision.values:
        words["values"] = [list(values.actions), list(values.unsafe)]
        arrays |= {"values": values.values, "visits": values.visits, "priors": values.priors}
    for name in _TABLES:
        if table := getattr(decision, name):
            words[name] = [list(table.rows), list(table.columns)]
            arrays[name] = table.values
    for name in ("tree", "trails", "rollout_map"):
        if part := getattr(decision, name):
            arrays |= {f"{name}.{field}": array for field, array in vars(part).items()}

    words = {name: value for name, value in words.items() if value}
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items() if array is not None}
    if not words and not arrays:
        return b""
    text = json.dumps(words, separators=(",", ":"), ensure_ascii=False)
    arrays["words"] = np.frombuffer(text.encode(errors="replace"), np.uint8)
    return zlib.compress(_as_safetensors(arrays), 1)


def unpack(packed: bytes, action: str, game: Game) -> Decision:
    """The decision that `pack` was given. Whatever the bytes, it has the shapes that panels expect, or ValueError."""
    if not packed:
        return Decision(action)
    try:
        inflater = zlib.decompressobj()
        data = inflater.decompress(packed, MAX_UNPACKED_BYTES)
        require(inflater.eof, f"it is cut short, or larger than {MAX_UNPACKED_BYTES:,} bytes")
        arrays = safetensors.load(data)
        return _decision(action, _decode_words(arrays["words"].tobytes()), arrays, game)
    except DAMAGE as error:
        raise ValueError(f"it lacks or does not know {error}" if isinstance(error, KeyError) else str(error)) from None


def without_extremes(figures: np.ndarray) -> np.ndarray:
    """A figure that is infinite, or nearly, has no place on an axis. It comes back as unknown."""
    is_wild = np.abs(figures, dtype=np.float64) > _LARGEST
    return np.where(is_wild, np.nan, figures) if np.count_nonzero(is_wild) else figures


def _allows(wanted: int | None, size: int) -> bool:
    return wanted is None or wanted == size


def _are_below(indices: np.ndarray, limits: int | np.ndarray) -> bool:
    return not np.count_nonzero((indices < 0) | (indices >= limits))


def _as_safetensors(arrays: dict[str, np.ndarray]) -> bytes:
    """The same bytes as `safetensors.save`, which takes as long over a decision's small arrays as compressing them."""
    if not all(array.dtype in _STORED_TYPES for array in arrays.values()):
        return safetensors.save(arrays)
    ordered = sorted((_STORED_TYPES[array.dtype], name, array) for name, array in arrays.items())
    header, end = {}, 0
    for (_, kind), name, array in ordered:
        header[name] = {"dtype": kind, "shape": array.shape, "data_offsets": (end, end := end + array.nbytes)}
    text = msgspec.json.encode(header)
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, *(array.tobytes() for *_, array in ordered)])


def _decision(action: str, words: _Words, arrays: Mapping[str, np.ndarray], game: Game) -> Decision:
    def array(name: str, kinds: str, *shape: int | None) -> np.ndarray:
        found = arrays[name]
        fits = found.shape == shape or (found.ndim == len(shape) and all(map(_allows, shape, found.shape)))
        require(fits and found.dtype.kind in kinds, f"'{name}' has the wrong shape or kind of number")
        return found

    def probabilities(name: str, *shape: int) -> np.ndarray:
        return np.fmin(np.fmax(array(name, "f", *shape), 0), 1)  # NaN becomes 0

    def known(names: Iterable[str]) -> tuple[str, ...]:
        return tuple(game.all_actions[game.codes[name]] for name in names)

    parts: dict[str, Any] = msgspec.structs.asdict(words) | {"line": known(words.line)}
    action_count = len(game.all_actions)
    if words.values:
        actions, unsafe = map(known, words.values)
        require(len(actions) <= action_count, "'values' names too many actions")
        visits = array("visits", _WHOLE, len(actions)) if "visits" in arrays else None
        priors = probabilities("priors", len(actions)) if "priors" in arrays else None
        values = without_extremes(array("values", _REAL, len(actions)))
        parts["values"] = ActionValues(actions, values, visits, unsafe, priors)
    gauges = without_extremes(array("gauges", _REAL, len(words.gauges))).tolist() if words.gauges else []
    parts["gauges"] = dict(zip(words.gauges, gauges, strict=True))
    if "rollout_map.actions" in arrays:
        codes, cells = array("rollout_map.actions", _WHOLE, None), array("rollout_map.cells", _WHOLE, None, 2)
        samples = array("rollout_map.samples", _WHOLE, None, None, 2)
        are_actions = 0 < len(codes) <= action_count and _are_below(codes, action_count)
        require(are_actions and 0 < len(cells) <= MAX_ITEMS, "'rollout_map' is not a map of actions")
        require(max(samples.size // 2, len(samples)) <= MAX_ITEMS, f"'rollout_map' has over {MAX_ITEMS:,} points")
        odds = probabilities("rollout_map.probabilities", len(cells), len(codes))
        parts["rollout_map"] = RolloutMap(codes, cells, odds, samples)
    for name in _TABLES:
        if parts[name]:
            rows, columns = parts[name]
            require(max(len(rows), 1) * max(len(columns), 1) <= MAX_CELLS, f"'{name}' has over {MAX_CELLS:,} cells")
            parts[name] = Table(rows, columns, without_extremes(array(name, _REAL, len(rows), len(columns))))
    if "tree.parent" in arrays:
        parent = array("tree.parent", "i", None)
        nodes = len(parent)
        moves, visits = array("tree.action", _WHOLE, nodes), array("tree.visits", _WHOLE, nodes)
        ordered = (not nodes or parent[0] == -1) and _are_below(parent[1:], np.arange(1, nodes))
        require(ordered and _are_below(moves[1:], action_count), "'tree' is not a tree of actions")
        parts["tree"] = Tree(parent, moves, visits, without_extremes(array("tree.value", _REAL, nodes)))
    if "trails.visits" in arrays:
        parts["trails"] = Trails(*(array(f"trails.{n}", _WHOLE, game.height, game.width) for n in ("visits", "deaths")))
    if "path" in arrays:
        parts["path"] = array("path", _REAL, None, 2)
        require((np.abs(parts["path"]) < 2**31).all(), "'path' is not a list of points")
    if "view" in arrays:
        parts["view"] = array("view", "u", None, None, *[3] * (arrays["view"].ndim == 3))
        require(parts["view"].itemsize == 1 and parts["view"].size > 0, "'view' is not a picture in bytes")
    if "saliency" in arrays:
        parts["saliency"] = array("saliency", _REAL, None, None)
        require(parts["saliency"].size > 0 and np.isfinite(parts["saliency"]).all(), "'saliency' is not a picture")
    for name in ("path", "tree.parent"):
        require(len(arrays.get(name, ())) <= MAX_ITEMS, f"'{name}' has over {MAX_ITEMS:,} items")
    return Decision(action, **parts)
