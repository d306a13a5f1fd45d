"""The two vector operations of the rules. LLVM maps them onto whatever vector registers the processor has."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ...kernels.lowering import INT, require, span_parts
from .state import SpriteData

LANES = 8  # boxes in one `scan`
_SHORT, _WORD = ir.IntType(16), ir.IntType(32)
_SIGNS = 0x8000_8000_8000_8000 - 2**64  # of a box's four sides
_BOX_AT, _LAST_BOX_AT, _STEP_AT = (SpriteData.fields[name].offset for name in ("x", "last_x", "step_x"))


def _builtin(typer: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(typer)  # pyright: ignore[reportReturnType]


def _vector(item: Any, values: Sequence[int]) -> Any:
    return ir.Constant(ir.VectorType(item, len(values)), list(values))


def _load(builder: Any, base: Any, offset: Any, item: Any, count: int) -> Any:
    return builder.load(builder.bitcast(builder.gep(base, [offset]), ir.VectorType(item, count).as_pointer()), align=2)


def _store(builder: Any, base: Any, offset: Any, vector: Any) -> None:
    builder.store(vector, builder.bitcast(builder.gep(base, [offset]), vector.type.as_pointer()), align=2)


def _shuffle(builder: Any, vector: Any, lanes: Sequence[int]) -> Any:
    """A lane past the vector's end is 0."""
    return builder.shuffle_vector(vector, ir.Constant(vector.type, None), _vector(_WORD, lanes))


def _repeat(builder: Any, values: Sequence[Any], times: int) -> Any:
    vector = _vector(values[0].type, [0] * len(values))
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _WORD(lane))
    return _shuffle(builder, vector, [*range(len(values))] * times)


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), INT)


@_builtin
def scan(typingctx: Any, boxes: Any, tags: Any, start: Any, probe: Any, wanted: Any) -> Any:
    """scan(boxes, tags, start, probe, wanted): a bit for each of the LANES boxes from `start` that overlaps the box
    `probe`, and whose tag has a bit of `wanted`. Sides are compared by their difference, so they may wrap round."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (box_data, length), (tag_data, _) = span_parts(builder, args[0]), span_parts(builder, args[1])
        require(context, builder, builder.add(args[2], INT(LANES)), "<=", length)
        offset, zeros = builder.mul(args[2], INT(8)), _vector(INT, [0] * LANES)
        own = builder.add(_load(builder, args[3], INT(0), _SHORT, 4), _vector(_SHORT, [1, 1, 0, 0]))
        opposite = _shuffle(builder, own, [2, 3, 0, 1] * LANES)
        gaps = builder.sub(_load(builder, box_data, offset, _SHORT, 4 * LANES), opposite)
        apart = builder.xor(gaps, _vector(_SHORT, [-1, -1, 0, 0] * LANES))  # negative where a side parts the two
        signs = builder.and_(builder.bitcast(apart, zeros.type), _vector(INT, [_SIGNS] * LANES))
        shared = builder.and_(_load(builder, tag_data, offset, INT, LANES), _repeat(builder, [args[4]], LANES))
        overlaps, is_wanted = builder.icmp_signed("==", signs, zeros), builder.icmp_signed("!=", shared, zeros)
        return _as_bits(builder, builder.and_(overlaps, is_wanted))

    return types.int64(boxes, tags, types.int64, probe, types.int64), generate


@_builtin
def coast(typingctx: Any, sprite: Any, box: Any, screen_width: Any, screen_height: Any) -> Any:
    """coast(sprite, box, screen_width, screen_height): remember the sprite's box, move it by its step, and copy its
    sides to `box`. The result is not 0 if any part of it is then outside the screen."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        before = _load(builder, args[0], INT(_BOX_AT), _WORD, 4)
        after = builder.add(before, _shuffle(builder, _load(builder, args[0], INT(_STEP_AT), _WORD, 2), [0, 1, 2, 2]))
        sides = builder.add(after, _shuffle(builder, after, [4, 4, 0, 1]))
        _store(builder, args[0], INT(_LAST_BOX_AT), before)
        _store(builder, args[0], INT(_BOX_AT), after)
        _store(builder, args[1], INT(0), builder.trunc(sides, ir.VectorType(_SHORT, 4)))
        screen = _repeat(builder, [builder.trunc(size, _WORD) for size in args[2:]], 2)
        return _as_bits(builder, builder.icmp_unsigned(">", sides, screen))

    return types.int64(sprite, box, types.int64, types.int64), generate
